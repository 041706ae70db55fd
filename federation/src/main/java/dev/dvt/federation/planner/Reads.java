package dev.dvt.federation.planner;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dvt.federation.connector.Filter;
import dev.dvt.federation.connector.SourceTable;
import dev.dvt.federation.sql.SqlTable;
import dev.dvt.federation.types.Column;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Finds, in an optimized plan, the columns and rows that each input must give. */
final class Reads {
    /** One place where the plan reads a stub, with the conditions that stand directly on it. */
    record Use(Stub stub, List<JsonNode> conditions, double share) {
        /** The read that this operator is, if it is a stub under nothing but filters. */
        static Optional<Use> at(JsonNode operator) {
            if (!PlanTree.is(operator, "FILTER")
                    || !operator.path("projection_map").isEmpty()) {
                return Stub.of(operator).map(stub -> new Use(stub, List.of(), 1));
            }
            JsonNode added = operator.path("expressions");
            return at(PlanTree.child(operator, 0))
                    .map(below -> new Use(
                            below.stub(),
                            Stream.concat(below.conditions().stream(), added.valueStream())
                                    .toList(),
                            below.share() * Estimates.share(added)));
        }
    }

    /** @param local what keeps each condition that the source does not apply exactly from being sent */
    record Sent(Filter filter, List<String> local) {}

    private final List<SourceTable> tables;
    private final boolean rendersSql;
    private final List<Use> uses = new ArrayList<>();
    private final Set<Integer> readInUnknownWays = new HashSet<>();

    /** @param rendersSql whether a source may get conditions beyond a scan's terms */
    Reads(List<SourceTable> tables, JsonNode plan, boolean rendersSql) {
        this.tables = tables;
        this.rendersSql = rendersSql;
        collect(plan);
    }

    private void collect(JsonNode operator) {
        Optional<Use> use = Use.at(operator);
        if (use.isPresent()) {
            uses.add(use.get());
        } else {
            Stub.inputOf(operator).ifPresent(readInUnknownWays::add);
            operator.path("children").forEach(this::collect);
        }
    }

    boolean isRead(int input) {
        return readInUnknownWays.contains(input) || !usesOf(input).isEmpty();
    }

    /** None for an input that is also read in a way that is not understood. */
    List<Use> usesOf(int input) {
        return uses.stream()
                .filter(use -> use.stub().input() == input && !readInUnknownWays.contains(input))
                .toList();
    }

    /** The share of its rows that an input is expected to give. */
    double share(int input) {
        return usesOf(input).isEmpty()
                ? 1
                : Math.min(1, usesOf(input).stream().mapToDouble(Use::share).sum());
    }

    Sent sent(Use use) {
        SourceTable table = tables.get(use.stub().input());
        List<Filter> filters = new ArrayList<>();
        List<String> local = new ArrayList<>();
        for (JsonNode condition : use.conditions()) {
            try {
                filters.add(FilterTranslator.exact(table, use.stub(), condition)
                        .orElseGet(() -> rendered(table, use.stub(), condition)));
            } catch (Declined declined) {
                filters.add(FilterTranslator.superset(table, use.stub(), condition));
                local.add(declined.construct());
            }
        }
        return new Sent(FilterTranslator.all(filters), local);
    }

    private Filter rendered(SourceTable source, Stub stub, JsonNode condition) {
        SqlTable table = source.sql()
                .filter(_ -> rendersSql)
                .orElseThrow(() -> new Declined("more than a column's comparison with a constant"));
        Expressions expressions = new Expressions(
                new Calls(table.engine().dialect()),
                position -> Renderer.column(source, stub.columns().get(position), ""));
        return new Filter.Sql(expressions.of(condition).sql());
    }

    /** A table that is read twice gives the columns of both reads, and the rows of either. */
    Plan.Read of(int input) {
        List<Column> columns = tables.get(input).columns();
        // A query around an ordered one would lose the order.
        boolean ordered = tables.get(input) instanceof SubqueryTable table
                && table.subquery().ordered();
        if (readInUnknownWays.contains(input) || (ordered && isRead(input))) {
            return Plan.Read.whole(columns);
        }
        List<Use> own = usesOf(input);
        if (own.isEmpty()) {
            return new Plan.Read(columns, List.of(), Filter.EVERY_ROW);
        }
        List<String> wanted = own.stream()
                .flatMap(use -> use.stub().columns().stream())
                .filter(position -> position >= 0)
                .distinct()
                .sorted()
                .map(position -> columns.get(position).name())
                .toList();
        List<Sent> sent = own.stream().map(this::sent).toList();
        Filter filter = FilterTranslator.any(sent.stream().map(Sent::filter).toList());
        double share = filter.equals(Filter.EVERY_ROW) ? 1 : share(input);
        return new Plan.Read(
                columns,
                wanted.isEmpty() ? List.of(cheapest(columns)) : wanted,
                filter,
                List.of(),
                tables.get(input)
                        .sql()
                        .filter(table -> table.rows().isPresent())
                        .map(table -> Math.round(table.rows().orElseThrow() * share))
                        .orElse(null),
                sent.stream().flatMap(one -> one.local().stream()).distinct().toList());
    }

    /** Where only the number of rows matters. An integer is small, and is never a value that cannot be read. */
    private static String cheapest(List<Column> columns) {
        return columns.stream()
                .filter(column -> column.type().kind().isInteger())
                .findFirst()
                .orElse(columns.getFirst())
                .name();
    }
}
