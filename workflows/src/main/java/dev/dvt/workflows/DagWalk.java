package dev.dvt.workflows;

import static java.util.Objects.requireNonNull;

import io.temporal.api.enums.v1.ParentClosePolicy;
import io.temporal.workflow.Async;
import io.temporal.workflow.CancellationScope;
import io.temporal.workflow.ChildWorkflowCancellationType;
import io.temporal.workflow.ChildWorkflowOptions;
import io.temporal.workflow.Promise;
import io.temporal.workflow.Workflow;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Builds a run's nodes in order: each federated model as a child workflow, and standard nodes in batches through dbt. */
final class DagWalk {
    /** A dbt process costs about this much, so a batch waits as long for running models to free more of its nodes. */
    private static final Duration BATCH_PATIENCE = Duration.ofSeconds(3);

    private final String run;
    private final RunPlan plan;
    private final Schedule schedule;
    private final List<CancellationScope> scopes = new ArrayList<>();
    private int runningModels;
    private boolean dbtRunning;
    private boolean changed;
    private boolean stopped;

    /** When the nodes that are ready for dbt stop waiting for company, in workflow time; 0 while there are none. */
    private long batchDueAt;

    DagWalk(String run, RunPlan plan) {
        this.run = run;
        this.plan = plan;
        schedule = new Schedule(plan.nodes());
    }

    /** Returns when nothing runs and nothing more can. Under cancellation it throws, once all work has stopped. */
    void walk() {
        try {
            while (startReadyWork()) {
                changed = false;
                long patience = batchDueAt - Workflow.currentTimeMillis();
                if (patience > 0) {
                    Workflow.await(Duration.ofMillis(patience), () -> changed);
                } else {
                    Workflow.await(() -> changed);
                }
            }
        } finally {
            Workflow.newDetachedCancellationScope(() -> Workflow.await(this::isIdle))
                    .run();
        }
    }

    /** Returns whether anything runs. */
    private boolean startReadyWork() {
        CancellationScope.throwCanceled();
        if (plan.failFast() && !stopped && schedule.anyBlocked()) {
            stopped = true;
            List.copyOf(scopes).forEach(CancellationScope::cancel);
        }
        if (!stopped) {
            // On a shared file, models go first, so that one batch can follow them all.
            if (!(plan.takeTurns() && dbtRunning)) {
                schedule.readyModels().stream()
                        .limit(plan.threads() - runningModels)
                        .forEach(this::startModel);
            }
            considerBatch();
        }
        return !isIdle();
    }

    private void considerBatch() {
        List<Integer> batch = dbtRunning || (plan.takeTurns() && runningModels > 0) ? List.of() : schedule.readyBatch();
        if (batch.isEmpty()) {
            return;
        }
        long now = Workflow.currentTimeMillis();
        if (batchDueAt == 0) {
            batchDueAt = now + BATCH_PATIENCE.toMillis();
        }
        if (runningModels == 0 || now >= batchDueAt) {
            batchDueAt = 0;
            startBatch(batch);
        }
    }

    private void startModel(int node) {
        String id = requireNonNull(plan.nodes().get(node).modelId());
        ModelWorkflow child = Workflow.newChildWorkflowStub(
                ModelWorkflow.class,
                ChildWorkflowOptions.newBuilder()
                        .setWorkflowId(Workflow.getInfo().getWorkflowId() + "/" + id.substring(id.indexOf('.') + 1))
                        .setWorkflowTaskTimeout(Duration.ofMinutes(1))
                        .setCancellationType(ChildWorkflowCancellationType.WAIT_CANCELLATION_COMPLETED)
                        .setParentClosePolicy(ParentClosePolicy.PARENT_CLOSE_POLICY_REQUEST_CANCEL)
                        .build());
        schedule.start(node);
        runningModels++;
        launch(() -> Async.procedure(child::build, new ModelRef(run, id, 0)), ended -> {
            runningModels--;
            schedule.end(node, ended.getFailure() == null);
        });
    }

    private void startBatch(List<Integer> batch) {
        RunActivities dbt = Workflow.newActivityStub(
                RunActivities.class, StepOptions.once("dbt builds " + batch.size() + " nodes"));
        batch.forEach(schedule::start);
        dbtRunning = true;
        launch(() -> Async.function(dbt::runStandard, run, batch), ended -> {
            dbtRunning = false;
            Set<Integer> blocked = new HashSet<>(ended.getFailure() == null ? ended.get() : batch);
            batch.forEach(node -> schedule.end(node, !blocked.contains(node)));
        });
    }

    private <T> void launch(Supplier<Promise<T>> work, Consumer<Promise<T>> whenEnded) {
        CancellationScope scope = Workflow.newCancellationScope(own -> {
            Promise<T> promise = work.get();
            promise.handle((_, _) -> {
                scopes.remove(own);
                whenEnded.accept(promise);
                changed = true;
                return null;
            });
        });
        scopes.add(scope);
        scope.run();
    }

    private boolean isIdle() {
        return runningModels == 0 && !dbtRunning;
    }
}
