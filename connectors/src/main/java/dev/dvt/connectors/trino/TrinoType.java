package dev.dvt.connectors.trino;

import static java.util.stream.Collectors.joining;

import dev.dvt.federation.types.DataType;
import dev.dvt.federation.types.Kind;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A type in Trino's words.
 *
 * @param name in lower case and without its numbers, such as {@code timestamp with time zone}
 * @param members an array's element, a map's key and value, or a row's fields, whose names may be empty
 */
record TrinoType(String name, List<Integer> numbers, List<Member> members) {
    record Member(String name, TrinoType type) {}

    static final TrinoType VARCHAR = of("varchar");
    static final String ZONED = " with time zone";
    static final int MICROSECONDS = 6;

    static TrinoType of(String name, Integer... numbers) {
        return new TrinoType(name, List.of(numbers), List.of());
    }

    /** A type that DVT cannot make out is read as its text, if it has one. */
    static TrinoType ofColumn(String text) {
        return TypeReader.read(text).orElseGet(() -> of(text));
    }

    /** DuckDB's type for this one; empty if it has none. */
    Optional<DataType> known() {
        int size = numbers.isEmpty() ? DataType.UNDECLARED : numbers.getFirst();
        int digits = size >= MICROSECONDS ? DataType.UNDECLARED : size;
        return Optional.ofNullable(
                switch (name) {
                    case "boolean", "tinyint", "smallint", "integer", "bigint", "double", "date", "uuid", "json" ->
                        DataType.of(Kind.valueOf(name.toUpperCase(Locale.ROOT)));
                    case "unknown" -> DataType.of(Kind.INTEGER);
                    case "real" -> DataType.of(Kind.FLOAT);
                    case "decimal" ->
                        DataType.decimal(
                                numbers.isEmpty() ? DataType.MAX_DECIMAL_DIGITS : size,
                                numbers.size() < 2 ? 0 : numbers.getLast());
                    case "varchar", "char" ->
                        DataType.sized(Kind.TEXT, size == Integer.MAX_VALUE ? DataType.UNDECLARED : size);
                    case "varbinary" -> DataType.of(Kind.BLOB);
                    case "time" -> DataType.sized(Kind.TIME, digits);
                    case "time" + ZONED -> DataType.of(Kind.TIMETZ);
                    case "timestamp" ->
                        DataType.sized(size > MICROSECONDS ? Kind.TIMESTAMP_NS : Kind.TIMESTAMP, digits);
                    case "timestamp" + ZONED -> DataType.sized(Kind.TIMESTAMPTZ, digits);
                    case "interval day to second", "interval year to month" -> DataType.of(Kind.INTERVAL);
                    case "array" -> DataType.list(members.getFirst().type().read());
                    case "map" -> nested(Kind.MAP, index -> index == 0 ? "key" : "value");
                    case "row" ->
                        nested(
                                Kind.STRUCT,
                                index -> members.get(index).name().isEmpty()
                                        ? "v" + (index + 1)
                                        : members.get(index).name());
                    default -> null;
                });
    }

    /** The type that a model sees. */
    DataType read() {
        return known().orElseGet(() -> DataType.of(Kind.TEXT));
    }

    private DataType nested(Kind kind, IntFunction<String> names) {
        return new DataType(
                kind,
                DataType.UNDECLARED,
                0,
                IntStream.range(0, members.size())
                        .mapToObj(index -> new DataType.Member(
                                names.apply(index), members.get(index).type().read()))
                        .toList());
    }

    /** This type with text for every part that the driver would pass through the JVM's zone and calendar. */
    TrinoType fetched() {
        return switch (name) {
            case "boolean", "tinyint", "smallint", "integer", "bigint", "real", "double" -> this;
            case "decimal", "varchar", "char", "varbinary", "json", "unknown" -> this;
            case "array", "map", "row" ->
                new TrinoType(
                        name,
                        numbers,
                        members.stream()
                                .map(member -> new Member("", member.type().fetched()))
                                .toList());
            default -> VARCHAR;
        };
    }

    boolean isFetchedAsText() {
        return members.isEmpty() && !fetched().equals(this);
    }

    String sql() {
        String inner = Stream.concat(
                        numbers.stream().map(String::valueOf),
                        members.stream()
                                .map(member -> (member.name().isEmpty() ? "" : TableName.quote(member.name()) + " ")
                                        + member.type().sql()))
                .collect(joining(members.isEmpty() ? "," : ", "));
        String zone = name.endsWith(ZONED) ? ZONED : "";
        return name.substring(0, name.length() - zone.length()) + (inner.isEmpty() ? "" : "(" + inner + ")") + zone;
    }
}
