package dev.dvt.connectors.duckdb;

import static java.util.stream.Collectors.joining;

import dev.dvt.connectors.files.DuckTable;
import dev.dvt.federation.connector.Rows;
import dev.dvt.federation.connector.Step;
import dev.dvt.federation.duck.Duck;
import dev.dvt.federation.duck.DuckRows;
import dev.dvt.federation.names.Address;
import dev.dvt.federation.sql.Dialect;
import dev.dvt.federation.sql.Query;
import dev.dvt.federation.sql.SqlEngine;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** The queries over one file, which the process's DuckDB runs while the file is attached. */
record DuckDbQueries(DatabaseFile file, Duck duck) implements SqlEngine {
    @Override
    public Dialect dialect() {
        return DuckDbDialect.INSTANCE;
    }

    @Override
    public boolean landsInPlace(Address target) {
        return true;
    }

    /** The file is attached only when the query runs, so that a load into it has attached it for writing first. */
    @Override
    public Rows read(Query query, Step step) {
        Map<String, DuckTable.Snapshot> opened = new ConcurrentHashMap<>();
        return new DuckRows(
                duck,
                "read from " + file.path(),
                () -> query.tables().stream()
                                .map(DuckDbTable.class::cast)
                                .map(table -> table.definition(
                                        opened.computeIfAbsent(table.from(), _ -> table.open(query, step))))
                                .distinct()
                                .collect(joining(", ", "WITH ", " "))
                        + query.sql(),
                query.columns(),
                step,
                () -> opened.values().forEach(snapshot -> snapshot.release().run()));
    }
}
