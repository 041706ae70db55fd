package dev.dvt.connectors.postgres;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.dvt.connectors.sql.FilterRule;
import dev.dvt.federation.connector.Fidelity;
import java.util.HexFormat;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;

/** How conditions are put to PostgreSQL. Like DuckDB, it orders NaN above all other floats and equal to itself. */
final class FilterRules {
    private static final Pattern DIGITS = Pattern.compile("-?\\d*\\.?\\d+");

    static final FilterRule NUMBER = number(column -> column);
    static final FilterRule INSTANT =
            FilterRule.exact(column -> column, value -> Optional.of(Sql.literal(value + "+00") + "::timestamptz"));

    /** How a column's own {@code =}, the one that its indexes serve, compares with equality of bytes. */
    enum Equality {
        SAME,
        /** Finds more, by ignoring case or padding. */
        LOOSER,
        /** Fails on text that is not a value of the type. */
        UNUSABLE
    }

    private FilterRules() {}

    static FilterRule number(UnaryOperator<String> operand) {
        return FilterRule.exact(operand, value -> Optional.of(value).filter(DIGITS.asMatchPredicate()));
    }

    static FilterRule cast(String type) {
        return FilterRule.exact(column -> column, value -> Optional.of(Sql.literal(value) + "::" + type));
    }

    /**
     * Compares by UTF-8 bytes.
     *
     * @param asText the expression by which the column is read
     * @param utf8 whether the server stores UTF-8. If not, its byte order differs and it rejects some literals
     */
    static FilterRule text(UnaryOperator<String> asText, Equality equality, boolean utf8) {
        Function<String, Optional<String>> literal = value -> Optional.of(Sql.literal(value));
        FilterRule own = FilterRule.exact(column -> column, literal);
        FilterRule bytewise = utf8
                ? FilterRule.exact(column -> "(" + asText.apply(column) + ") COLLATE \"C\"", literal)
                : FilterRule.exact(
                        column -> "convert_to(" + asText.apply(column) + ", 'UTF8')",
                        value -> Optional.of(
                                "decode('" + HexFormat.of().formatHex(value.getBytes(UTF_8)) + "', 'hex')"));
        return (column, term) -> {
            if (term.operator().isNullTest()) {
                return own.push(equality == Equality.UNUSABLE ? "(" + asText.apply(column) + ")" : column, term);
            }
            boolean storable = utf8 || term.values().stream().allMatch(US_ASCII.newEncoder()::canEncode);
            if (!term.operator().isLookup() || equality == Equality.UNUSABLE || !storable) {
                return bytewise.push(column, term);
            }
            String indexed = own.push(column, term).orElseThrow().sql();
            String exact = equality == Equality.SAME
                    ? indexed
                    : indexed + " AND "
                            + bytewise.push(column, term).orElseThrow().sql();
            return Optional.of(new FilterRule.Pushed(exact, Fidelity.EXACT));
        };
    }
}
