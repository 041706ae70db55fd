package dev.dvt.connectors.duckdb;

import static java.util.stream.Collectors.joining;

import dev.dvt.connectors.files.DuckTable;
import dev.dvt.connectors.sql.Sample;
import dev.dvt.federation.connector.Fidelity;
import dev.dvt.federation.connector.Filter;
import dev.dvt.federation.connector.Rows;
import dev.dvt.federation.connector.Scan;
import dev.dvt.federation.connector.SourceTable;
import dev.dvt.federation.connector.Step;
import dev.dvt.federation.duck.DuckSession;
import dev.dvt.federation.names.Address;
import dev.dvt.federation.names.Naming;
import dev.dvt.federation.sql.Query;
import dev.dvt.federation.sql.SqlTable;
import dev.dvt.federation.sql.Value;
import dev.dvt.federation.types.Column;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * A table or view of a file. Queries call it by a name that a WITH clause defines when they run, because the file is
 * attached under another name each time.
 *
 * @param rows empty for a view
 */
record DuckDbTable(DuckDbQueries engine, Address address, DuckTable table, OptionalLong rows)
        implements SourceTable, SqlTable {
    @Override
    public List<Column> columns() {
        return table.columns();
    }

    @Override
    public Fidelity fidelity(Filter.Term term) {
        return table.fidelity(term);
    }

    @Override
    public Rows read(Scan scan, Step step) {
        List<Column> wanted = scan.columns().stream().map(this::find).toList();
        String sql = scan.columns().stream()
                .map(Naming.DUCKDB::quote)
                .collect(joining(", ", "SELECT ", " FROM " + from() + " WHERE " + condition(scan.filter(), "")));
        return engine.read(new Query(sql, wanted, List.of(this)), step);
    }

    @Override
    public Optional<Rows> greatest(String column, Step step) {
        return table.greatest(column, step);
    }

    @Override
    public Optional<SqlTable> sql() {
        return Optional.of(this);
    }

    @Override
    public String from() {
        return Naming.DUCKDB.quote(engine.file().schemaOf(address).replaceAll("[.\\\\]", "\\\\$0") + "."
                + address.relation().name());
    }

    @Override
    public Optional<Value> column(String name, String prefix) {
        return Optional.of(
                new Value(prefix + Naming.DUCKDB.quote(name), find(name).type()));
    }

    private Column find(String name) {
        return columns().stream()
                .filter(column -> column.name().equals(name))
                .findFirst()
                .orElseThrow();
    }

    @Override
    public String condition(Filter filter, String prefix) {
        return table.condition(filter, prefix);
    }

    @Override
    public OptionalLong distinct(String column, Step step) {
        if (rows.isEmpty()) {
            return rows;
        }
        DuckTable.Snapshot snapshot = table.open(List.of(column), step);
        try (DuckSession session = engine.duck().session(step)) {
            String sample = Sample.query(Naming.DUCKDB.quote(column), snapshot.from());
            return OptionalLong.of(session.query("read " + address, sample, Sample::of)
                    .getFirst()
                    .distinctAmong(rows.getAsLong()));
        } finally {
            snapshot.release().run();
        }
    }

    /** With the columns that the query may use. */
    DuckTable.Snapshot open(Query query, Step step) {
        return table.open(
                columns().stream()
                        .map(Column::name)
                        .filter(name -> query.sql().contains(Naming.DUCKDB.quote(name)))
                        .toList(),
                step);
    }

    String definition(DuckTable.Snapshot snapshot) {
        String values = snapshot.columns().stream()
                .map(column -> column.value() + " AS "
                        + Naming.DUCKDB.quote(column.column().name()))
                .collect(joining(", "));
        return from() + " AS NOT MATERIALIZED (SELECT " + (values.isEmpty() ? "1" : values) + " FROM " + snapshot.from()
                + ")";
    }
}
