package dev.dvt.connectors.delta;

import static java.util.Objects.requireNonNull;

import dev.dvt.connectors.lake.Field;
import dev.dvt.federation.types.Column;
import dev.dvt.federation.types.DataType;
import dev.dvt.federation.types.Kind;
import io.delta.kernel.internal.util.ColumnMapping;
import io.delta.kernel.types.ArrayType;
import io.delta.kernel.types.BinaryType;
import io.delta.kernel.types.BooleanType;
import io.delta.kernel.types.ByteType;
import io.delta.kernel.types.DateType;
import io.delta.kernel.types.DecimalType;
import io.delta.kernel.types.DoubleType;
import io.delta.kernel.types.FloatType;
import io.delta.kernel.types.IntegerType;
import io.delta.kernel.types.LongType;
import io.delta.kernel.types.MapType;
import io.delta.kernel.types.ShortType;
import io.delta.kernel.types.StringType;
import io.delta.kernel.types.StructField;
import io.delta.kernel.types.StructType;
import io.delta.kernel.types.TimestampNTZType;
import io.delta.kernel.types.TimestampType;
import java.util.List;
import java.util.Map;

/** Delta's types, in and out. */
final class DeltaTypes {
    private static final Map<Kind, io.delta.kernel.types.DataType> PLAIN = Map.ofEntries(
            Map.entry(Kind.BOOLEAN, BooleanType.BOOLEAN),
            Map.entry(Kind.TINYINT, ByteType.BYTE),
            Map.entry(Kind.SMALLINT, ShortType.SHORT),
            Map.entry(Kind.INTEGER, IntegerType.INTEGER),
            Map.entry(Kind.BIGINT, LongType.LONG),
            Map.entry(Kind.FLOAT, FloatType.FLOAT),
            Map.entry(Kind.DOUBLE, DoubleType.DOUBLE),
            Map.entry(Kind.TEXT, StringType.STRING),
            Map.entry(Kind.BLOB, BinaryType.BINARY),
            Map.entry(Kind.DATE, DateType.DATE),
            Map.entry(Kind.TIMESTAMP, TimestampNTZType.TIMESTAMP_NTZ),
            Map.entry(Kind.TIMESTAMPTZ, TimestampType.TIMESTAMP));

    private DeltaTypes() {}

    /** @param mapped whether the table has column mapping, without which a field's physical name and id mean nothing */
    static List<Field> fields(StructType schema, boolean mapped) {
        return schema.fields().stream()
                .map(column -> {
                    String stored = mapped ? ColumnMapping.getPhysicalName(column) : column.getName();
                    return field(column.getName(), column.getDataType(), mapped)
                            .stored(mapped ? ColumnMapping.getColumnId(column) : Field.NO_ID, stored, List.of(stored))
                            .requiredIf(!column.isNullable());
                })
                .toList();
    }

    private static Field field(String name, io.delta.kernel.types.DataType type, boolean mapped) {
        return switch (type) {
            case StructType struct when struct.length() > 0 -> Field.nested(name, Kind.STRUCT, fields(struct, mapped));
            case ArrayType list ->
                Field.nested(
                        name,
                        Kind.LIST,
                        List.of(field("element", list.getElementType(), mapped).requiredIf(!list.containsNull())));
            case MapType map ->
                Field.nested(
                        name,
                        Kind.MAP,
                        List.of(
                                field("key", map.getKeyType(), mapped),
                                field("value", map.getValueType(), mapped).requiredIf(!map.isValueContainsNull())));
            case DecimalType decimal -> Field.of(name, DataType.decimal(decimal.getPrecision(), decimal.getScale()));
            default ->
                PLAIN.entrySet().stream()
                        .filter(plain -> plain.getValue().getClass() == type.getClass())
                        .findFirst()
                        .map(plain -> Field.of(name, DataType.of(plain.getKey())))
                        .orElseGet(() -> Field.unsupported(name, type.toString()));
        };
    }

    /** The columns have the types of {@link Lake#stored}. */
    static StructType schema(List<Column> columns) {
        return new StructType(columns.stream()
                .map(column -> new StructField(column.name(), type(column.type()), true))
                .toList());
    }

    private static io.delta.kernel.types.DataType type(DataType type) {
        return switch (type.kind()) {
            case STRUCT ->
                schema(type.members().stream()
                        .map(member -> new Column(member.name(), member.type()))
                        .toList());
            case LIST -> new ArrayType(type(type.element()), true);
            case MAP ->
                new MapType(
                        type(type.members().getFirst().type()),
                        type(type.members().getLast().type()),
                        true);
            case DECIMAL -> new DecimalType(type.size(), type.scale());
            default -> requireNonNull(PLAIN.get(type.kind()));
        };
    }
}
