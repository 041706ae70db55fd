package dev.dvt.federation.pipeline;

import static java.util.stream.Collectors.joining;

import dev.dvt.federation.compute.Verdict;
import dev.dvt.federation.connector.Delta;
import dev.dvt.federation.connector.Landing;
import dev.dvt.federation.connector.Step;
import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.error.ErrorCode;
import dev.dvt.federation.incremental.ColumnSetting;
import dev.dvt.federation.model.Code;
import dev.dvt.federation.model.Increment;
import dev.dvt.federation.model.Model;
import dev.dvt.federation.names.Address;
import dev.dvt.federation.names.Naming;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/**
 * What the direct path must know of its rows before it publishes them. Each check is a query over the staging table, which
 * the planner sends to the target where it can.
 */
record StagedChecks(Workbench bench, Model model, List<Landing> landings, Address staging, Instant clock, Step step) {
    /** The verdicts of the model's tests. Empty if a check fails, which the standard pipeline then puts into words. */
    Optional<List<Verdict>> run() {
        Model.Input rows = new Model.Input(model.name(), "staged", "rows", staging);
        Increment increment = model.traits().increment();
        if (increment != null && increment.strategy() == Delta.Strategy.MERGE) {
            String key =
                    ColumnSetting.findAll(
                                    increment.key(),
                                    "unique_key",
                                    landings.stream().map(Landing::name).toList())
                            .stream()
                            .map(Naming.DUCKDB::quote)
                            .collect(joining(", "));
            if (finds(rows, " GROUP BY " + key + " HAVING count(*) > 1")) {
                return Optional.empty();
            }
        }
        String novelty = model.basis() == null ? null : model.basis().novelty();
        if (novelty != null && finds(rows, " WHERE NOT coalesce(" + novelty + ", false)")) {
            return Optional.empty();
        }
        List<Verdict> verdicts = new ArrayList<>();
        model.traits().gates().forEach(gate -> judge(gate).ifPresent(verdicts::add));
        return Optional.of(List.copyOf(verdicts)).filter(_ -> verdicts.stream().noneMatch(Verdict::failed));
    }

    private boolean finds(Model.Input rows, String clauses) {
        Model query = Model.query(
                model.name(), model.file(), "SELECT 1 FROM " + rows.sql() + clauses + " LIMIT 1", List.of(rows));
        return aside(checking -> ModelPipeline.answer(
                bench, query, clock, checking, (session, select) -> session.finds("check the new rows", select)));
    }

    /** Empty for a test that DuckDB cannot run, such as one in its target's dialect, which then runs afterwards. */
    private Optional<Verdict> judge(Model test) {
        List<Model.Input> inputs = test.inputs().stream()
                .map(input -> new Model.Input(input.label(), input.schema(), input.table(), staging))
                .toList();
        try {
            return Optional.of(aside(checking -> ModelPipeline.answer(
                    bench,
                    test.reading(test.sql(), inputs),
                    clock,
                    checking,
                    (session, select) ->
                            Verdict.of(session, (Code.Test) test.traits().code(), select))));
        } catch (DvtException failure) {
            if (failure.code() != ErrorCode.INVALID_SQL) {
                throw failure;
            }
            step.note(Computation.runsAfterwards(test));
            return Optional.empty();
        }
    }

    /** The rows that a check reads are none of the model's. */
    private <T> T aside(Function<Step, T> check) {
        Step checking = new Step();
        try (Step.Subscription _ = step.onCancel(checking::cancel)) {
            return check.apply(checking);
        }
    }
}
