package dev.dvt.federation.planner;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dvt.federation.connector.Filter;
import dev.dvt.federation.types.DataType;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Turns the constants of a plan into the text that {@link Filter.Term#values} promises. */
final class Constants {
    private static final DateTimeFormatter CLOCK = DateTimeFormatter.ofPattern("HH:mm:ss.SSSSSS", Locale.ROOT);
    private static final long FIRST_DAY = LocalDate.of(1, 1, 1).toEpochDay();
    private static final long LAST_DAY = LocalDate.of(9999, 12, 31).toEpochDay();
    private static final long MICROS_PER_DAY = 86_400_000_000L;

    private Constants() {}

    static boolean isNull(JsonNode expression) {
        return PlanTree.is(expression, "VALUE_CONSTANT")
                && expression.path("value").path("is_null").asBoolean();
    }

    /** Empty unless the expression is a constant of just this type, within the range that every engine shares. */
    static Optional<String> text(JsonNode expression, DataType type) {
        if (!PlanTree.is(expression, "VALUE_CONSTANT")
                || isNull(expression)
                || !hasType(expression.path("value").path("type"), type)) {
            return Optional.empty();
        }
        JsonNode value = expression.path("value").path("value");
        return Optional.ofNullable(
                switch (type.kind()) {
                    case BOOLEAN -> value.asText();
                    case FLOAT, DOUBLE ->
                        value.isNumber() && Double.isFinite(value.doubleValue())
                                ? Double.toString(value.doubleValue())
                                : null;
                    case DECIMAL -> new BigDecimal(integer(value), type.scale()).toPlainString();
                    case TEXT -> value.isTextual() && value.asText().indexOf(0) < 0 ? value.asText() : null;
                    // DuckDB flips a uuid's first bit, so that it sorts as a signed number.
                    case UUID ->
                        new UUID(
                                        value.path("upper").asLong() ^ Long.MIN_VALUE,
                                        value.path("lower").bigIntegerValue().longValue())
                                .toString();
                    case DATE -> date(value.asLong());
                    case TIME -> value.asLong() < MICROS_PER_DAY ? clock(value.asLong()) : null;
                    case TIMESTAMP, TIMESTAMPTZ -> {
                        String date = date(Math.floorDiv(value.asLong(), MICROS_PER_DAY));
                        yield date == null ? null : date + " " + clock(Math.floorMod(value.asLong(), MICROS_PER_DAY));
                    }
                    default -> type.kind().isInteger() ? integer(value).toString() : null;
                });
    }

    private static boolean hasType(JsonNode serialized, DataType type) {
        JsonNode details = serialized.path("type_info");
        String id = serialized.path("id").asText();
        if (id.equals("DECIMAL")) {
            DataType decimal = DataType.decimal(
                    details.path("width").asInt(), details.path("scale").asInt());
            return decimal.equals(type) && !decimal.equals(Stub.WIDE_DECIMAL);
        }
        // The only details that other types carry are a collation or an alias, and either changes how they compare.
        boolean plain = details.path("collation").asText().isEmpty()
                && details.path("alias").asText().isEmpty();
        return plain && id.replace(" WITH TIME ZONE", "TZ").equals(type.sql());
    }

    private static BigInteger integer(JsonNode value) {
        return value.isObject()
                ? value.path("upper")
                        .bigIntegerValue()
                        .shiftLeft(Long.SIZE)
                        .add(value.path("lower").bigIntegerValue())
                : value.bigIntegerValue();
    }

    private static @Nullable String date(long day) {
        return day < FIRST_DAY || day > LAST_DAY
                ? null
                : LocalDate.ofEpochDay(day).toString();
    }

    private static String clock(long micros) {
        return CLOCK.format(LocalTime.ofNanoOfDay(micros * 1000));
    }
}
