package dev.dvt.connectors.postgres;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dvt.federation.connector.Rows;
import dev.dvt.federation.connector.Step;
import dev.dvt.federation.names.Address;
import dev.dvt.federation.sql.Query;
import dev.dvt.federation.sql.SqlEngine;
import dev.dvt.federation.store.Json;
import java.sql.SQLException;

/** Runs queries in one database. */
record PostgresQueries(Databases databases, String database, PostgresDialect dialect) implements SqlEngine {
    /** In the planner's units, in which reading a row costs a few hundredths. Beyond it a plan has a loop within a loop. */
    private static final double COST_PER_ROW = 2;

    private static final double SMALL_COST = 200_000;

    @Override
    public boolean runsWell(Query query, Step step) {
        try (Session session = new Session(databases.pool(database), step)) {
            JsonNode plan = Json.read(session.value("EXPLAIN (FORMAT JSON) " + query.sql()), JsonNode.class);
            double scanned = plan.findParents("Relation Name").stream()
                    .mapToDouble(scan -> scan.path("Plan Rows").asDouble())
                    .sum();
            return plan.at("/0/Plan/Total Cost").asDouble()
                    <= SMALL_COST + COST_PER_ROW * Math.max(scanned, (double) query.tableRows());
        } catch (SQLException failure) {
            step.throwIfCancelled();
            step.survive("The server has no plan for a query", failure);
            return false;
        }
    }

    @Override
    public boolean landsInPlace(Address target) {
        return databases.place(target).database().equals(database);
    }

    @Override
    public Rows read(Query query, Step step) {
        return new QueryRows(query, step);
    }
}
