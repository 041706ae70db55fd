package dev.dvt.federation.pipeline;

import dev.dvt.federation.compute.Compute;
import dev.dvt.federation.compute.Constraints;
import dev.dvt.federation.compute.ParquetFile;
import dev.dvt.federation.compute.Result;
import dev.dvt.federation.compute.Verdict;
import dev.dvt.federation.connector.Fidelity;
import dev.dvt.federation.connector.Filter;
import dev.dvt.federation.connector.Load;
import dev.dvt.federation.connector.Rows;
import dev.dvt.federation.connector.Scan;
import dev.dvt.federation.connector.SourceTable;
import dev.dvt.federation.connector.Step;
import dev.dvt.federation.connector.Target;
import dev.dvt.federation.duck.DuckSession;
import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.error.ErrorCode;
import dev.dvt.federation.incremental.Merge;
import dev.dvt.federation.model.Code;
import dev.dvt.federation.model.Model;
import dev.dvt.federation.model.ModelQuery;
import dev.dvt.federation.model.Traits;
import dev.dvt.federation.names.Naming;
import dev.dvt.federation.planner.Plan;
import dev.dvt.federation.store.Json;
import dev.dvt.federation.types.Column;
import java.time.Instant;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The compute step: runs the model's code, fits the result to its contract and its table, and lets its tests see it.
 *
 * @param key the model's place in the store
 * @param publisher the run's name in the records of what it publishes
 */
record Computation(Workbench bench, String key, String publisher, Instant clock, DuckSession session, Step step) {
    Result run(ModelQuery query, Plan plan, ParquetFile file) {
        Model model = query.model();
        Traits traits = model.traits();
        if (traits.code() instanceof Code.Test) {
            return new Result(List.of(), 0).judged(List.of(test(query, plan, file)));
        }
        Target target = bench.target(model);
        Result result = Compute.run(session, query, plan, target, file);
        if (traits.contract() != null) {
            result = Constraints.conform(session, model, result, target, file, step);
        }
        if (traits.increment() != null) {
            Merge.requireSettings(model, result.landings());
            Merge.requireKey(session, traits.increment(), result, file);
        }
        Merge merge =
                model.basis() == null ? null : new Merge(session, model, result, target, new OldTable(model), step);
        if (merge != null) {
            merge.requireNovelty(file);
        }
        List<Verdict> verdicts = List.of();
        if (!traits.gates().isEmpty()
                || (traits.contract() != null
                        && !traits.contract().constraints().isEmpty())) {
            Result whole = merge == null ? result : new Result(merge.tableLandings(), 0);
            String table =
                    merge == null ? result.query(file) : merge.preview(file, columnsTested(traits, whole.columns()));
            if (traits.contract() != null) {
                Constraints.check(session, traits.contract(), table, whole.names());
            }
            verdicts = traits.gates().stream()
                    .flatMap(gate -> gate(gate, table, file).stream())
                    .toList();
        }
        return (merge == null ? result : merge.settle(file)).judged(verdicts);
    }

    /** An incremental's tests see its whole table, of which only these columns need be read. */
    private Set<String> columnsTested(Traits traits, List<Column> columns) {
        Set<String> all = columns.stream().map(Column::name).collect(Collectors.toSet());
        if (traits.contract() != null && !traits.contract().constraints().isEmpty()) {
            return all;
        }
        Set<String> wanted = new HashSet<>();
        for (Model gate : traits.gates()) {
            try {
                List<SourceTable> tables = Collections.nCopies(gate.inputs().size(), new Shape(columns));
                bench.planner()
                        .planPlainly(gate, tables, "it is a test", clock, step)
                        .reads()
                        .forEach(read -> wanted.addAll(read.wanted()));
            } catch (DvtException unplanned) {
                step.throwIfCancelled();
                return all;
            }
        }
        return wanted;
    }

    /** Empty for a test that DuckDB cannot run, such as one in its target's dialect, which then runs afterwards. */
    private Optional<Verdict> gate(Model test, String table, ParquetFile result) {
        ModelQuery query = ModelQuery.fresh(test);
        ParquetFile failures = result.sibling("failures");
        try (DuckSession own = bench.duck().session(step)) {
            query.pinClock(own, clock);
            synchronized (bench.duck()) {
                own.execute("run the test", query.createSql(_ -> table));
            }
            return Optional.of(new Computation(bench, key, publisher, clock, own, step)
                    .test(query, new Plan(List.of(), Map.of(), "it is a test"), failures));
        } catch (DvtException failure) {
            if (failure.code() != ErrorCode.INVALID_SQL) {
                throw failure;
            }
            step.note(runsAfterwards(test));
            return Optional.empty();
        } finally {
            failures.delete();
            query.drop(bench.duck());
        }
    }

    static String runsAfterwards(Model test) {
        return "test " + test.name() + " runs after publishing, as DuckDB rejects its SQL";
    }

    private Verdict test(ModelQuery query, Plan plan, ParquetFile file) {
        Model model = query.model();
        Code.Test test = (Code.Test) model.traits().code();
        if (!test.storesFailures()) {
            try {
                return Verdict.of(session, test, query.select());
            } catch (DvtException failure) {
                throw query.inUsersTerms(failure);
            }
        }
        Result failures = Compute.run(session, query, plan, bench.target(model), file);
        Load load =
                new Load(model.target(), failures.landings(), publisher, Extraction.nowMicros(), model.projectViews());
        try (Rows rows = file.rows(bench.duck(), failures.columns(), step);
                Target.Staged staged = bench.target(model).stage(load, rows, step)) {
            staged.publish();
        }
        return Verdict.of(session, test, test.verdictSql(failures.query(file)));
    }

    /** A table that the planner may look at, and that nobody reads. */
    private record Shape(List<Column> columns) implements SourceTable {
        @Override
        public Fidelity fidelity(Filter.Term term) {
            return Fidelity.NONE;
        }

        @Override
        public Rows read(Scan scan, Step step) {
            throw new IllegalStateException();
        }
    }

    private final class OldTable implements Merge.OldRows {
        private final Model.Input input;
        private @Nullable SourceTable table;

        OldTable(Model model) {
            input = new Model.Input(model.name(), "", "", model.target());
        }

        @Override
        public List<Column> columns() {
            return table().columns();
        }

        @Override
        public String query(List<String> wanted) {
            List<String> read = wanted.isEmpty() ? List.of(columns().getFirst().name()) : wanted;
            return new Extraction(bench, key + "/old/" + Naming.hash(Json.write(read)), input)
                    .some(table(), read, step);
        }

        private SourceTable table() {
            if (table == null) {
                table = bench.connections()
                        .connector(input.address().connection())
                        .table(input.address(), step);
            }
            return table;
        }
    }
}
