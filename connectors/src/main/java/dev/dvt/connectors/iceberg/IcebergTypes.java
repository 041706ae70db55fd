package dev.dvt.connectors.iceberg;

import static java.util.Objects.requireNonNull;

import dev.dvt.connectors.lake.Field;
import dev.dvt.connectors.lake.Values;
import dev.dvt.federation.connector.Filter;
import dev.dvt.federation.duck.Duck;
import dev.dvt.federation.types.Column;
import dev.dvt.federation.types.DataType;
import dev.dvt.federation.types.Kind;
import java.nio.ByteBuffer;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntFunction;
import java.util.function.IntSupplier;
import org.apache.iceberg.Schema;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.mapping.NameMapping;
import org.apache.iceberg.mapping.NameMappingParser;
import org.apache.iceberg.transforms.Transforms;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.ByteBuffers;

/** Iceberg's types and values, in and out. */
final class IcebergTypes {
    private static final Map<Kind, Type> PLAIN = Map.ofEntries(
            Map.entry(Kind.BOOLEAN, Types.BooleanType.get()),
            Map.entry(Kind.INTEGER, Types.IntegerType.get()),
            Map.entry(Kind.BIGINT, Types.LongType.get()),
            Map.entry(Kind.FLOAT, Types.FloatType.get()),
            Map.entry(Kind.DOUBLE, Types.DoubleType.get()),
            Map.entry(Kind.TEXT, Types.StringType.get()),
            Map.entry(Kind.BLOB, Types.BinaryType.get()),
            Map.entry(Kind.UUID, Types.UUIDType.get()),
            Map.entry(Kind.DATE, Types.DateType.get()),
            Map.entry(Kind.TIME, Types.TimeType.get()),
            Map.entry(Kind.TIMESTAMP, Types.TimestampType.withoutZone()),
            Map.entry(Kind.TIMESTAMP_NS, Types.TimestampNanoType.withoutZone()),
            Map.entry(Kind.TIMESTAMPTZ, Types.TimestampType.withZone()));

    private IcebergTypes() {}

    static List<Field> fields(List<Types.NestedField> columns, Map<String, String> tableProperties) {
        Optional<NameMapping> mapping = Optional.ofNullable(tableProperties.get(TableProperties.DEFAULT_NAME_MAPPING))
                .map(NameMappingParser::fromJson);
        return fields(
                columns,
                id -> mapping.map(names -> names.find(id))
                        .map(field -> field.names().stream().sorted().toList())
                        .orElse(List.of()));
    }

    private static List<Field> fields(List<Types.NestedField> columns, IntFunction<List<String>> aliases) {
        return columns.stream()
                .map(column -> {
                    Field field = field(column.name(), column.type(), aliases)
                            .stored(column.fieldId(), column.name(), aliases.apply(column.fieldId()))
                            .requiredIf(column.isRequired());
                    return column.initialDefault() == null
                            ? field
                            : field.whenAbsent(literal(column.type(), column.initialDefault()));
                })
                .toList();
    }

    private static Field field(String name, Type type, IntFunction<List<String>> aliases) {
        return switch (type) {
            case Types.StructType struct
            when !struct.fields().isEmpty() -> Field.nested(name, Kind.STRUCT, fields(struct.fields(), aliases));
            case Types.ListType list -> Field.nested(name, Kind.LIST, fields(list.fields(), aliases));
            case Types.MapType map -> Field.nested(name, Kind.MAP, fields(map.fields(), aliases));
            case Types.DecimalType decimal -> Field.of(name, DataType.decimal(decimal.precision(), decimal.scale()));
            case Types.FixedType _ -> Field.of(name, DataType.of(Kind.BLOB));
            default ->
                PLAIN.entrySet().stream()
                        .filter(plain -> plain.getValue().equals(type))
                        .findFirst()
                        .map(plain -> Field.of(name, DataType.of(plain.getKey())))
                        .orElseGet(() -> Field.unsupported(name, type.toString()));
        };
    }

