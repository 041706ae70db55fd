package dev.dvt.workflows;

import io.temporal.failure.TemporalFailure;
import io.temporal.workflow.Workflow;

public final class RunWorkflowImpl implements RunWorkflow {
    @Override
    public int run(String run) {
        RunPlan plan = Workflow.newActivityStub(RunActivities.class, StepOptions.repeatable("parse and select"))
                .prepare(run);
        if (plan.whollyStandard()) {
            return dbt("dbt builds every node").runPlain(run);
        }
        try {
            if (dbt("on-run-start").runStartHooks(run)) {
                new DagWalk(run, plan).walk();
            }
        } catch (TemporalFailure failure) {
            Workflow.newDetachedCancellationScope(() -> dbt("write the results").finish(run, true))
                    .run();
            throw failure;
        }
        return dbt("on-run-end, and write the results").finish(run, false);
    }

    private static RunActivities dbt(String summary) {
        return Workflow.newActivityStub(RunActivities.class, StepOptions.once(summary));
    }
}
