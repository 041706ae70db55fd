package dev.dvt.connectors.files;

import dev.dvt.federation.connector.Step;
import dev.dvt.federation.duck.DuckSession;
import dev.dvt.federation.types.Column;
import dev.dvt.federation.types.DataType;
import dev.dvt.federation.types.Kind;

/** How 128-bit integers lie in files: as the decimal that other tools expect, unless a value has a 39th digit. */
public final class HugeIntegers {
    public static final DataType TEXT = DataType.of(Kind.TEXT);
    public static final DataType DIGITS = DataType.decimal(DataType.MAX_DECIMAL_DIGITS, 0);

    private HugeIntegers() {}

    public static boolean areIn(DataType type) {
        return type.contains(Kind.HUGEINT) || type.contains(Kind.UHUGEINT);
    }

    /** The type with another in the place of each of them. */
    public static DataType as(DataType type, DataType replacement) {
        return type.map(leaf -> areIn(leaf) ? replacement : leaf);
    }

    /**
     * {@link #DIGITS} if that holds all of a column's, and otherwise {@link #TEXT}.
     *
     * @param value gives the column from the source, with these integers as text
     */
    public static DataType storage(Column column, String value, String source, DuckSession session, Step step) {
        if (!areIn(column.type())) {
            return DIGITS;
        }
        String texts = as(column.type(), TEXT).carrierSql();
        String digits = "TRY_CAST(" + value + " AS " + as(column.type(), DIGITS).carrierSql() + ")";
        if (!session.finds(
                "check column " + column.name(),
                "FROM " + source + " WHERE " + DuckColumn.cast(digits, texts) + " IS DISTINCT FROM "
                        + DuckColumn.cast(value, texts))) {
            return DIGITS;
        }
        step.note("Column " + column.name() + " is stored as text, because a value has more than 38 digits");
        return TEXT;
    }
}
