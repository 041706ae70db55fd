package dev.dvt.federation.diff;

import dev.dvt.federation.types.DataType;
import dev.dvt.federation.types.Kind;
import java.util.Set;

/**
 * Puts the values of two columns in a form in which SQL's equality is exact. DuckDB's own common type may round, as
 * for a BIGINT and a DOUBLE, and it takes a month for thirty days.
 */
final class CommonForm {
    private static final Set<Kind> FLOATS = Set.of(Kind.FLOAT, Kind.DOUBLE);
    private static final Set<Kind> MOMENTS = Set.of(Kind.DATE, Kind.TIMESTAMP, Kind.TIMESTAMP_NS, Kind.TIMESTAMPTZ);

    private CommonForm() {}

    /** An expression for a value of its own type. Its type is that of the expression for the other side. */
    static String of(String value, DataType own, DataType other) {
        if (own.sql().equals(other.sql())) {
            return cast(value, own.carrierSql());
        }
        if (FLOATS.contains(own.kind()) && FLOATS.contains(other.kind())) {
            return cast(value, "DOUBLE");
        }
        if (isWhole(own) && isWhole(other) && own.kind() != Kind.UHUGEINT && other.kind() != Kind.UHUGEINT) {
            return cast(value, "HUGEINT");
        }
        if (isExact(own) && isExact(other)) {
            return digits(value, own);
        }
        if (isExact(own) && FLOATS.contains(other.kind())) {
            return asFloat(digits(value, own), own, other);
        }
        if (FLOATS.contains(own.kind()) && isExact(other)) {
            return "CASE WHEN " + value + " = 0 THEN '0.0' ELSE " + text(value) + " END";
        }
        if (MOMENTS.contains(own.kind()) && MOMENTS.contains(other.kind()) && own.kind() != Kind.TIMESTAMP_NS) {
            return "coalesce(" + text("TRY_CAST(" + value + " AS TIMESTAMP)") + ", " + text(value) + ")";
        }
        return text(value);
    }

    /** The float's text if that names the same number, and otherwise digits that no float is spelled with. */
    private static String asFloat(String digits, DataType own, DataType floating) {
        String rounded = cast(digits, floating.sql());
        String type = isWhole(own) ? "HUGEINT" : own.sql();
        String back = isWhole(own) ? rounded : text(rounded);
        return "CASE WHEN TRY_CAST(%s AS %s) = TRY_CAST(%s AS %2$s) THEN %s ELSE %3$s END"
                .formatted(back, type, digits, text(rounded));
    }

    private static String digits(String value, DataType type) {
        if (type.kind() == Kind.DECIMAL && type.scale() > 0) {
            // A decimal with no whole digits is spelled without the zero before its point.
            return "regexp_replace(rtrim(rtrim(" + text(value) + ", '0'), '.'), '^(-?)(\\.|$)', '\\10\\2')";
        }
        return text(type.kind() == Kind.BOOLEAN ? cast(value, "INTEGER") : value);
    }

    private static boolean isWhole(DataType type) {
        return type.kind().isInteger() || type.kind() == Kind.BOOLEAN;
    }

    private static boolean isExact(DataType type) {
        return isWhole(type) || type.kind() == Kind.DECIMAL;
    }

    private static String text(String value) {
        return cast(value, "VARCHAR");
    }

    private static String cast(String value, String type) {
        return "CAST(" + value + " AS " + type + ")";
    }
}
