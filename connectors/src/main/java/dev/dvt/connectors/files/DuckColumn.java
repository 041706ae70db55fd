package dev.dvt.connectors.files;

import dev.dvt.federation.duck.Duck;
import dev.dvt.federation.duck.DuckErrors;
import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.types.Column;
import dev.dvt.federation.types.DataType;
import dev.dvt.federation.types.Kind;
import org.jspecify.annotations.Nullable;

/**
 * A column that the process's DuckDB reads by itself, from a database file or a data file.
 *
 * @param value the expression that gives its values in the column's type
 * @param refusal why it cannot be read, which fails only the reads that ask for it
 */
public record DuckColumn(
        Column column, String value, @Nullable DvtException refusal) {
    private static final String NO_VALUE = "NULL";

    public DuckColumn(Column column, String value) {
        this(column, value, null);
    }

    /** Reads the operand, whose type DuckDB prints as the declaration. */
    public static DuckColumn declared(String name, String declaration, String operand) {
        return switch (declaration) {
            case "\"NULL\"" -> untyped(name);
            case "TIME_NS" -> converted(name, operand, declaration, DataType.of(Kind.TIME));
            case "TIMESTAMPTZ_NS" -> converted(name, operand, declaration, DataType.of(Kind.TIMESTAMPTZ));
            default -> {
                DataType type = DataType.parse(declaration);
                yield new DuckColumn(new Column(name, type), cast(operand, type.sql()));
            }
        };
    }

    /** A column of nothing but NULL, which takes whatever type other files give it. */
    public static DuckColumn untyped(String name) {
        return new DuckColumn(new Column(name, DataType.of(Kind.TEXT)), NO_VALUE);
    }

    /** Reads the operand as a type that may not hold all its values, and fails on the first that it would change. */
    public static DuckColumn converted(String name, String operand, String declaration, DataType type) {
        String value = cast(operand, type.sql());
        String reason = "Cannot read column " + name + ", " + type.sql() + " does not hold a value exactly: ";
        String refusal = DuckErrors.unreadableSql(Duck.literal(reason) + " || " + cast(operand, "VARCHAR"));
        return new DuckColumn(
                new Column(name, type),
                "CASE WHEN TRY_CAST(" + value + " AS " + declaration + ") IS DISTINCT FROM " + operand + " THEN "
                        + refusal + " ELSE " + value + " END");
    }

    public static DuckColumn refused(Column column, DvtException refusal) {
        return new DuckColumn(column, NO_VALUE, refusal);
    }

    public static String cast(String operand, String type) {
        return "CAST(" + operand + " AS " + type + ")";
    }

    public boolean isUntyped() {
        return refusal == null && value.equals(NO_VALUE);
    }
}
