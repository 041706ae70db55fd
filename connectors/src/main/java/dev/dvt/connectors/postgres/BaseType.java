package dev.dvt.connectors.postgres;

import dev.dvt.connectors.sql.FilterRule;
import dev.dvt.federation.types.DataType;
import dev.dvt.federation.types.Kind;
import java.util.Arrays;
import java.util.Optional;
import java.util.regex.Pattern;

/** The built-in types whose binary form the codecs speak. Their OIDs are the same on every server. */
enum BaseType {
    BOOLEAN(16, "boolean", Kind.BOOLEAN, FilterRules.cast("boolean")),
    SMALLINT(21, "smallint", Kind.SMALLINT, FilterRules.NUMBER),
    INTEGER(23, "integer", Kind.INTEGER, FilterRules.NUMBER),
    BIGINT(20, "bigint", Kind.BIGINT, FilterRules.NUMBER),
    // A constant comes as the double that it widens to, and the server widens the column likewise.
    REAL(700, "real", Kind.FLOAT, FilterRules.cast("float8")),
    DOUBLE(701, "double precision", Kind.DOUBLE, FilterRules.cast("float8")),
    NUMERIC(1700, "numeric", Kind.WIDE_DECIMAL, FilterRules.NUMBER),
    // The rule for text depends on the column's collation and the server's encoding.
    TEXT(25, "text", Kind.TEXT, FilterRule.NOTHING),
    VARCHAR(1043, "character varying", Kind.TEXT, FilterRule.NOTHING),
    CHAR(1042, "character", Kind.TEXT, FilterRule.NOTHING),
    BYTEA(17, "bytea", Kind.BLOB, FilterRule.NULL_TESTS),
    UUID(2950, "uuid", Kind.UUID, FilterRules.cast("uuid")),
    JSON(114, "json", Kind.JSON, FilterRule.NULL_TESTS),
    JSONB(3802, "jsonb", Kind.JSON, FilterRule.NULL_TESTS),
    DATE(1082, "date", Kind.DATE, FilterRules.cast("date")),
    TIME(1083, "time without time zone", Kind.TIME, FilterRules.cast("time")),
    TIMETZ(1266, "time with time zone", Kind.TIMETZ, FilterRule.NULL_TESTS),
    TIMESTAMP(1114, "timestamp without time zone", Kind.TIMESTAMP, FilterRules.cast("timestamp")),
    TIMESTAMPTZ(1184, "timestamp with time zone", Kind.TIMESTAMPTZ, FilterRules.INSTANT),
    INTERVAL(1186, "interval", Kind.INTERVAL, FilterRule.NULL_TESTS);

    private static final Pattern MODIFIERS = Pattern.compile("\\(.*\\)|\\[]|(?<=^interval) .*");

    private final int oid;
    private final String spelling;
    private final Kind kind;

    @SuppressWarnings("ImmutableEnumChecker") // Rules hold no state.
    private final FilterRule rule;

    BaseType(int oid, String spelling, Kind kind, FilterRule rule) {
        this.oid = oid;
        this.spelling = spelling;
        this.kind = kind;
        this.rule = rule;
    }

    static Optional<BaseType> withOid(long oid) {
        return Arrays.stream(values()).filter(type -> type.oid == oid).findFirst();
    }

    /** The type, or an array's element type, of a declaration as format_type spells it. */
    static Optional<BaseType> declaredAs(String declaration) {
        String bare = MODIFIERS.matcher(declaration).replaceAll("");
        return Arrays.stream(values())
                .filter(type -> type.spelling.equals(bare))
                .findFirst();
    }

    int oid() {
        return oid;
    }

    String spelling() {
        return spelling;
    }

    FilterRule rule() {
        return rule;
    }

    /** The type that values of this one have in DVT, given the catalog's type modifier. */
    DataType read(int modifier) {
        if (modifier < 0) {
            return DataType.of(kind);
        }
        return switch (this) {
            case NUMERIC -> decimal(modifier - 4);
            case VARCHAR, CHAR -> DataType.sized(kind, modifier - 4);
            case TIME, TIMETZ, TIMESTAMP, TIMESTAMPTZ -> DataType.sized(kind, modifier);
            default -> DataType.of(kind);
        };
    }

    /** The scale is a signed 11-bit number, which from version 15 may be negative or exceed the precision. */
    private static DataType decimal(int packed) {
        int precision = packed >> 16;
        int scale = ((packed & 0x7FF) ^ 0x400) - 0x400;
        return scale < 0 ? DataType.decimal(precision - scale, 0) : DataType.decimal(Math.max(precision, scale), scale);
    }
}
