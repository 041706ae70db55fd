package dev.dvt.workflows;

import io.temporal.workflow.WorkflowInterface;
import io.temporal.workflow.WorkflowMethod;

/** Builds one federated model. It fails with the error's code as the failure's type. */
@WorkflowInterface
public interface ModelWorkflow {
    @WorkflowMethod
    void build(ModelRef model);
}
