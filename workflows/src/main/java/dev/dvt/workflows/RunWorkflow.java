package dev.dvt.workflows;

import io.temporal.workflow.WorkflowInterface;
import io.temporal.workflow.WorkflowMethod;

/** One command that builds nodes: prepares, walks the DAG, and writes the results. */
@WorkflowInterface
public interface RunWorkflow {
    /** Returns the command's exit code. */
    @WorkflowMethod
    int run(String run);
}
