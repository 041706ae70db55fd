package dev.dvt.federation.planner;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dvt.federation.connector.SourceTable;
import dev.dvt.federation.connector.Step;
import dev.dvt.federation.connector.Target;
import dev.dvt.federation.duck.Duck;
import dev.dvt.federation.duck.DuckSession;
import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.error.ErrorCode;
import dev.dvt.federation.model.Model;
import dev.dvt.federation.model.ModelQuery;
import dev.dvt.federation.types.Column;
import dev.dvt.federation.types.Kind;
import java.nio.file.Path;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Decides what a model reads, by asking DuckDB's own optimizer. Whatever it does not understand, it reads whole. */
public final class Planner implements AutoCloseable {
    /**
     * The rules that move filters and drop columns. The rest only reshape the plan. Statistics are on although the
     * stubs have none, because without that pass json_serialize_plan fails on most plans with a CTE.
     */
    private static final String OPTIMIZERS =
            "'expression_rewriter', 'filter_pullup', 'filter_pushdown', 'cte_filter_pusher',"
                    + " 'cte_inlining', 'outer_join_simplification', 'unused_columns', 'statistics_propagation'";

    /** The planner has a DuckDB of its own, because the choice of optimizers holds for a whole instance. */
    private final Duck duck;

    private final AtomicLong catalogs = new AtomicLong();
    private boolean configured;

    public Planner(Path spillDirectory) {
        duck = new Duck(spillDirectory, null);
    }

    /** Starts the planner's DuckDB, if it has not started. */
    public synchronized void start() {
        if (!configured) {
            try (DuckSession session = duck.session(new Step())) {
                String others =
                        "SELECT string_agg(name, ',') FROM duckdb_optimizers() WHERE name NOT IN (" + OPTIMIZERS + ")";
                String disabled = session.query("start the planner", others, row -> row.getString(1))
                        .getFirst();
                session.execute("start the planner", "SET disabled_optimizers = " + Duck.literal(disabled));
            }
            configured = true;
        }
    }

    /**
     * @param tables the model's inputs, by position
     * @param target null where the result lands nowhere
     * @param clock what {@code now()} gives in this run
     * @throws DvtException if DuckDB rejects the SQL
     */
    public Plan plan(Model model, List<SourceTable> tables, @Nullable Target target, Instant clock, Step step) {
        start();
        requireDistinctNames(model, tables);
        ModelQuery query = new ModelQuery(model, "dvt_plan_" + catalogs.incrementAndGet());
        try (DuckSession session = duck.session(step)) {
            query.pinClock(session, clock);
            session.execute(
                    "plan the model",
                    query.createSql(input -> Stub.query(input, tables.get(input).columns())));
            return plan(query, tables, target, session);
        } catch (DvtException failure) {
            throw query.inUsersTerms(failure);
        } finally {
            query.drop(duck);
        }
    }

    private static Plan plan(ModelQuery query, List<SourceTable> tables, @Nullable Target target, DuckSession session) {
        Optional<JsonNode> bound = PlanTree.of(session, query.select(), false);
        boolean typesDependOnData = tables.stream()
                .flatMap(table -> table.columns().stream())
                .anyMatch(column -> column.type().contains(Kind.WIDE_DECIMAL));
        if (bound.isEmpty()
                && !typesDependOnData
                && !query.model().sql().toLowerCase(Locale.ROOT).contains("pivot")) {
            // Reports a mistake in the SQL before any row moves.
            session.describe("run the model's SQL", query.select());
        }
        Map<Integer, Column> passedThrough =
                bound.map(plan -> Lineage.of(tables, plan)).orElse(Map.of());
        // A condition that is always false for a stub's stand-in type may not be so for the true one.
        Optional<JsonNode> optimized = bound.flatMap(_ -> PlanTree.of(session, query.select(), true))
                .filter(plan ->
                        !typesDependOnData || !plan.findValuesAsText("type").contains("LOGICAL_EMPTY_RESULT"));
        if (optimized.isEmpty()) {
            List<Plan.Read> whole = tables.stream()
                    .map(table -> Plan.Read.whole(table.columns()))
                    .toList();
            return new Plan(whole, passedThrough, null, "its SQL cannot be analysed before its inputs are read");
        }
        Reads reads = new Reads(tables, optimized.get());
        List<Plan.Read> planned =
                IntStream.range(0, tables.size()).mapToObj(reads::of).toList();
        if (target == null) {
            return new Plan(planned, passedThrough, null, "it lands nowhere");
        }
        DirectPath direct = new DirectPath(query, tables, target, session);
        return direct.find(reads, optimized.get(), planned, passedThrough);
    }

    /** DuckDB ignores the case of names, so it would give one of two such columns the other's values. */
    private static void requireDistinctNames(Model model, List<SourceTable> tables) {
        for (int input = 0; input < tables.size(); input++) {
            Map<String, String> seen = new HashMap<>();
            for (Column column : tables.get(input).columns()) {
                String other = seen.put(column.name().toLowerCase(Locale.ROOT), column.name());
                if (other != null) {
                    throw new DvtException(
                            ErrorCode.AMBIGUOUS_SOURCE,
                            "Cannot read " + model.inputs().get(input).label() + ", two columns differ only by case: "
                                    + other + ", " + column.name(),
                            "read it through a view that renames one of them");
                }
            }
        }
    }

    @Override
    public void close() {
        duck.close();
    }
}
