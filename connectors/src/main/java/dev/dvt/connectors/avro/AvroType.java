package dev.dvt.connectors.avro;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dvt.federation.types.DataType;
import dev.dvt.federation.types.Kind;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.apache.avro.LogicalTypes;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericFixed;
import org.apache.avro.generic.GenericRecord;
import org.jspecify.annotations.Nullable;

/**
 * The type of an Avro schema, and how its values are written for DuckDB.
 *
 * @param spelling gives a scalar as a string that casts to the type, and a nested value as JSON of such strings
 */
record AvroType(DataType type, Function<Object, JsonNode> spelling) {
    private static final JsonNodeFactory NODES = JsonNodeFactory.instance;
    private static final HexFormat ESCAPES = HexFormat.of().withPrefix("\\x");

    /** Takes the names of the records that the schema lies within, since one that holds itself can only be JSON. */
    static AvroType of(Schema schema, Set<String> within) {
        return switch (schema.getType()) {
            case UNION -> {
                List<Schema> branches = schema.getTypes().stream()
                        .filter(branch -> branch.getType() != Schema.Type.NULL)
                        .toList();
                yield branches.size() == 1
                        ? of(branches.getFirst(), within)
                        : scalar(Kind.TEXT, value -> {
                            Schema branch =
                                    schema.getTypes().get(GenericData.get().resolveUnion(schema, value));
                            return requireNonNull(of(branch, within).text(value));
                        });
            }
            case RECORD ->
                within.contains(schema.getFullName()) || schema.getFields().isEmpty()
                        ? scalar(Kind.TEXT, Object::toString)
                        : struct(schema, within);
            case ARRAY -> {
                AvroType element = of(schema.getElementType(), within);
                yield new AvroType(
                        DataType.list(element.type()),
                        value -> NODES.arrayNode()
                                .addAll(((List<?>) value)
                                        .stream().map(element::node).toList()));
            }
            case MAP -> map(of(schema.getValueType(), within));
            default -> logical(schema).orElseGet(() -> primitive(schema));
        };
    }

    @Nullable
    String text(@Nullable Object value) {
        JsonNode node = node(value);
        return node.isContainerNode() ? node.toString() : node.textValue();
    }

    private JsonNode node(@Nullable Object value) {
        return value == null ? NODES.nullNode() : spelling.apply(value);
    }

    private static AvroType struct(Schema schema, Set<String> within) {
        Set<String> path = new HashSet<>(within);
        path.add(schema.getFullName());
        Map<String, AvroType> fields = new LinkedHashMap<>();
        schema.getFields().forEach(field -> fields.put(field.name(), of(field.schema(), path)));
        List<DataType.Member> members = fields.entrySet().stream()
                .map(field ->
                        new DataType.Member(field.getKey(), field.getValue().type()))
                .toList();
        return new AvroType(new DataType(Kind.STRUCT, DataType.UNDECLARED, 0, members), value -> {
            ObjectNode object = NODES.objectNode();
            fields.forEach((name, field) -> object.set(name, field.node(((GenericRecord) value).get(name))));
            return object;
        });
    }

    private static AvroType map(AvroType values) {
        List<DataType.Member> members = List.of(
                new DataType.Member("key", DataType.of(Kind.TEXT)), new DataType.Member("value", values.type()));
        return new AvroType(new DataType(Kind.MAP, DataType.UNDECLARED, 0, members), value -> {
            ObjectNode object = NODES.objectNode();
            ((Map<?, ?>) value).forEach((key, entry) -> object.set(key.toString(), values.node(entry)));
            return object;
        });
    }

