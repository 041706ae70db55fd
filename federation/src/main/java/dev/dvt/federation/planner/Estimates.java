package dev.dvt.federation.planner;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dvt.federation.connector.Step;
import dev.dvt.federation.sql.SqlTable;
import dev.dvt.federation.sql.Value;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;

/** Guesses sizes from the sources' statistics. A wrong guess costs time, and never changes a result. */
final class Estimates {
    /** For a relation that has no statistics, such as a view. */
    private static final double UNKNOWN_ROWS = 100_000;

    private static final double UNKNOWN_GROUPS = 200;
    private static final double LOOKUP_SHARE = 0.1;
    private static final double RANGE_SHARE = 0.33;

    /** Up to this many rows, no choice that rests on a column's statistics is worth asking for them. */
    static final double FEW_ROWS = 1000;

    private static final int MOST_REMEMBERED = 10_000;

    private final Map<String, OptionalLong> known;
    private final Step step;

    /** @param known what earlier models have learnt of columns, which is safe to share between threads */
    Estimates(Map<String, OptionalLong> known, Step step) {
        this.known = known;
        this.step = step;
    }

    static double rows(SqlTable table) {
        return table.rows().isPresent() ? Math.max(1, table.rows().getAsLong()) : UNKNOWN_ROWS;
    }

    OptionalLong distinct(Value.Origin column) {
        SqlTable table = column.table();
        String key = table.from() + " " + table.rows() + " " + column.column();
        OptionalLong count = known.get(key);
        if (count == null) {
            count = table.distinct(column.column(), step);
            if (known.size() >= MOST_REMEMBERED) {
                known.clear();
            }
            known.put(key, count);
        }
        return count;
    }

    private Optional<Double> distinct(Value value) {
        Value.Origin origin = value.origin();
        return origin == null
                ? Optional.empty()
                : distinct(origin).stream()
                        .mapToObj(count -> Math.max(1.0, (double) count))
                        .findFirst();
    }

    double groups(double rows, List<Value> keys) {
        if (keys.isEmpty() || rows <= FEW_ROWS) {
            return keys.isEmpty() ? 1 : rows;
        }
        return Math.min(
                rows,
                keys.stream()
                        .mapToDouble(key ->
                                key.constant() != null ? 1 : distinct(key).orElse(UNKNOWN_GROUPS))
                        .reduce(1, (product, count) -> product * count));
    }

    /** Keys without statistics are taken to be unique on the smaller side. */
    double joined(double left, double right, List<Value> leftKeys, List<Value> rightKeys) {
        if (leftKeys.isEmpty()) {
            return left * right;
        }
        if (left * right <= FEW_ROWS) {
            return Math.max(left, right);
        }
        double matches = left * right;
        for (int index = 0; index < leftKeys.size(); index++) {
            double fallback = Math.min(left, right);
            matches /= Math.max(
                    distinct(leftKeys.get(index)).orElse(fallback),
                    distinct(rightKeys.get(index)).orElse(fallback));
        }
        return Math.max(matches, leftKeys.size() > 1 ? Math.min(left, right) : 1);
    }

    /** The share of rows that meet all the conditions. */
    static double share(JsonNode conditions) {
        return conditions.valueStream().mapToDouble(Estimates::shareOfOne).reduce(1, (all, one) -> all * one);
    }

    private static double shareOfOne(JsonNode condition) {
        JsonNode children = condition.path("children");
        return switch (PlanTree.type(condition)) {
            case "CONJUNCTION_AND" -> share(children);
            case "CONJUNCTION_OR" ->
                Math.min(
                        1,
                        children.valueStream()
                                .mapToDouble(Estimates::shareOfOne)
                                .sum());
            case "OPERATOR_NOT" -> 1 - shareOfOne(children.path(0));
            case "COMPARE_EQUAL", "COMPARE_IN", "OPERATOR_IS_NULL" -> LOOKUP_SHARE;
            case "COMPARE_NOTEQUAL", "COMPARE_NOT_IN", "OPERATOR_IS_NOT_NULL" -> 1 - LOOKUP_SHARE;
            default -> RANGE_SHARE;
        };
    }
}
