package dev.dvt.workflows;

import io.temporal.failure.ApplicationFailure;
import io.temporal.failure.TemporalFailure;
import io.temporal.workflow.CancellationScope;
import io.temporal.workflow.Workflow;
import java.util.ArrayList;
import java.util.List;

public final class RunWorkflowImpl implements RunWorkflow {
    private static final int BROKE_DOWN = 2;

    private boolean building;

    @Override
    public void run(RunRef run, int from) {
        int exitCode;
        try {
            exitCode = build(run, from);
        } catch (TemporalFailure failure) {
            boolean cancelled = CancellationScope.current().isCancelRequested();
            Workflow.newDetachedCancellationScope(() -> cutShort(run, cancelled))
                    .run();
            throw failure;
        }
        List<String> failed = new ArrayList<>();
        Workflow.newDetachedCancellationScope(
                        () -> failed.addAll(step("record the end").conclude(run, exitCode, false)))
                .run();
        if (exitCode != 0) {
            String what = failed.isEmpty() ? "Not every node was built" : "Failed in " + String.join(", ", failed);
            ApplicationFailure failure = ApplicationFailure.newNonRetryableFailure(
                    what + " (hint: dvt status " + run.id() + ", then dvt retry " + run.id() + ")",
                    NODES_FAILED,
                    exitCode);
            // The web UI would show it in place of the message.
            failure.setStackTrace(new StackTraceElement[0]);
            throw failure;
        }
    }

    private int build(RunRef run, int from) {
        building = from > 0;
        RunPlan plan = step("parse and select").prepare(run, from);
        if (plan.whollyStandard()) {
            return Workflow.newActivityStub(RunActivities.class, StepOptions.dbt("dbt builds every node"))
                    .runPlain(run);
        }
        building = true;
        if (from > 0 || step("on-run-start").runStartHooks(run)) {
            boolean goOn = new DagWalk(run, plan).walk();
            if (goOn && plan.next() > 0) {
                Workflow.continueAsNew(run, plan.next());
            }
        }
        building = false;
        return step("on-run-end, and write the results").finish(run, false);
    }

    private void cutShort(RunRef run, boolean cancelled) {
        try {
            if (building) {
                step("write the results").finish(run, true);
            }
        } finally {
            step("record the end").conclude(run, BROKE_DOWN, cancelled);
        }
    }

    private static RunActivities step(String summary) {
        return Workflow.newActivityStub(RunActivities.class, StepOptions.repeatable(summary));
    }
}
