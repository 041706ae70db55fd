package dev.dvt.connectors.mysql;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.dvt.connectors.sql.FilterRule;
import dev.dvt.federation.connector.Fidelity;
import dev.dvt.federation.connector.Filter;
import java.math.BigDecimal;
import java.util.HexFormat;
import java.util.Optional;
import java.util.regex.Pattern;

/** The conditions that the server evaluates just as DuckDB does. */
final class FilterRules {
    static final FilterRule NUMBER = FilterRule.exact(column -> column, FilterRules::digits);

    /** For BIT, and for YEAR, which would read a constant such as 70 as 1970. */
    static final FilterRule AS_UNSIGNED = FilterRule.exact(FilterRules::unsigned, FilterRules::digits);

    static final FilterRule FLOATING = FilterRule.exact(column -> column, value -> Optional.of(exponential(value)));

    private static final int MAX_DIGITS = 65;
    private static final int MICROSECOND_DIGITS = 6;

    /** Character sets in which no two characters share a code point, so that a literal converts to the stored bytes. */
    private static final Pattern ONE_TO_ONE = Pattern.compile("utf.*|ucs2|latin\\d|ascii|cp125\\d");

    private FilterRules() {}

    /** Only a literal with an exponent is a double. */
    static String exponential(String value) {
        String text = Double.toString(Double.parseDouble(value));
        return text.contains("E") ? text : text + "E0";
    }

    static String unsigned(String column) {
        return "CAST(" + column + " AS UNSIGNED)";
    }

    static String utf8Bytes(String column) {
        return "CAST(CONVERT(" + column + " USING utf8mb4) AS BINARY)";
    }

    /** A view's quotient has more digits inside the server than it shows. */
    static FilterRule rounded(int scale) {
        return FilterRule.exact(column -> "ROUND(" + column + ", " + scale + ")", FilterRules::digits);
    }

    private static Optional<String> digits(String value) {
        return switch (value) {
            case "true" -> Optional.of("1");
            case "false" -> Optional.of("0");
            default ->
                Optional.of(new BigDecimal(value))
                        .map(BigDecimal::toPlainString)
                        .filter(plain -> plain.length() <= MAX_DIGITS);
        };
    }

    static FilterRule temporal(Declaration type) {
        String keyword = type.base().equals("datetime") ? "timestamp" : type.base();
        FilterRule comparison = FilterRule.exact(
                column -> column,
                value -> isStorable(value, type) ? Optional.of(keyword + " '" + value + "'") : Optional.empty());
        // On a NOT NULL column, IS NULL also finds the zero date.
        return (column, term) -> term.operator() == Filter.Operator.IS_NULL
                ? Optional.of(new FilterRule.Pushed(column + " <=> NULL", Fidelity.EXACT))
                : comparison.push(column, term);
    }

    /** An index lookup first stores the constant in the column's type, which must not round or clip it. */
    private static boolean isStorable(String value, Declaration type) {
        if (type.base().equals("timestamp")
                && (value.compareTo("1970-01-01 00:00:01") < 0 || value.compareTo("2038-01-19") >= 0)) {
            return false;
        }
        return type.base().equals("date") || value.endsWith("0".repeat(MICROSECOND_DIGITS - type.size()));
    }

    /**
     * Compares UTF-8 bytes, whatever the collation says of case, accents and padding. A lookup also states the
     * collation's own looser equality, for the sake of an index. Hexadecimal literals have no escapes to get wrong.
     */
    static FilterRule text(Catalog.Field field) {
        FilterRule bytes = FilterRule.exact(FilterRules::utf8Bytes, value -> Optional.of(hex(value)));
        FilterRule indexed = FilterRule.exact(column -> column, value -> collated(field, value));
        return (column, term) -> bytes.push(column, term)
                .map(exact -> indexed.push(column, term)
                        .filter(_ -> term.operator().isLookup())
                        .map(loose -> new FilterRule.Pushed(loose.sql() + " AND " + exact.sql(), Fidelity.EXACT))
                        .orElse(exact));
    }

    private static Optional<String> collated(Catalog.Field field, String value) {
        String literal = "_utf8mb4 " + hex(value);
        return switch (field.type().base()) {
            // An index on these may take digits for a label's position.
            case "enum", "set" -> Optional.empty();
            case "uuid", "inet4", "inet6" -> Optional.of(literal);
            // Left to itself, the server rejects a literal that the column's character set lacks.
            default ->
                ONE_TO_ONE.matcher(field.characterSet()).matches()
                        ? Optional.of(field.collated(literal))
                        : Optional.empty();
        };
    }

    static String hex(String value) {
        return "x'" + HexFormat.of().formatHex(value.getBytes(UTF_8)) + "'";
    }
}
