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
import dev.dvt.federation.types.Column;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;

/** A table or view of any catalog. One query reads it, since only one query has one snapshot. */
record TrinoTable(Server server, Address address, List<Session.Field> fields) implements SourceTable {
    @Override
    public List<Column> columns() {
        return fields.stream()
                .map(field -> new Column(field.name(), field.type().read()))
                .toList();
    }

    @Override
    public Fidelity fidelity(Filter.Term term) {
        return filters().fidelity(term);
    }

    @Override
    public Rows read(Scan scan, Step step) {
        if (!scan.chunking().equals(Scan.Chunking.AUTOMATIC)) {
            step.note("reading " + address + " in one stream, since Trino splits the work itself");
        }
        return rows(
                scan.columns(), UnaryOperator.identity(), " WHERE " + filters().condition(scan.filter()), step);
    }

    @Override
    public Optional<Rows> greatest(String column, Step step) {
        return FilterRules.ordersAsDuckDb(field(column).type())
                ? Optional.of(rows(List.of(column), value -> "max(" + value + ")", "", step))
                : Optional.empty();
    }

    private Rows rows(List<String> names, UnaryOperator<String> expression, String where, Step step) {
        List<Session.Field> wanted = names.stream().map(this::field).toList();
        String values = wanted.stream()
                .map(field -> TrinoRows.fetch(expression.apply(TableName.quote(field.name())), field.type()))
                .collect(joining(", "));
        return new TrinoRows(
                server.session("read " + address, step),
                "SELECT " + values + " FROM "
                        + server.tableName(address.relation()).sql() + where,
                wanted);
    }

    private FilterSql filters() {
        return new FilterSql(
                TableName.NAMING, column -> FilterRules.of(field(column).type()));
    }

    private Session.Field field(String name) {
        return fields.stream()
                .filter(field -> field.name().equals(name))
                .findFirst()
                .orElseThrow();
    }
}
