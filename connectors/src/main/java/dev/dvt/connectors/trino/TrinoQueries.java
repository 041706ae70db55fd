package dev.dvt.connectors.trino;

import dev.dvt.federation.connector.Rows;
import dev.dvt.federation.connector.Step;
import dev.dvt.federation.names.Address;
import dev.dvt.federation.sql.Query;
import dev.dvt.federation.sql.SqlEngine;
import java.util.List;

/** Runs queries over all catalogs of one output. */
record TrinoQueries(Server server, TrinoDialect dialect) implements SqlEngine {
    @Override
    public boolean landsInPlace(Address target) {
        return true;
    }

    @Override
    public Rows read(Query query, Step step) {
        List<TrinoTable> tables =
                query.tables().stream().map(TrinoTable.class::cast).distinct().toList();
        return new TrinoRows(
                server.session("run a query on " + server.name(), step),
                query.sql(),
                query.columns(),
                query.columns().stream()
                        .map(column -> TrinoDialect.type(column.type()))
                        .toList(),
                tables);
    }

    /** The rules do not change what a query can read. */
    @Override
    public boolean equals(Object other) {
        return other instanceof TrinoQueries queries && queries.server.equals(server);
    }

    @Override
    public int hashCode() {
        return server.hashCode();
    }
}
