package dev.dvt.workflows;

import static java.util.Objects.requireNonNull;

import io.temporal.failure.ActivityFailure;
import io.temporal.failure.ApplicationFailure;
import io.temporal.failure.CanceledFailure;
import io.temporal.workflow.Async;
import io.temporal.workflow.CancellationScope;
import io.temporal.workflow.Promise;
import io.temporal.workflow.Workflow;
import java.util.ArrayList;
import java.util.List;

public final class ModelWorkflowImpl implements ModelWorkflow {
    /** The type of the failure that means that another run has published newer data. */
    public static final String SUPERSEDED = "DVT404";

    private static final int MAX_ROUNDS = 3;

    @Override
    public Built build(ModelRef first) {
        for (ModelRef model = first; ; model = model.nextRound()) {
            try {
                return runSteps(model);
            } catch (ActivityFailure failure) {
                Throwable cause = requireNonNull(failure.getCause());
                String code = cause instanceof ApplicationFailure coded ? coded.getType() : "";
                if (!code.equals(SUPERSEDED) || model.round() + 1 == MAX_ROUNDS) {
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
        if (!route.direct() || !step("transfer to " + route.target()).transfer(model)) {
            path = route.direct() ? "standard pipeline, because the direct path failed" : path;
            extractAll(model, route.inputs());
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
        List<Promise<Void>> extracts = new ArrayList<>();
        CancellationScope scope = Workflow.newCancellationScope(() -> inputs.forEach(input ->
                extracts.add(Async.procedure(step("extract " + input.label())::extract, model, input.position()))));
        scope.run();
        RuntimeException first = Promise.allOf(extracts).getFailure();
        if (first != null) {
            scope.cancel();
            extracts.forEach(Promise::getFailure);
            throw first;
        }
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
