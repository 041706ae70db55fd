package dev.dvt.connectors.trino;

import dev.dvt.connectors.sql.FilterRule;
import dev.dvt.federation.connector.Filter;
import java.util.Optional;

/** Which conditions Trino applies just as DuckDB does. */
final class FilterRules {
    private FilterRules() {}

    /** Not char, which pads, nor a clock with more digits than DuckDB's. */
    static boolean ordersAsDuckDb(TrinoType type) {
        return switch (type.name()) {
            case "boolean", "tinyint", "smallint", "integer", "bigint", "decimal", "varchar", "date" -> true;
            case "time", "timestamp", "timestamp" + TrinoType.ZONED ->
                type.numbers().stream().allMatch(digits -> digits <= TrinoType.MICROSECONDS);
            default -> false;
        };
    }

    static FilterRule of(TrinoType type) {
        if (ordersAsDuckDb(type)) {
            return FilterRule.exact(column -> column, value -> Optional.of(Literals.constant(value, type)));
        }
        return switch (type.name()) {
            // Engines below Trino order uuids in ways of their own.
            case "uuid" ->
                FilterRule.exact(
                        column -> "CAST(" + column + " AS varchar)", value -> Optional.of(Literals.text(value)));
            case "real", "double" -> FilterRules::floating;
            default -> FilterRule.NULL_TESTS;
        };
    }

    /**
     * Trino's NaN is neither above nor below anything. Adding zero makes one value of the two zeros, and keeps the
     * condition from files' statistics, which leave NaN out.
     */
    private static Optional<FilterRule.Pushed> floating(String column, Filter.Term term) {
        boolean takesNan =
                term.operator() == Filter.Operator.GREATER || term.operator() == Filter.Operator.GREATER_OR_EQUAL;
        return FilterRule.exact(
                        value -> (takesNan ? "is_nan(" + value + ") OR " : "") + "CAST(" + value + " AS double) + 0E0",
                        value -> Optional.of("DOUBLE '" + (Double.parseDouble(value) + 0.0) + "'"))
                .push(column, term);
    }
}
