package dev.dvt.connectors.duckdb;

import dev.dvt.connectors.files.DuckColumn;
import dev.dvt.connectors.sql.DeltaSql;
import dev.dvt.federation.connector.Landing;
import dev.dvt.federation.connector.Load;
import dev.dvt.federation.names.Naming;
import dev.dvt.federation.types.Kind;
import java.util.function.UnaryOperator;

/** Applies a delta within the session's transaction. */
final class TableDelta extends DeltaSql {
    TableDelta(Catalog catalog, Load load, String staging) {
        super(Naming.DUCKDB, load, catalog.qualify(load.address().relation().name()), catalog.qualify(staging));
    }

    @Override
    protected String same(Landing key, String standing, String staged) {
        UnaryOperator<String> exact = key.delivered().contains(Kind.TEXT)
                ? value -> "(" + DuckColumn.cast(value, "VARCHAR") + " COLLATE \"binary\")"
                : value -> value;
        return "(" + exact.apply(standing) + " IS NOT DISTINCT FROM " + exact.apply(staged) + ")";
    }
}
