package dev.dvt.connectors.mysql;

import static java.util.Objects.requireNonNullElse;

import dev.dvt.federation.connector.Rows;
import dev.dvt.federation.connector.Step;
import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.names.Address;
import dev.dvt.federation.sql.Query;
import dev.dvt.federation.sql.SqlEngine;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Runs queries on one server, over any of its schemas. */
record MySqlQueries(Server server, MySqlDialect dialect) implements SqlEngine {
    /** How many rows a plan may touch for each that its tables hold. */
    private static final double WORK_PER_ROW = 3;

    private static final double SMALL_WORK = 1_000_000;

    /** One line of EXPLAIN. */
    private record Access(String select, boolean repeated, boolean derived, double rows, boolean hashed) {
        static Access of(ResultSet row) throws SQLException {
            return new Access(
                    requireNonNullElse(row.getString("id"), ""),
                    requireNonNullElse(row.getString("select_type"), "").matches("(DEPENDENT|UNCACHEABLE|LATERAL).*"),
                    requireNonNullElse(row.getString("table"), "").startsWith("<"),
                    Math.max(1, row.getDouble("rows")),
                    requireNonNullElse(row.getString("Extra"), "").matches(".*(hash join|BNLH).*"));
        }
    }

    /** MariaDB joins by loops, so a join that no index serves compares every pair of rows. */
    @Override
    public boolean runsWell(Query query, Step step) {
        List<Access> plan;
        try {
            plan = server.call(
                    "plan a query",
                    step,
                    session -> session.query("EXPLAIN FORMAT=TRADITIONAL " + query.sql(), Access::of));
        } catch (DvtException failure) {
            step.throwIfCancelled();
            step.survive("The server has no plan for a query", failure);
            return false;
        }
        double largest = plan.stream()
                .filter(access -> !access.derived())
                .mapToDouble(Access::rows)
                .max()
                .orElse(1);
        Map<String, Double> rowsSoFar = new HashMap<>();
        double work = 0;
        for (Access access : plan) {
            double outer = rowsSoFar.getOrDefault(access.select(), access.repeated() ? largest : 1);
            // The estimate for a derived table takes no account of its grouping.
            double rows = Math.min(access.rows(), largest);
            double touched = access.hashed() ? Math.max(outer, rows) : outer * rows;
            rowsSoFar.put(access.select(), touched);
            work += touched;
        }
        return work <= SMALL_WORK + WORK_PER_ROW * Math.max(largest, (double) query.tableRows());
    }

    @Override
    public boolean landsInPlace(Address target) {
        return true;
    }

    @Override
    public Rows read(Query query, Step step) {
        List<MySqlTable> tables =
                query.tables().stream().map(MySqlTable.class::cast).toList();
        return new MySqlRows(tables, List.of(query.sql()), query.columns(), MySqlRows.Source.QUERY, step);
    }
}
