package dev.dvt.workflows;

import io.temporal.workflow.WorkflowInterface;
import io.temporal.workflow.WorkflowMethod;

/** One command that builds nodes: prepares, walks the DAG, and writes the results. */
@WorkflowInterface
public interface RunWorkflow {
    /** The type of the failure of a run that reached its end, but not with success. Its detail is the exit code. */
    String NODES_FAILED = "NodesFailed";

    /** @param from 0, or the position of the first node of this page, where the run has continued as new */
    @WorkflowMethod
    void run(RunRef run, int from);
}
