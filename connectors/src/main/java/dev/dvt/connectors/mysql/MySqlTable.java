package dev.dvt.connectors.mysql;

import static java.util.stream.Collectors.joining;

import dev.dvt.connectors.sql.FilterSql;
import dev.dvt.connectors.sql.Sample;
import dev.dvt.federation.connector.Fidelity;
import dev.dvt.federation.connector.Filter;
import dev.dvt.federation.connector.Rows;
import dev.dvt.federation.connector.Scan;
import dev.dvt.federation.connector.SourceTable;
import dev.dvt.federation.connector.Step;
import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.error.ErrorCode;
import dev.dvt.federation.names.Address;
import dev.dvt.federation.sql.SqlTable;
import dev.dvt.federation.sql.Value;
import dev.dvt.federation.types.Column;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;

record MySqlTable(MySqlQueries engine, Address address, List<Mapping> mappings, OptionalLong rows)
        implements SourceTable, SqlTable {
    Server server() {
        return engine.server();
    }

    @Override
    public Optional<SqlTable> sql() {
        return Optional.of(this);
    }

    @Override
    public String from() {
        return server().tableName(address).sql();
    }

    @Override
    public Optional<Value> column(String name, String prefix) {
        return mapping(name).value(prefix, engine.dialect());
    }

    @Override
    public String condition(Filter filter, String prefix) {
        return filters().condition(filter, prefix);
    }

    /** The server's plan counts only what an index finds. The rest of the filter is tried on the table's first rows. */
    @Override
    public OptionalLong rows(Filter filter, Step step) {
        if (rows.isEmpty()) {
            return rows;
        }
        String where = " WHERE " + condition(filter, "");
        try {
            return server().call("read " + address, step, session -> {
                long indexed = session.query("EXPLAIN SELECT 1 FROM " + from() + where, row -> row.getLong("rows"))
                        .getFirst();
                if (indexed < rows.getAsLong() / 2) {
                    return OptionalLong.of(indexed);
                }
                long found = session.number(
                        "SELECT count(*) FROM (SELECT * FROM " + from() + " LIMIT " + Sample.ROWS + ") s" + where);
                return OptionalLong.of(Math.max(found, (found + 1) * rows.getAsLong() / Sample.ROWS));
            });
        } catch (DvtException failure) {
            step.throwIfCancelled();
            return OptionalLong.empty();
        }
    }

    /** Even the first rows of a view may take long. */
    @Override
    public OptionalLong distinct(String column, Step step) {
        if (rows.isEmpty()) {
            return rows;
        }
        String sql = Sample.query(TableName.quote(column), from());
        Sample sample = server().call(
                        "read " + address,
                        step,
                        session -> session.query(sql, Sample::of).getFirst());
        return OptionalLong.of(sample.distinctAmong(rows.getAsLong()));
    }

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
        String select = wanted.stream().map(Mapping::selection).collect(joining(", ", "SELECT ", " FROM " + from()));
        List<String> statements = KeyBatches.of(
                        scan.filter(), filter -> condition(filter, "").length())
                .stream()
                .map(filter -> select + " WHERE " + condition(filter, ""))
                .toList();
        return new MySqlRows(
                List.of(this),
                statements,
                wanted.stream().map(Mapping::column).toList(),
                scan.filter().hasSql() ? MySqlRows.Source.COMPUTING_SCAN : MySqlRows.Source.SCAN,
                step);
    }

    @Override
    public Optional<Rows> greatest(String column, Step step) {
        Mapping mapping = mapping(column);
        return mapping.greatest()
                .map(aggregate -> new MySqlRows(
                        List.of(this),
                        List.of("SELECT " + aggregate + " FROM " + from()),
                        List.of(mapping.column()),
                        MySqlRows.Source.SCAN,
                        step));
    }

    /** Refuses to read by a description of the table that no longer holds. A new column does no harm. */
    void requireUnchanged(Session session) throws SQLException {
        List<Column> present = Catalog.readable(session, server().tableName(address)).mappings().stream()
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
