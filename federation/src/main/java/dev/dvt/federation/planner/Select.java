package dev.dvt.federation.planner;

import static java.util.stream.Collectors.joining;

import dev.dvt.federation.sql.Dialect;
import dev.dvt.federation.sql.Query;
import dev.dvt.federation.sql.Value;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** One SELECT in the making. Operators add to it for as long as SQL's order of clauses allows, and then nest it. */
final class Select {
    /** The last clause that has been added. */
    enum Stage {
        /** Tables, whose columns are NULL where an outer join finds no row. */
        TABLES,
        COMPUTED,
        WINDOWED,
        LIMITED,
        /** GROUP BY names its keys by position, so nothing can be added. */
        GROUPED
    }

    record Order(Value key, boolean descending, boolean nullsFirst) {
        static String clause(List<Order> orders, Dialect dialect) {
            return orders.stream()
                    .map(order -> dialect.order(order.key().sql(), order.descending(), order.nullsFirst()))
                    .collect(joining(", ", "ORDER BY ", ""));
        }
    }

    /** Empty where the columns are those of an enclosing query. */
    String from;

    List<Value> columns;
    final List<String> where = new ArrayList<>();
    List<Order> orders = List.of();
    String limit = "";
    int groups;
    Stage stage = Stage.TABLES;
    boolean joins;

    /** Whether it refers to an enclosing query, which a subquery in FROM cannot. */
    boolean correlated;

    /** Whether ties decide its rows, so that running it twice may give different ones. */
    boolean arbitrary;

    /** An estimate. */
    double rows;

    Select(String from, List<Value> columns, double rows) {
        this.from = from;
        this.columns = columns;
        this.rows = rows;
    }

    void reach(Stage next) {
        stage = next.compareTo(stage) > 0 ? next : stage;
    }

    /** With its columns named by position. */
    String sql(List<String> items, Dialect dialect) {
        String list = IntStream.range(0, items.size())
                .mapToObj(position -> items.get(position) + " AS " + Query.columnName(position))
                .collect(joining(", "));
        return "SELECT " + (items.isEmpty() ? "1 AS c0" : list) + body()
                + (groups == 0
                        ? ""
                        : IntStream.rangeClosed(1, groups)
                                .mapToObj(String::valueOf)
                                .collect(joining(", ", " GROUP BY ", "")))
                + (orders.isEmpty() ? "" : " " + Order.clause(orders, dialect))
                + (limit.isEmpty() ? "" : " " + limit);
    }

    /** FROM and WHERE. */
    String body() {
        if (from.isEmpty()) {
            throw new Declined("this correlated subquery");
        }
        return " FROM " + from + (where.isEmpty() ? "" : " WHERE " + String.join(" AND ", where));
    }

    /** The same rows, in the same order, as a subquery in the FROM of a new SELECT. */
    Select nested(String alias, Dialect dialect) {
        if (correlated) {
            throw new Declined("this correlated subquery");
        }
        List<String> items = new ArrayList<>(columns.stream().map(Value::sql).toList());
        List<Value> outer = new ArrayList<>();
        for (int position = 0; position < columns.size(); position++) {
            Value column = columns.get(position);
            Value named = column.spelled(alias + "." + Query.columnName(position));
            Value.Lookup lookup = column.lookup();
            outer.add(
                    lookup == null || stage == Stage.GROUPED
                            ? named
                            : named.lookedUpBy(add(items, lookup.sql(), alias), lookup.family()));
        }
        List<Order> kept = orders.stream()
                .map(order -> new Order(
                        order.key().spelled(add(items, order.key().sql(), alias)),
                        order.descending(),
                        order.nullsFirst()))
                .toList();
        if (limit.isEmpty()) {
            orders = List.of();
        }
        Select nested = new Select("(" + sql(items, dialect) + ") " + alias, outer, rows);
        nested.orders = kept;
        nested.arbitrary = arbitrary;
        return nested;
    }

    private static String add(List<String> items, String item, String alias) {
        if (!items.contains(item)) {
            items.add(item);
        }
        return alias + "." + Query.columnName(items.indexOf(item));
    }
}