    private static AvroType primitive(Schema schema) {
        return switch (schema.getType()) {
            case BOOLEAN -> scalar(Kind.BOOLEAN, Object::toString);
            case INT -> scalar(Kind.INTEGER, Object::toString);
            case LONG -> scalar(Kind.BIGINT, Object::toString);
            case FLOAT -> scalar(Kind.FLOAT, Object::toString);
            case DOUBLE -> scalar(Kind.DOUBLE, Object::toString);
            case BYTES, FIXED -> scalar(Kind.BLOB, value -> ESCAPES.formatHex(bytes(value)));
            default -> scalar(Kind.TEXT, Object::toString);
        };
    }

    private static Optional<AvroType> logical(Schema schema) {
        if (schema.getLogicalType() instanceof LogicalTypes.Decimal decimal) {
            return Optional.of(new AvroType(
                    DataType.decimal(decimal.getPrecision(), decimal.getScale()),
                    value -> NODES.textNode(
                            new BigDecimal(new BigInteger(bytes(value)), decimal.getScale()).toPlainString())));
        }
        return Optional.ofNullable(
                switch (schema.getLogicalType() == null
                        ? ""
                        : schema.getLogicalType().getName()) {
                    case "uuid" ->
                        scalar(
                                Kind.UUID,
                                value -> value instanceof GenericFixed fixed
                                        ? HexFormat.of().formatHex(fixed.bytes())
                                        : value.toString());
                    case "date" ->
                        scalar(
                                Kind.DATE,
                                value -> Math.abs((Integer) value) == Integer.MAX_VALUE
                                        ? infinity((Integer) value)
                                        : date(LocalDate.ofEpochDay((Integer) value)));
                    case "time-millis" -> time(ChronoUnit.MILLIS);
                    case "time-micros" -> time(ChronoUnit.MICROS);
                    case "timestamp-millis" -> timestamp(Kind.TIMESTAMPTZ, ChronoUnit.MILLIS);
                    case "timestamp-micros" -> timestamp(Kind.TIMESTAMPTZ, ChronoUnit.MICROS);
                    case "local-timestamp-millis" -> timestamp(Kind.TIMESTAMP, ChronoUnit.MILLIS);
                    case "local-timestamp-micros" -> timestamp(Kind.TIMESTAMP, ChronoUnit.MICROS);
                    case "timestamp-nanos", "local-timestamp-nanos" -> timestamp(Kind.TIMESTAMP_NS, ChronoUnit.NANOS);
                    default -> null;
                });
    }

    private static AvroType time(ChronoUnit unit) {
        return scalar(Kind.TIME, value -> {
            Duration time = Duration.of(((Number) value).longValue(), unit);
            return time.equals(Duration.ofDays(1))
                    ? "24:00:00"
                    : DateTimeFormatter.ISO_LOCAL_TIME.format(LocalTime.ofNanoOfDay(time.toNanos()));
        });
    }

    /** As in Parquet and Arrow, DuckDB takes the greatest number for it. */
    private static String infinity(long sign) {
        return sign > 0 ? "infinity" : "-infinity";
    }

    private static AvroType timestamp(Kind kind, ChronoUnit unit) {
        return scalar(kind, value -> {
            if (Math.abs((Long) value) == Long.MAX_VALUE) {
                return infinity((Long) value);
            }
            LocalDateTime moment = LocalDateTime.ofInstant(Instant.EPOCH.plus((Long) value, unit), ZoneOffset.UTC);
            return date(moment.toLocalDate()) + " " + DateTimeFormatter.ISO_LOCAL_TIME.format(moment);
        });
    }

    /** DuckDB takes no plus sign before a long year. */
    private static String date(LocalDate date) {
        return date.toString().replace("+", "");
    }

    private static AvroType scalar(Kind kind, Function<Object, String> text) {
        return new AvroType(DataType.of(kind), value -> NODES.textNode(text.apply(value)));
    }

    private static byte[] bytes(Object value) {
        if (value instanceof GenericFixed fixed) {
            return fixed.bytes();
        }
        ByteBuffer buffer = ((ByteBuffer) value).duplicate();
        byte[] bytes = new byte[buffer.remaining()];
        buffer.get(bytes);
        return bytes;
    }
}
