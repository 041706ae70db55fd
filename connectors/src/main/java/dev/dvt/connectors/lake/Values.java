package dev.dvt.connectors.lake;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.dvt.federation.connector.Filter;
import dev.dvt.federation.types.DataType;
import dev.dvt.federation.types.Kind;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeParseException;
import java.time.temporal.ChronoField;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** The values by which files are partitioned and skipped, as Java objects. */
public final class Values {
    private static final Set<Kind> KINDS = Set.of(
            Kind.BOOLEAN,
            Kind.TINYINT,
            Kind.SMALLINT,
            Kind.INTEGER,
            Kind.BIGINT,
            Kind.DECIMAL,
            Kind.TEXT,
            Kind.DATE,
            Kind.TIMESTAMP,
            Kind.TIMESTAMPTZ);

    private Values() {}

    static boolean covers(DataType type) {
        return KINDS.contains(type.kind());
    }

    /**
     * Reads DuckDB's text for a value. An instant becomes its wall clock in UTC.
     *
     * @return a Boolean, Integer, Long, BigDecimal, String, LocalDate or LocalDateTime. Empty for other types, and
     *     outside the years 1 to 9999
     */
    public static Optional<Object> parse(DataType type, String text) {
        try {
            return Optional.ofNullable(
                    switch (type.kind()) {
                        case BOOLEAN -> text.equals("true") || text.equals("1");
                        case TINYINT, SMALLINT, INTEGER -> Integer.valueOf(text);
                        case BIGINT -> Long.valueOf(text);
                        case DECIMAL -> new BigDecimal(text).setScale(type.scale(), RoundingMode.UNNECESSARY);
                        case TEXT -> text;
                        case DATE -> LocalDate.parse(text);
                        case TIMESTAMP, TIMESTAMPTZ ->
                            LocalDateTime.parse(text.replace(' ', 'T').replace("+00", ""));
                        default -> null;
                    });
        } catch (DateTimeParseException | NumberFormatException | ArithmeticException outOfRange) {
            return Optional.empty();
        }
    }

    /** The constants of a term, unless one of them cannot be read. */
    public static Optional<List<Object>> parse(DataType type, Filter.Term term) {
        List<Object> values = term.values().stream()
                .flatMap(text -> parse(type, text).stream())
                .toList();
        return covers(type) && values.size() == term.values().size() ? Optional.of(values) : Optional.empty();
    }

    static Filter between(String column, String least, String greatest) {
        return new Filter.All(List.of(
                new Filter.Term(column, Filter.Operator.GREATER_OR_EQUAL, List.of(least)),
                new Filter.Term(column, Filter.Operator.LESS_OR_EQUAL, List.of(greatest))));
    }

    public static long micros(LocalDateTime time) {
        return time.toEpochSecond(ZoneOffset.UTC) * 1_000_000 + time.getLong(ChronoField.MICRO_OF_SECOND);
    }

    /** Orders two values of one type as DuckDB does. */
    @SuppressWarnings("unchecked")
    static int compare(Object first, Object second) {
        return first instanceof String text
                ? Arrays.compareUnsigned(text.getBytes(UTF_8), ((String) second).getBytes(UTF_8))
                : ((Comparable<Object>) first).compareTo(second);
    }
}
