package dev.dvt.workflows;

import io.temporal.workflow.WorkflowInterface;
import io.temporal.workflow.WorkflowMethod;

/** Builds one federated model. It fails with the error's code as the failure's type. */
@WorkflowInterface
public interface ModelWorkflow {
    /** @param path "direct path", or "standard pipeline" with the reason */
    record Built(String target, long rows, String path) {}

    @WorkflowMethod
    Built build(ModelRef model);
}
