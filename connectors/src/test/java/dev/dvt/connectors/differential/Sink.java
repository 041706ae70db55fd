package dev.dvt.connectors.differential;

import static java.util.stream.Collectors.joining;

import dev.dvt.federation.connector.Answer;
import dev.dvt.federation.connector.Connector;
import dev.dvt.federation.connector.Landed;
import dev.dvt.federation.connector.Landing;
import dev.dvt.federation.connector.Load;
import dev.dvt.federation.connector.Publication;
import dev.dvt.federation.connector.Rows;
import dev.dvt.federation.connector.SourceTable;
import dev.dvt.federation.connector.Step;
import dev.dvt.federation.connector.Target;
import dev.dvt.federation.duck.Duck;
import dev.dvt.federation.duck.DuckSession;
import dev.dvt.federation.names.Address;
import dev.dvt.federation.names.Naming;
import dev.dvt.federation.names.Relation;
import dev.dvt.federation.types.Column;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;

/** An output that lands any column as it is, in one table of the process's DuckDB, at next to no cost. */
final class Sink implements Connector, Target {
    static final String NAME = "sink";
    static final String TABLE = "landed";

    private final Duck duck;
    private Landed landed;

    Sink(Duck duck) {
        this.duck = duck;
    }

    @Override
    public List<Landing> landings(Address address, List<Column> columns) {
        return columns.stream()
                .map(column -> new Landing(column.name(), column.type().sql(), column.type(), true))
                .toList();
    }

    @Override
    public Staged stage(Load load, Rows rows, Step step) {
        List<Landing> landings = load.landings();
        String values = IntStream.range(0, landings.size())
                .mapToObj(index ->
                        "CAST(#" + (index + 1) + " AS " + landings.get(index).declaration() + ") AS "
                                + Naming.DUCKDB.quote(landings.get(index).name()))
                .collect(joining(", "));
        long count;
        try (DuckSession session = duck.session(step)) {
            count = session.consume(
                    "land",
                    rows,
                    query -> "CREATE OR REPLACE TABLE " + TABLE + " AS SELECT " + values + " FROM (" + query + ")");
        }
        landed = new Landed(
                landings.stream()
                        .map(landing -> new Landed.Declared(landing.name(), landing.declaration()))
                        .toList(),
                count,
                load.publication(count));
        return new Staged() {
            @Override
            public Publication publish() {
                return landed.publication();
            }

            @Override
            public void close() {}
        };
    }

    @Override
    public Optional<Landed> inspect(Address address, Step step) {
        return Optional.ofNullable(landed);
    }

    @Override
    public Optional<Publication> lastPublication(Address address, Step step) {
        return Optional.empty();
    }

    @Override
    public Set<Ability> abilities() {
        return Set.of();
    }

    @Override
    public Target target() {
        return this;
    }

    @Override
    public Column declare(String name, String declaration, Step step) {
        throw new UnsupportedOperationException();
    }

    @Override
    public boolean drop(Address address, Step step) {
        throw new UnsupportedOperationException();
    }

    @Override
    public String check(Step step) {
        throw new UnsupportedOperationException();
    }

    @Override
    public SourceTable table(Address address, Step step) {
        throw new UnsupportedOperationException();
    }

    @Override
    public List<Relation> tables(String schema, Step step) {
        throw new UnsupportedOperationException();
    }

    @Override
    public Answer execute(String sql, int maxRows, Step step) {
        throw new UnsupportedOperationException();
    }

    @Override
    public void close() {}
}
