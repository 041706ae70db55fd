package dev.dvt.connectors.files;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.dvt.federation.connector.Filter;
import dev.dvt.federation.names.Naming;
import dev.dvt.federation.types.Column;
import dev.dvt.federation.types.DataType;
import dev.dvt.federation.types.Kind;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Tells whether a partition or a row group may hold a row that passes a filter. In doubt, it may. */
public final class Zones {
    /** A number, a date in days or a timestamp in seconds since 1970; or else text, with one character for each byte. */
    public record Value(BigDecimal number, String bytes) implements Comparable<Value> {
        public static Value of(BigDecimal number) {
            return new Value(number, "");
        }

        public static Value ofUtf8(byte[] text) {
            return new Value(BigDecimal.ZERO, new String(text, ISO_8859_1));
        }

        /** From the text of a filter's constant or a partition. Empty for the kinds that are not compared here. */
        public static Optional<Value> parse(String text, DataType type) {
            try {
                return Optional.ofNullable(
                        switch (type.kind()) {
                            case TEXT, BOOLEAN -> ofUtf8(text.getBytes(UTF_8));
                            case DATE ->
                                of(BigDecimal.valueOf(LocalDate.parse(text).toEpochDay()));
                            case TIMESTAMP, TIMESTAMPTZ -> {
                                Instant moment = LocalDateTime.parse(
                                                text.replace(' ', 'T').replace("+00", ""))
                                        .toInstant(ZoneOffset.UTC);
                                yield of(BigDecimal.valueOf(moment.getEpochSecond())
                                        .add(BigDecimal.valueOf(moment.getNano(), 9)));
                            }
                            default ->
                                type.kind().isInteger() || type.kind() == Kind.DECIMAL
                                        ? of(new BigDecimal(text))
                                        : null;
                        });
            } catch (DateTimeException | NumberFormatException otherSpelling) {
                return Optional.empty();
            }
        }

        @Override
        public int compareTo(Value other) {
            int byNumber = number.compareTo(other.number);
            return byNumber != 0 ? byNumber : bytes.compareTo(other.bytes);
        }
    }

    /** No value lies outside them. Both are null if there is none but NULL. */
    public record Bounds(@Nullable Value least, @Nullable Value greatest, boolean mayHoldNull) {}

    private interface Test extends Predicate<Function<Column, Optional<Bounds>>> {}

    private final Test test;

    /** Takes the columns that the filter names. */
    public Zones(Filter filter, List<Column> columns) {
        test = compile(filter, columns);
    }

    public boolean mayMatch(Function<Column, Optional<Bounds>> zone) {
        return test.test(zone);
    }

    /** Takes the text of each partition column by its {@link Naming#key}; empty for NULL. */
    public boolean mayHold(Map<String, Optional<String>> partition) {
        return mayMatch(column -> Optional.ofNullable(partition.get(Naming.key(column.name())))
                .flatMap(text -> text.isEmpty()
                        ? Optional.of(new Bounds(null, null, true))
                        : Value.parse(text.get(), column.type()).map(value -> new Bounds(value, value, false))));
    }

    private static Test compile(Filter filter, List<Column> columns) {
        return switch (filter) {
            case Filter.All all -> {
                List<Test> parts =
                        all.parts().stream().map(part -> compile(part, columns)).toList();
                yield zone -> parts.stream().allMatch(part -> part.test(zone));
            }
            case Filter.Any any -> {
                List<Test> parts =
                        any.parts().stream().map(part -> compile(part, columns)).toList();
                yield zone -> parts.stream().anyMatch(part -> part.test(zone));
            }
            case Filter.Sql _ -> _ -> true;
            case Filter.Term term ->
                columns.stream()
                        .filter(column -> column.name().equals(term.column()))
                        .findFirst()
                        .map(column -> compile(term, column))
                        .orElse(_ -> true);
        };
    }

    private static Test compile(Filter.Term term, Column column) {
        NavigableSet<Value> values = new TreeSet<>();
        for (String text : term.values()) {
            Optional<Value> value = Value.parse(text, column.type());
            if (value.isEmpty()) {
                return _ -> true;
            }
            values.add(value.get());
        }
        return zone -> zone.apply(column)
                .map(bounds -> mayMatch(term.operator(), values, bounds))
                .orElse(true);
    }

    private static boolean mayMatch(Filter.Operator operator, NavigableSet<Value> values, Bounds bounds) {
        Value least = bounds.least();
        Value greatest = bounds.greatest();
        if (least == null || greatest == null) {
            return operator == Filter.Operator.IS_NULL;
        }
        return least.compareTo(greatest) > 0
                || switch (operator) {
                    case IS_NULL -> bounds.mayHoldNull();
                    case IS_NOT_NULL -> true;
                    case EQUAL, IN ->
                        !values.subSet(least, true, greatest, true).isEmpty();
                    case NOT_EQUAL, NOT_IN -> least.compareTo(greatest) != 0 || !values.contains(least);
                    case LESS -> least.compareTo(values.first()) < 0;
                    case LESS_OR_EQUAL -> least.compareTo(values.first()) <= 0;
                    case GREATER -> greatest.compareTo(values.first()) > 0;
                    case GREATER_OR_EQUAL -> greatest.compareTo(values.first()) >= 0;
                };
    }
}
