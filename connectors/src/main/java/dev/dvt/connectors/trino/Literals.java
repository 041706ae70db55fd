package dev.dvt.connectors.trino;

import static java.util.stream.Collectors.joining;

import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Gatherers;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Values in Trino's dialect. */
final class Literals {
    /** Trino's array constructor takes 254. */
    private static final int MOST_ELEMENTS = 250;

    private Literals() {}

    static String text(String value) {
        return "'" + value.replace("'", "''") + "'";
    }

    /** @param value spelled as in a filter's terms */
    static String constant(String value, TrinoType type) {
        return switch (type.name()) {
            case "varchar" -> text(value);
            case "timestamp" + TrinoType.ZONED -> "TIMESTAMP " + text(value + " UTC");
            default -> type.name().toUpperCase(Locale.ROOT) + " " + text(value);
        };
    }

    /** @param value as Arrow gives it for a {@link Carriers staged} type */
    static String of(@Nullable Object value, TrinoType type) {
        if (value == null) {
            return "NULL";
        }
        return switch (type.name()) {
            case "varbinary" -> "X'" + HexFormat.of().formatHex((byte[]) value) + "'";
            case "decimal" -> "DECIMAL '" + ((BigDecimal) value).toPlainString() + "'";
            case "date" -> "DATE '" + LocalDate.ofEpochDay((Integer) value) + "'";
            case "array" ->
                array(((List<?>) value).stream(), type.members().getFirst().type());
            case "map" ->
                "MAP(" + entries(value, "key", type.members().getFirst().type()) + ", "
                        + entries(value, "value", type.members().getLast().type()) + ")";
            case "row" ->
                type.members().stream()
                        .map(member -> of(((Map<?, ?>) value).get(member.name()), member.type()))
                        .collect(joining(", ", "CAST(ROW(", ") AS " + type.sql() + ")"));
            default -> constant(value.toString(), type);
        };
    }

    private static String entries(Object map, String part, TrinoType type) {
        return array(((List<?>) map).stream().map(entry -> ((Map<?, ?>) entry).get(part)), type);
    }

    private static String array(Stream<?> elements, TrinoType element) {
        String suffix = "] AS array(" + element.sql() + "))";
        String parts = elements.map(value -> of(value, element))
                .gather(Gatherers.windowFixed(MOST_ELEMENTS))
                .map(part -> "CAST(ARRAY[" + String.join(", ", part) + suffix)
                .collect(joining(" || "));
        return parts.isEmpty() ? "CAST(ARRAY[" + suffix : parts;
    }
}
