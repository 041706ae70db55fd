package dev.dvt.workflows;

import static java.util.Objects.requireNonNull;

import io.temporal.client.WorkflowExecutionAlreadyStarted;
import io.temporal.failure.ChildWorkflowFailure;
import io.temporal.workflow.Async;
import io.temporal.workflow.CancellationScope;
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

    private final RunRef run;
    private final RunPlan plan;
    private final Frontier frontier;
    private final List<CancellationScope> scopes = new ArrayList<>();
    private int runningModels;
    private boolean dbtRunning;
    private boolean changed;
    private boolean stopped;

    /** When the nodes that are ready for dbt stop waiting for company, in workflow time; 0 while there are none. */
    private long batchDueAt;

    DagWalk(RunRef run, RunPlan plan) {
        this.run = run;
        this.plan = plan;
        frontier = new Frontier(plan.nodes());
    }

    /**
     * Returns when nothing runs and nothing more can, with false if a failure has stopped the whole run. Under
     * cancellation it throws, once all work has stopped.
     */
    boolean walk() {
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
            return !stopped;
        } finally {
            Workflow.newDetachedCancellationScope(() -> Workflow.await(this::isIdle))
                    .run();
        }
    }

    /** Returns whether anything runs. */
    private boolean startReadyWork() {
        CancellationScope.throwCanceled();
        if (plan.failFast() && !stopped && frontier.anyBlocked()) {
            stopped = true;
            List.copyOf(scopes).forEach(CancellationScope::cancel);
        }
        if (!stopped) {
            // On a shared file, models go first, so that one batch can follow them all.
            if (!(plan.takeTurns() && dbtRunning)) {
                frontier.readyModels().stream()
                        .limit(plan.threads() - runningModels)
                        .forEach(this::startModel);
            }
            considerBatch();
        }
        return !isIdle();
    }

    private void considerBatch() {
        List<Integer> batch = dbtRunning || (plan.takeTurns() && runningModels > 0) ? List.of() : frontier.readyBatch();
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
        RunPlan.Model model = requireNonNull(plan.nodes().get(node).model());
        frontier.start(node);
        runningModels++;
        launch(() -> Async.procedure(this::buildInTurn, model), ended -> {
            runningModels--;
            frontier.end(node, ended.getFailure() == null);
        });
    }

    /** Temporal runs one workflow of an id at a time and has no queue for the others, so they ask again and again. */
    private void buildInTurn(RunPlan.Model model) {
        ModelRef reference = new ModelRef(run, model.id(), 0);
        for (Duration waited = Duration.ZERO; ; ) {
            try {
                Workflow.newChildWorkflowStub(ModelWorkflow.class, StepOptions.child(model.workflowId(), model.id()))
                        .build(reference);
                return;
            } catch (ChildWorkflowFailure failure) {
                if (!(failure.getCause() instanceof WorkflowExecutionAlreadyStarted)) {
                    throw failure;
                }
            }
            if (waited.isZero()) {
                Workflow.newActivityStub(RunActivities.class, StepOptions.repeatable("wait for " + model.workflowId()))
                        .reportWaiting(reference);
            }
            // Pauses that grow with the wait keep even a week of it to about a hundred tries.
            Duration pause = waited.dividedBy(8).plusMillis(500);
            Workflow.sleep(pause);
            waited = waited.plus(pause);
        }
    }

    private void startBatch(List<Integer> batch) {
        RunActivities dbt = Workflow.newActivityStub(
                RunActivities.class,
                StepOptions.dbt("dbt builds " + batch.size() + (batch.size() == 1 ? " node" : " nodes")));
        List<Integer> positions =
                batch.stream().map(node -> plan.nodes().get(node).position()).toList();
        batch.forEach(frontier::start);
        dbtRunning = true;
        launch(() -> Async.function(dbt::runStandard, run, positions), ended -> {
            dbtRunning = false;
            Set<Integer> blocked = new HashSet<>(ended.getFailure() == null ? ended.get() : positions);
            batch.forEach(node ->
                    frontier.end(node, !blocked.contains(plan.nodes().get(node).position())));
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
