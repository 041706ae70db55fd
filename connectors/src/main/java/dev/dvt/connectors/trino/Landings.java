package dev.dvt.connectors.trino;

import dev.dvt.connectors.sql.Refusals;
import dev.dvt.federation.connector.Landing;
import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.error.ErrorCode;
import dev.dvt.federation.types.Column;
import dev.dvt.federation.types.DataType;
import dev.dvt.federation.types.Kind;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.UUID;

/** How each of DuckDB's types is declared in an Iceberg catalog. */
final class Landings {
    private Landings() {}

    static List<Landing> of(List<Column> columns) {
        Set<String> names = new HashSet<>();
        List<Landing> landings = new ArrayList<>();
        for (Column column : columns) {
            String name = TableName.fold(column.name());
            if (!names.add(name)) {
                throw new DvtException(
                        ErrorCode.UNLANDABLE_VALUE,
                        "Cannot land two columns that have one name in lower case, as Trino stores it: " + name,
                        "rename one of them in the model");
            }
            landings.add(landing(name, column.type()));
        }
        return landings;
    }

    private static Landing landing(String name, DataType type) {
        TrinoType declared = declared(type);
        DataType stored = declared.read();
        // Asking for text rules out the direct path, and the standard one finds the DECIMAL that holds the values.
        DataType delivered = type.withWideDecimals(DataType.of(Kind.TEXT));
        boolean widened = type.kind().isInteger() && stored.kind().isInteger();
        boolean pinned = widened
                || (stored.sql().equalsIgnoreCase(type.sql())
                        && !type.contains(Kind.WIDE_DECIMAL)
                        && !(type.kind() == Kind.TEXT && type.hasSize()));
        return new Landing(name, declared.sql(), delivered, pinned);
    }

    static TrinoType declared(DataType type) {
        return switch (type.kind()) {
            case BOOLEAN -> TrinoType.of("boolean");
            case TINYINT, SMALLINT, INTEGER, UTINYINT, USMALLINT -> TrinoType.of("integer");
            case BIGINT, UINTEGER -> TrinoType.of("bigint");
            case UBIGINT -> TrinoType.of("decimal", 20, 0);
            case HUGEINT, UHUGEINT -> TrinoType.of("decimal", DataType.MAX_DECIMAL_DIGITS, 0);
            case DECIMAL -> TrinoType.of("decimal", type.size(), type.scale());
            case FLOAT -> TrinoType.of("real");
            case DOUBLE -> TrinoType.of("double");
            case TEXT, JSON, WIDE_DECIMAL, TIMETZ, INTERVAL -> TrinoType.VARCHAR;
            case BLOB -> TrinoType.of("varbinary");
            case UUID -> TrinoType.of("uuid");
            case DATE -> TrinoType.of("date");
            case TIME -> TrinoType.of("time", TrinoType.MICROSECONDS);
            case TIMESTAMP, TIMESTAMP_NS -> TrinoType.of("timestamp", TrinoType.MICROSECONDS);
            case TIMESTAMPTZ -> TrinoType.of("timestamp" + TrinoType.ZONED, TrinoType.MICROSECONDS);
            case LIST -> nested("array", type);
            case MAP -> nested("map", type);
            case STRUCT -> nested("row", type);
        };
    }

    private static TrinoType nested(String name, DataType type) {
        return new TrinoType(
                name,
                List.of(),
                type.members().stream()
                        .map(member -> new TrinoType.Member(
                                type.kind() == Kind.STRUCT ? TableName.fold(member.name()) : "",
                                declared(member.type())))
                        .toList());
    }

    /** What a user's declaration stands for. */
    static Column declare(String name, String declaration) {
        return TypeReader.read(declaration)
                .filter(Landings::isValid)
                .map(type -> new Column(name, type.read()))
                .orElseThrow(() -> Refusals.notAType("Trino", name, declaration));
    }

    private static boolean isValid(TrinoType type) {
        return type.known()
                        .filter(known -> known.kind() != Kind.WIDE_DECIMAL)
                        .filter(known -> known.kind() != Kind.DECIMAL || known.size() >= Math.max(1, known.scale()))
                        .isPresent()
                && type.members().stream().allMatch(member -> isValid(member.type()));
    }
}
