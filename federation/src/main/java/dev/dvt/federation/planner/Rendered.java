package dev.dvt.federation.planner;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dvt.federation.connector.SourceTable;
import dev.dvt.federation.connector.Step;
import dev.dvt.federation.model.Model;
import dev.dvt.federation.names.Address;
import dev.dvt.federation.names.Relation;
import dev.dvt.federation.sql.Query;
import dev.dvt.federation.sql.SqlEngine;
import dev.dvt.federation.sql.Value;
import dev.dvt.federation.types.Column;
import dev.dvt.federation.types.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A query as one engine's statement, with what is needed to judge whether to send it.
 *
 * @param rows an estimate of the result
 * @param scannedRows an estimate of what would be extracted instead
 * @param reduces whether it does more than filter, compute and sort
 */
record Rendered(
        SqlEngine engine,
        Query query,
        List<Integer> members,
        boolean ordered,
        double rows,
        double scannedRows,
        boolean reduces) {
    /** The schema under which rewritten SQL names the subqueries that engines answer. */
    private static final String SCHEMA = "dvt_pushed";

    /**
     * @param plan optimized, and over tables that all belong to the engine
     * @param result the query's columns as DuckDB describes them
     * @throws Declined unless the engine is known to give DuckDB's answer
     */
    static Rendered of(
            JsonNode plan, List<Column> result, List<SourceTable> tables, SqlEngine engine, Estimates estimates) {
        Renderer renderer = new Renderer(tables, engine.dialect(), estimates);
        Select select = renderer.render(plan);
        if (renderer.inputs().isEmpty() || select.columns.size() != result.size()) {
            throw new Declined("a query that needs no table");
        }
        Map<Integer, Column> sources = Lineage.of(tables, plan);
        List<Column> columns = new ArrayList<>();
        for (int position = 0; position < result.size(); position++) {
            Column wanted = result.get(position);
            Value value = select.columns.get(position);
            Column source = sources.get(position);
            if (!Stub.typeSql(value.type()).equals(wanted.type().sql())
                    || (source == null && value.type().contains(Kind.WIDE_DECIMAL))) {
                throw new Declined("the type of column " + wanted.name());
            }
            columns.add(source == null ? wanted : source.named(wanted.name()));
        }
        String sql =
                select.sql(select.columns.stream().map(engine.dialect()::output).toList(), engine.dialect());
        Query query = new Query(
                sql,
                columns,
                renderer.inputs().stream()
                        .map(input -> tables.get(input).sql().orElseThrow())
                        .map(table -> table instanceof CopiedTable copied ? copied.stored() : table)
                        .toList());
        return new Rendered(
                engine,
                query,
                renderer.inputs(),
                !select.orders.isEmpty(),
                select.rows,
                renderer.scannedRows(),
                Renderer.mayReduce(plan));
    }

    /** @throws Declined if more rows would leave the engine than its tables would give */
    void requireNoMoreRows() {
        if (rows > Estimates.FEW_ROWS && rows > scannedRows * 1.5) {
            throw new Declined("a join that multiplies rows");
        }
    }

    /** @throws Declined if the engine says so */
    void requireRunsWell(Step step) {
        if (reduces && !engine.runsWell(query, step)) {
            throw new Declined("a query that it has no good plan for");
        }
    }

    /** As the next input of the sandbox. */
    Plan.Subquery asSubquery(Sandbox sandbox, String connection, @Nullable String staged) {
        String name = "q" + (sandbox.inputs().size() - sandbox.model().inputs().size() + 1);
        String label = members.stream()
                .map(member -> sandbox.inputs().get(member).label())
                .collect(Collectors.joining(", ", "a query over ", ""));
        Model.Input input =
                new Model.Input(label, SCHEMA, name, new Address(connection, new Relation(null, null, name)));
        return new Plan.Subquery(input, query.sql(), query.columns(), members, ordered, Math.round(rows), staged);
    }
}
