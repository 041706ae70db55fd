package dev.dvt.workflows;

import io.temporal.failure.CanceledFailure;
import io.temporal.failure.ChildWorkflowFailure;
import io.temporal.workflow.Workflow;

public final class ScheduledWorkflowImpl implements ScheduledWorkflow {
    @Override
    public void fire(ScheduleRef schedule) {
        RunRef run = step("create the run")
                .createRun(
                        schedule,
                        Workflow.currentTimeMillis(),
                        Workflow.getInfo().getRunId());
        try {
            Workflow.newChildWorkflowStub(
                            RunWorkflow.class, StepOptions.child(run.workflowId(), "schedule " + schedule.name()))
                    .run(run, 0);
        } catch (ChildWorkflowFailure failure) {
            if (!(failure.getCause() instanceof CanceledFailure)) {
                step("call the webhook").notifyFailure(schedule, run);
            }
            throw failure;
        }
    }

    private static Activities step(String summary) {
        return Workflow.newActivityStub(Activities.class, StepOptions.repeatable(summary));
    }
}
