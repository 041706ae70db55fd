package dev.dvt.federation.pipeline;

import static java.util.stream.Collectors.joining;

import dev.dvt.federation.connector.Answer;
import dev.dvt.federation.connector.Connections;
import dev.dvt.federation.connector.Connector;
import dev.dvt.federation.connector.Fidelity;
import dev.dvt.federation.connector.Filter;
import dev.dvt.federation.connector.Landed;
import dev.dvt.federation.connector.Landing;
import dev.dvt.federation.connector.Load;
import dev.dvt.federation.connector.Publication;
import dev.dvt.federation.connector.Rows;
import dev.dvt.federation.connector.Scan;
import dev.dvt.federation.connector.SourceTable;
import dev.dvt.federation.connector.Step;
import dev.dvt.federation.connector.Target;
import dev.dvt.federation.duck.Duck;
import dev.dvt.federation.duck.DuckRows;
import dev.dvt.federation.duck.DuckSession;
import dev.dvt.federation.names.Address;
import dev.dvt.federation.names.Naming;
import dev.dvt.federation.names.Relation;
import dev.dvt.federation.types.Column;
import dev.dvt.federation.types.DataType;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** A source and target over the tables of one DuckDB schema, which records what it is asked to read. */
final class TestingConnector implements Connector, Connections, Target {
    final Map<String, Scan> scans = new ConcurrentHashMap<>();
    final Map<String, Publication> publications = new ConcurrentHashMap<>();
    final Map<String, List<Landing>> landed = new ConcurrentHashMap<>();
    final AtomicInteger reads = new AtomicInteger();

    /** Types that stand in for those of the tables, by column name. */
    final Map<String, DataType> declared = new HashMap<>();

    Function<Filter.Term, Fidelity> fidelity = _ -> Fidelity.EXACT;
    Optional<Integer> readLimit = Optional.empty();
    Runnable whileStaging = () -> {};
    Runnable beforePublishing = () -> {};
    Runnable afterPublishing = () -> {};

    private final Duck duck;

    TestingConnector(Duck duck) {
        this.duck = duck;
    }

    @Override
    public SourceTable table(Address address, Step lookup) {
        String name = address.relation().name();
        List<Column> columns;
        try (DuckSession session = duck.session(lookup)) {
            columns = session.describe("describe", "FROM " + name).stream()
                    .map(column -> new Column(
                            column.name(),
                            declared.getOrDefault(column.name(), column.type()),
                            new Column.Origin("testing", "own " + column.name())))
                    .toList();
        }
        Map<String, Column> byName = columns.stream().collect(Collectors.toMap(Column::name, column -> column));
        return new SourceTable() {
            @Override
            public List<Column> columns() {
                return columns;
            }

            @Override
            public Fidelity fidelity(Filter.Term term) {
                return fidelity.apply(term);
            }

            @Override
            public Rows read(Scan scan, Step step) {
                scans.put(name, scan);
                reads.incrementAndGet();
                String query = scan.columns().stream()
                        .map(Naming.DUCKDB::quote)
                        .collect(joining(
                                ", ", "SELECT ", " FROM " + name + " WHERE " + TestingConnector.sql(scan.filter())));
                return new DuckRows(
                        duck,
                        "read",
                        query,
                        scan.columns().stream().map(byName::get).toList(),
                        step,
                        () -> {});
            }
        };
    }

    static String sql(Filter filter) {
        return switch (filter) {
            case Filter.All all ->
                all.parts().isEmpty()
                        ? "true"
                        : all.parts().stream()
                                .map(TestingConnector::sql)
                                .sorted()
                                .collect(joining(" AND ", "(", ")"));
            case Filter.Sql sql -> sql.condition();
            case Filter.Any any ->
                any.parts().stream().map(TestingConnector::sql).sorted().collect(joining(" OR ", "(", ")"));
            case Filter.Term term ->
                term.column() + " " + term.operator().sql()
                        + (term.values().isEmpty()
                                ? ""
                                : term.values().stream().map(Duck::literal).collect(joining(", ", " (", ")")));
        };
    }

    @Override
    public List<Landing> landings(Address address, List<Column> columns) {
        return columns.stream()
                .map(column -> new Landing(
                        column.name(),
                        column.declarationIn("testing").orElse(column.type().sql()),
                        column.type(),
                        true))
                .toList();
    }

    @Override
    public Staged stage(Load load, Rows rows, Step step) {
        whileStaging.run();
        String name = load.address().relation().name();
        String staging = Naming.newStagingName(load.address().relation());
        String select = IntStream.range(0, load.landings().size())
                .mapToObj(index -> "c" + index + "::"
                        + load.landings().get(index).delivered().sql() + " AS "
                        + Naming.DUCKDB.quote(load.landings().get(index).name()))
                .collect(joining(", "));
        DuckSession session = duck.session(step);
        session.consume(
                "stage",
                rows,
                query -> "CREATE TEMP TABLE " + staging + " AS SELECT " + select + " FROM (" + query + ")");
        return new Staged() {
            @Override
            public Publication publish() {
                beforePublishing.run();
                if (load.isDue(lastPublication(load.address(), step))) {
                    session.execute("publish", "CREATE OR REPLACE TABLE " + name + " AS FROM " + staging);
                    landed.put(name, load.landings());
                    publications.put(name, load.publication(count(name)));
                    afterPublishing.run();
                }
                return publications.get(name);
            }

            @Override
            public void close() {
                session.close();
            }
        };
    }

    private long count(String table) {
        try (DuckSession session = duck.session(new Step())) {
            return session.query("count", "SELECT count(*) FROM " + table, row -> row.getLong(1))
                    .getFirst();
        }
    }

    @Override
    public Optional<Publication> lastPublication(Address address, Step step) {
        return Optional.ofNullable(publications.get(address.relation().name()));
    }

    @Override
    public Optional<Landed> inspect(Address address, Step step) {
        String name = address.relation().name();
        List<Landed.Declared> columns = landed.get(name).stream()
                .map(landing -> new Landed.Declared(landing.name(), landing.declaration()))
                .toList();
        return Optional.of(new Landed(columns, count(name), publications.get(name)));
    }

    @Override
    public Connector connector(String name) {
        return this;
    }

    @Override
    public Optional<Integer> readLimit(String name) {
        return readLimit;
    }

    @Override
    public boolean shareFile(String first, String second) {
        return false;
    }

    @Override
    public String check(Step step) {
        return "DuckDB";
    }

    @Override
    public Target target() {
        return this;
    }

    @Override
    public void close() {}

    @Override
    public Set<Ability> abilities() {
        return Set.of();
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
    public List<Relation> tables(String schema, Step step) {
        throw new UnsupportedOperationException();
    }

    @Override
    public Answer execute(String sql, int maxRows, Step step) {
        throw new UnsupportedOperationException();
    }
}
