package dev.dvt.connectors.files;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import dev.dvt.connectors.sql.FilterRule;
import dev.dvt.connectors.sql.FilterSql;
import dev.dvt.federation.connector.Fidelity;
import dev.dvt.federation.connector.Filter;
import dev.dvt.federation.connector.Rows;
import dev.dvt.federation.connector.Scan;
import dev.dvt.federation.connector.SourceTable;
import dev.dvt.federation.connector.Step;
import dev.dvt.federation.duck.Duck;
import dev.dvt.federation.duck.DuckRows;
import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.error.ErrorCode;
import dev.dvt.federation.names.Address;
import dev.dvt.federation.names.Naming;
import dev.dvt.federation.types.Batches;
import dev.dvt.federation.types.Column;
import dev.dvt.federation.types.DataType;
import dev.dvt.federation.types.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A table that the process's DuckDB reads by itself, so that every filter means just what it means in the model. */
public final class DuckTable implements SourceTable {
    /**
     * The table as it stands at one moment.
     *
     * @param from the table expression that the columns' values refer to
     * @param release lets go of whatever the expression needs
     */
    public record Snapshot(List<DuckColumn> columns, String from, Runnable release) {
        public String query() {
            return IntStream.range(0, columns.size())
                    .mapToObj(index -> columns.get(index).value() + " AS " + Batches.fieldName(index))
                    .collect(joining(", ", "SELECT ", " FROM " + from));
        }
    }

    /**
     * What a read will ask of a snapshot, which may leave out all else.
     *
     * @param table the columns as they were planned
     * @param columns the names of those that are read or filtered; none if no row is
     */
    public record Wanted(List<Column> table, Set<String> columns, Filter filter) {
        public static final Wanted NOTHING = new Wanted(List.of(), Set.of(), Filter.EVERY_ROW);
    }

    private final Duck duck;
    private final Address address;
    private final BiFunction<Wanted, Step, Snapshot> opener;
    private final List<DuckColumn> columns;

    /** Opens the table now, to learn its columns, and again for each read. */
    public DuckTable(Duck duck, Address address, Function<Step, Snapshot> opener, Step step) {
        this(duck, address, describe(opener.apply(step)), (_, reading) -> opener.apply(reading));
    }

    /** Opens the table, whose columns are known, for each read. */
    public DuckTable(Duck duck, Address address, List<DuckColumn> columns, BiFunction<Wanted, Step, Snapshot> opener) {
        this.duck = duck;
        this.address = address;
        this.columns = columns;
        this.opener = opener;
    }

    private static List<DuckColumn> describe(Snapshot snapshot) {
        snapshot.release().run();
        return snapshot.columns();
    }

    private Snapshot open(List<String> read, Filter filter, Step step) {
        return opener.apply(
                new Wanted(
                        columns(), Stream.concat(read.stream(), names(filter)).collect(toSet()), filter),
                step);
    }

    private static Stream<String> names(Filter filter) {
        return switch (filter) {
            case Filter.All all -> all.parts().stream().flatMap(DuckTable::names);
            case Filter.Any any -> any.parts().stream().flatMap(DuckTable::names);
            case Filter.Sql _ -> throw new IllegalArgumentException("Only a table of an SQL engine is sent SQL");
            case Filter.Term term -> Stream.of(term.column());
        };
    }

    @Override
    public List<Column> columns() {
        return columns.stream().map(DuckColumn::column).toList();
    }

    @Override
    public Fidelity fidelity(Filter.Term term) {
        DuckColumn column = columns.get(position(columns, term.column()));
        return column.refusal() != null
                ? Fidelity.NONE
                : new FilterSql(Naming.DUCKDB, _ -> rule(column.column().type())).fidelity(term);
    }

    @Override
    public Rows read(Scan scan, Step step) {
        Snapshot snapshot = open(scan.columns(), scan.filter(), step);
        try {
            List<Column> wanted = new ArrayList<>();
            List<String> values = new ArrayList<>();
            for (String name : scan.columns()) {
                int position = unchangedPosition(snapshot, name);
                wanted.add(snapshot.columns().get(position).column());
                values.add(Batches.fieldName(position));
            }
            FilterSql filters = new FilterSql(Naming.DUCKDB, name -> {
                int position = unchangedPosition(snapshot, name);
                FilterRule rule = rule(snapshot.columns().get(position).column().type());
                return (_, term) -> rule.push(Batches.fieldName(position), term);
            });
            String query = "SELECT " + String.join(", ", values) + " FROM (" + snapshot.query() + ") WHERE "
                    + filters.condition(scan.filter());
            return new DuckRows(duck, "read " + address, query, wanted, step, snapshot.release());
        } catch (RuntimeException failure) {
            snapshot.release().run();
            throw failure;
        }
    }

    @Override
    public Optional<Rows> greatest(String column, Step step) {
        Snapshot snapshot = open(List.of(column), Filter.EVERY_ROW, step);
        try {
            int position = unchangedPosition(snapshot, column);
            Column wanted = snapshot.columns().get(position).column();
            // DuckDB holds a wide decimal as text, which has another order.
            if (wanted.type().contains(Kind.WIDE_DECIMAL)) {
                snapshot.release().run();
                return Optional.empty();
            }
            String query = "SELECT max(" + Batches.fieldName(position) + ") FROM (" + snapshot.query() + ")";
            return Optional.of(new DuckRows(duck, "read " + address, query, List.of(wanted), step, snapshot.release()));
        } catch (RuntimeException failure) {
            snapshot.release().run();
            throw failure;
        }
    }

    /** The filter over columns that have their own names. */
    public String condition(Filter filter, String prefix) {
        return new FilterSql(
                        Naming.DUCKDB,
                        name -> rule(
                                columns.get(position(columns, name)).column().type()))
                .condition(filter, prefix);
    }

    /** The table as it stands now, with only these columns, unless one of them has changed. */
    public Snapshot open(List<String> names, Step step) {
        Snapshot snapshot = open(names, Filter.EVERY_ROW, step);
        try {
            return new Snapshot(
                    names.stream()
                            .map(name -> snapshot.columns().get(unchangedPosition(snapshot, name)))
                            .toList(),
                    snapshot.from(),
                    snapshot.release());
        } catch (RuntimeException failure) {
            snapshot.release().run();
            throw failure;
        }
    }

    private int unchangedPosition(Snapshot snapshot, String name) {
        int position = position(snapshot.columns(), name);
        DuckColumn now = snapshot.columns().get(position);
        if (now.refusal() != null) {
            throw now.refusal();
        }
        if (!now.column().equals(columns.get(position(columns, name)).column())) {
            throw changed(name);
        }
        return position;
    }

    private int position(List<DuckColumn> among, String name) {
        return IntStream.range(0, among.size())
                .filter(index -> among.get(index).column().name().equals(name))
                .findFirst()
                .orElseThrow(() -> changed(name));
    }

    private DvtException changed(String column) {
        return new DvtException(
                ErrorCode.SOURCE_CHANGED,
                "Cannot read " + address + ", a column changed while the model ran: " + column,
                "run the model again");
    }

    private static FilterRule rule(DataType type) {
        return switch (type.kind()) {
            case WIDE_DECIMAL, BLOB, JSON, TIMETZ, INTERVAL, LIST, STRUCT, MAP -> FilterRule.NULL_TESTS;
            default ->
                FilterRule.exact(
                        column -> column, value -> Optional.of(DuckColumn.cast(Duck.literal(value), type.sql())));
        };
    }
}
