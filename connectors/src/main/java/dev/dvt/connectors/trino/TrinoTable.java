package dev.dvt.connectors.trino;

import static java.util.stream.Collectors.joining;

import dev.dvt.connectors.sql.FilterSql;
import dev.dvt.federation.connector.Fidelity;
import dev.dvt.federation.connector.Filter;
import dev.dvt.federation.connector.Rows;
import dev.dvt.federation.connector.Scan;
import dev.dvt.federation.connector.SourceTable;
import dev.dvt.federation.connector.Step;
import dev.dvt.federation.names.Address;
import dev.dvt.federation.sql.SqlEngine;
import dev.dvt.federation.sql.SqlTable;
import dev.dvt.federation.sql.Value;
import dev.dvt.federation.types.Column;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.UnaryOperator;

/** A table or view of any catalog. One query reads it, since only one query has one snapshot. */
final class TrinoTable implements SourceTable, SqlTable {
    /** Trino plans a longer list slowly, and takes a million characters in all. */
    private static final int MOST_VALUES = 10_000;

    private static final int MOST_CHARACTERS = 200_000;

    private final Server server;
    private final Address address;
    private final TableName name;
    private final List<Session.Field> fields;
    private final FilterSql filters;

    TrinoTable(Server server, Address address, Step step) {
        this.server = server;
        this.address = address;
        name = server.tableName(address.relation());
        fields = describe(step);
        filters = new FilterSql(
                TableName.NAMING, column -> FilterRules.of(field(column).type()));
    }

    private List<Session.Field> describe(Step step) {
        return server.session("read " + address, step).describe("SELECT * FROM " + name.sql());
    }

    /** A rendered query casts its result, which would hide that a column has another type now. */
    void requireUnchanged(Step step) {
        if (!describe(step).containsAll(fields)) {
            throw Errors.sourceChanged("read " + address);
        }
    }

    @Override
    public List<Column> columns() {
        return fields.stream().map(Session.Field::column).toList();
    }

    @Override
    public Fidelity fidelity(Filter.Term term) {
        boolean fits = term.values().size() <= MOST_VALUES
                && term.values().stream().mapToLong(String::length).sum() <= MOST_CHARACTERS;
        return fits ? filters.fidelity(term) : Fidelity.NONE;
    }

    @Override
    public Rows read(Scan scan, Step step) {
        if (!scan.chunking().equals(Scan.Chunking.AUTOMATIC)) {
            step.note("reading " + address + " in one stream, since Trino splits the work itself");
        }
        return select(scan.columns(), UnaryOperator.identity(), scan.filter(), step);
    }

    @Override
    public Optional<Rows> greatest(String column, Step step) {
        return FilterRules.ordersAsDuckDb(field(column).type())
                ? Optional.of(select(List.of(column), value -> "max(" + value + ")", Filter.EVERY_ROW, step))
                : Optional.empty();
    }

    private Rows select(List<String> names, UnaryOperator<String> expression, Filter filter, Step step) {
        List<Session.Field> wanted = names.stream().map(this::field).toList();
        String values = wanted.stream()
                .map(field -> TrinoRows.fetch(expression.apply(TableName.quote(field.name())), field.type()))
                .collect(joining(", "));
        return TrinoRows.fetched(
                server.session("read " + address, step),
                "SELECT " + values + " FROM " + name.sql() + " WHERE " + filters.condition(filter),
                wanted);
    }

    @Override
    public Optional<SqlTable> sql() {
        return Optional.of(this);
    }

    @Override
    public SqlEngine engine() {
        return new TrinoQueries(server, new TrinoDialect(TrinoRules.PUSHED));
    }

    @Override
    public String from() {
        return name.sql();
    }

    @Override
    public Optional<Value> column(String column, String prefix) {
        TrinoType type = field(column).type();
        String quoted = prefix + TableName.quote(column);
        if (type.name().equals("char")) {
            return Optional.of(new Value("rtrim(CAST(" + quoted + " AS varchar), ' ')", type.read()));
        }
        return Optional.of(new Value(quoted, type.read())).filter(_ -> isAsRead(type));
    }

    /** Whether a cast to the type that a model sees changes no value that reading takes, and hides none that it refuses. */
    private static boolean isAsRead(TrinoType type) {
        return FilterRules.ordersAsDuckDb(type)
                || (Set.of("real", "double", "uuid", "varbinary", "array", "map", "row")
                                .contains(type.name())
                        && type.members().stream().allMatch(member -> isAsRead(member.type())));
    }

    @Override
    public String condition(Filter filter, String prefix) {
        return filters.condition(filter, prefix);
    }

    @Override
    public OptionalLong rows() {
        return statistics(new Step()).rows();
    }

    @Override
    public OptionalLong distinct(String column, Step step) {
        Long count = statistics(step).distinct().get(column);
        return count == null ? OptionalLong.empty() : OptionalLong.of(count);
    }

    private Statistics statistics(Step step) {
        return server.statistics(name, server.session("inspect " + address, step));
    }

    private Session.Field field(String column) {
        return fields.stream()
                .filter(field -> field.name().equals(column))
                .findFirst()
                .orElseThrow();
    }
}
