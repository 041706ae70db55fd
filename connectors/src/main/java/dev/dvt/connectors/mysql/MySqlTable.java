package dev.dvt.connectors.mysql;

import static java.util.stream.Collectors.joining;

import dev.dvt.connectors.sql.FilterSql;
import dev.dvt.federation.connector.Fidelity;
import dev.dvt.federation.connector.Filter;
import dev.dvt.federation.connector.Rows;
import dev.dvt.federation.connector.Scan;
import dev.dvt.federation.connector.SourceTable;
import dev.dvt.federation.connector.Step;
import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.error.ErrorCode;
import dev.dvt.federation.names.Address;
import dev.dvt.federation.types.Column;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;

record MySqlTable(Server server, Address address, List<Mapping> mappings) implements SourceTable {
    @Override
    public List<Column> columns() {
        return mappings.stream().map(Mapping::column).toList();
    }

    @Override
    public Fidelity fidelity(Filter.Term term) {
        return filters().fidelity(term);
    }

    @Override
    public Rows read(Scan scan, Step step) {
        if (!scan.chunking().equals(Scan.Chunking.AUTOMATIC)) {
            step.note("Reading " + address
                    + " in one stream, as its connections cannot share a snapshot without blocking writers");
        }
        List<Mapping> wanted = scan.columns().stream().map(this::mapping).toList();
        String sql = wanted.stream().map(Mapping::selection).collect(joining(", ", "SELECT ", " FROM "))
                + server.tableName(address).sql() + " WHERE " + filters().condition(scan.filter());
        return new MySqlRows(this, sql, wanted.stream().map(Mapping::column).toList(), step);
    }

    @Override
    public Optional<Rows> greatest(String column, Step step) {
        Mapping mapping = mapping(column);
        return mapping.greatest()
                .map(aggregate -> new MySqlRows(
                        this,
                        "SELECT " + aggregate + " FROM "
                                + server.tableName(address).sql(),
                        List.of(mapping.column()),
                        step));
    }

    /** Refuses to read by a description of the table that no longer holds. A new column does no harm. */
    void requireUnchanged(Session session) throws SQLException {
        List<Column> present = Catalog.mappings(session, server.tableName(address)).stream()
                .map(Mapping::column)
                .toList();
        for (Column column : columns()) {
            if (!present.contains(column)) {
                throw changed(address, column);
            }
        }
    }

    static DvtException changed(Address address, Column column) {
        return new DvtException(
                ErrorCode.SOURCE_CHANGED,
                "Cannot read " + address + ", a column has changed since the model was planned: " + column.name(),
                "run the model again");
    }

    private FilterSql filters() {
        return new FilterSql(TableName.NAMING, name -> mapping(name).rule());
    }

    private Mapping mapping(String name) {
        return mappings.stream()
                .filter(mapping -> mapping.column().name().equals(name))
                .findFirst()
                .orElseThrow();
    }
}
