package dev.dvt.workflows;

import static java.util.Objects.requireNonNull;

import io.temporal.failure.ActivityFailure;
import io.temporal.failure.ApplicationFailure;
import io.temporal.failure.CanceledFailure;
import io.temporal.workflow.Async;
import io.temporal.workflow.CancellationScope;
import io.temporal.workflow.Promise;
import io.temporal.workflow.Workflow;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

public final class ModelWorkflowImpl implements ModelWorkflow {
    /** The type of the failure that means that another run has published newer data. */
    public static final String SUPERSEDED = "DVT404";

    /** The type of the failure after which the model is planned without pushdown, so it comes at most once. */
    public static final String PUSHDOWN_FAILED = "DVT205";

    private static final int MAX_ROUNDS = 3;

    @Override
    public Built build(ModelRef first) {
        for (ModelRef model = first; ; model = model.nextRound()) {
            try {
                return runSteps(model);
            } catch (ActivityFailure failure) {
                Throwable cause = requireNonNull(failure.getCause());
                String code = cause instanceof ApplicationFailure coded ? coded.getType() : "";
                boolean again = code.equals(PUSHDOWN_FAILED)
                        ? model.round() < MAX_ROUNDS
                        : code.equals(SUPERSEDED) && model.round() + 1 < MAX_ROUNDS;
                if (!again) {
                    record(model, code, cause);
                    // The coded failure itself, so that the web UI leads with it.
                    throw cause instanceof ApplicationFailure coded ? coded : failure;
                }
            }
        }
    }

    private static Built runSteps(ModelRef model) {
        if (!step("render the SQL").compile(model)) {
            return new Built("", 0, "ran before its model was published");
        }
        ModelActivities.Route route = step("plan the reads").decompose(model);
        String path = route.direct() ? "direct path" : "standard pipeline, because " + route.whyNotDirect();
        Workflow.setCurrentDetails("Takes the " + path);
        List<ModelActivities.Input> inputs = route.inputs();
        if (route.direct()) {
            extractAll(
                    model, inputs.stream().filter(ModelActivities.Input::copied).toList());
        }
        if (!route.direct() || !step("transfer to " + route.target()).transfer(model)) {
            path = route.direct() ? "standard pipeline, because the direct path failed" : path;
            extractAll(model, inputs);
            step("open the extracts in DuckDB").ingest(model);
            step("run the SQL").compute(model);
            step("load " + route.target()).load(model);
        }
        long rows = step("verify " + route.target()).verify(model);
        Workflow.setCurrentDetails("Landed **" + rows + " rows** by the " + path);
        return new Built(route.target(), rows, path);
    }

    /** The first failure cancels the other reads, and is thrown once they have stopped. */
    private static void extractAll(ModelRef model, List<ModelActivities.Input> inputs) {
        if (inputs.isEmpty()) {
            return;
        }
        Map<Integer, Promise<Void>> started = new TreeMap<>();
        CancellationScope scope =
                Workflow.newCancellationScope(() -> inputs.forEach(input -> extract(model, input, inputs, started)));
        scope.run();
        List<Promise<Void>> extracts = List.copyOf(started.values());
        RuntimeException first = Promise.allOf(extracts).getFailure();
        if (first != null) {
            scope.cancel();
            extracts.forEach(Promise::getFailure);
            throw first;
        }
    }

    private static Promise<Void> extract(
            ModelRef model,
            ModelActivities.Input input,
            List<ModelActivities.Input> inputs,
            Map<Integer, Promise<Void>> started) {
        Promise<Void> extract = started.get(input.position());
        if (extract == null) {
            List<Promise<Void>> earlier = inputs.stream()
                    .filter(other -> input.awaited().contains(other.position()))
                    .map(other -> extract(model, other, inputs, started))
                    .toList();
            ModelActivities step = step("extract " + input.label());
            extract = earlier.isEmpty()
                    ? Async.procedure(step::extract, model, input.position())
                    : Async.procedure(() -> {
                        Promise.allOf(earlier).get();
                        step.extract(model, input.position());
                    });
            started.put(input.position(), extract);
        }
        return extract;
    }

    private static void record(ModelRef model, String code, Throwable cause) {
        if (cause instanceof CanceledFailure) {
            return;
        }
        String message = cause instanceof ApplicationFailure coded ? coded.getOriginalMessage() : "";
        Workflow.newDetachedCancellationScope(() -> step("record the failure").recordFailure(model, code, message))
                .run();
    }

    private static ModelActivities step(String summary) {
        return Workflow.newActivityStub(ModelActivities.class, StepOptions.repeatable(summary));
    }
}