    /** Types that DVT reads, and would write otherwise than their tables declare. */
    static boolean isReadOnly(Type type) {
        return type.typeId() == Type.TypeID.FIXED || type.typeId() == Type.TypeID.TIMESTAMP_NANO;
    }

    /** Numbered as a catalog numbers a new table's. The columns have the types of {@link Lake#stored}. */
    static Schema schema(List<Column> columns) {
        return TypeUtil.assignIncreasingFreshIds(
                new Schema(struct(columns, new AtomicInteger()::incrementAndGet).fields()));
    }

    private static Types.StructType struct(List<Column> columns, IntSupplier ids) {
        return Types.StructType.of(columns.stream()
                .map(column -> Types.NestedField.optional(ids.getAsInt(), column.name(), type(column.type(), ids)))
                .toList());
    }

    private static Type type(DataType type, IntSupplier ids) {
        return switch (type.kind()) {
            case STRUCT ->
                struct(
                        type.members().stream()
                                .map(member -> new Column(member.name(), member.type()))
                                .toList(),
                        ids);
            case LIST -> Types.ListType.ofOptional(ids.getAsInt(), type(type.element(), ids));
            case MAP ->
                Types.MapType.ofOptional(
                        ids.getAsInt(),
                        ids.getAsInt(),
                        type(type.members().getFirst().type(), ids),
                        type(type.members().getLast().type(), ids));
            case DECIMAL -> Types.DecimalType.of(type.size(), type.scale());
            default -> requireNonNull(PLAIN.get(type.kind()));
        };
    }

    /** One of {@link Values} as Iceberg holds it. */
    static Object value(Object value) {
        return switch (value) {
            case LocalDate date -> Integer.valueOf((int) date.toEpochDay());
            case LocalDateTime time -> Long.valueOf(Values.micros(time));
            default -> value;
        };
    }

    /** One of Iceberg's values as text that DuckDB casts back. It is not for binary ones. */
    static String text(Type type, Object value) {
        return Transforms.identity().toHumanString(type, value);
    }

    /** The DuckDB expression for the column's value in a new row that gives none. */
    static String writeDefault(Types.NestedField column) {
        return column.writeDefault() == null ? "NULL" : literal(column.type(), column.writeDefault());
    }

    private static String literal(Type type, Object value) {
        return value instanceof ByteBuffer bytes
                ? "unhex('" + HexFormat.of().formatHex(ByteBuffers.toByteArray(bytes)) + "')"
                : Duck.literal(text(type, value));
    }

    /** What is left out only makes Iceberg skip fewer files. */
    static Expression expression(Filter filter, List<Field> fields) {
        return switch (filter) {
            case Filter.All all ->
                all.parts().stream()
                        .map(part -> expression(part, fields))
                        .reduce(Expressions.alwaysTrue(), Expressions::and);
            case Filter.Any any ->
                any.parts().stream()
                        .map(part -> expression(part, fields))
                        .reduce(Expressions.alwaysFalse(), Expressions::or);
            case Filter.Sql _ -> Expressions.alwaysTrue();
            case Filter.Term term ->
                Field.find(fields, term.column())
                        .flatMap(field -> Values.parse(field.type(), term))
                        .map(values -> expression(
                                term, values.stream().map(IcebergTypes::value).toList()))
                        .orElse(Expressions.alwaysTrue());
        };
    }

    private static Expression expression(Filter.Term term, List<Object> values) {
        String name = term.column();
        return switch (term.operator()) {
            case EQUAL, IN -> Expressions.in(name, values);
            case NOT_EQUAL, NOT_IN -> Expressions.alwaysTrue();
            case LESS -> Expressions.lessThan(name, values.getFirst());
            case LESS_OR_EQUAL -> Expressions.lessThanOrEqual(name, values.getFirst());
            case GREATER -> Expressions.greaterThan(name, values.getFirst());
            case GREATER_OR_EQUAL -> Expressions.greaterThanOrEqual(name, values.getFirst());
            case IS_NULL -> Expressions.isNull(name);
            case IS_NOT_NULL -> Expressions.notNull(name);
        };
    }
}
