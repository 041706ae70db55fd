package dev.dvt.federation.types;

import java.util.UUID;

/**
 * The families of values that DVT moves. Each is a DuckDB type, and travels in Arrow batches and Parquet files either
 * as itself or, where those would lose something, as DuckDB's own text for it.
 */
public enum Kind {
    BOOLEAN("BOOLEAN"),
    TINYINT("TINYINT"),
    SMALLINT("SMALLINT"),
    INTEGER("INTEGER"),
    BIGINT("BIGINT"),
    UTINYINT("UTINYINT"),
    USMALLINT("USMALLINT"),
    UINTEGER("UINTEGER"),
    UBIGINT("UBIGINT"),
    /** Travels as digits, because Parquet would make it a double. */
    HUGEINT("HUGEINT"),
    /** Travels as digits. */
    UHUGEINT("UHUGEINT"),
    FLOAT("FLOAT"),
    DOUBLE("DOUBLE"),
    /** Up to 38 digits, always as Arrow's 128-bit decimal. */
    DECIMAL("DECIMAL"),
    /**
     * A decimal with no declared size, or with more than 38 digits. Travels as plain digits with no exponent, or as
     * {@code NaN}, {@code Infinity} or {@code -Infinity}. Ingest makes it the DECIMAL that holds all its values, or
     * refuses the column.
     */
    WIDE_DECIMAL("VARCHAR"),
    /** Valid UTF-8. */
    TEXT("VARCHAR"),
    BLOB("BLOB"),
    /** Travels as 36 lower-case characters. */
    UUID("UUID"),
    /** Travels as its text. */
    JSON("JSON"),
    /** Proleptic Gregorian days since 1970. Infinity is plus or minus {@code Integer.MAX_VALUE}. */
    DATE("DATE"),
    /** Microseconds since midnight, up to and including 24:00. */
    TIME("TIME"),
    /** Travels as {@code 07:30:00.5+04} or {@code 23:00:00-09:30}, because Parquet would drop the offset. */
    TIMETZ("TIMETZ"),
    /** A wall clock in microseconds since 1970. Infinity is plus or minus {@code Long.MAX_VALUE}. */
    TIMESTAMP("TIMESTAMP"),
    /** A wall clock in nanoseconds since 1970. */
    TIMESTAMP_NS("TIMESTAMP_NS"),
    /** An instant in microseconds since 1970, with the infinities of TIMESTAMP. */
    TIMESTAMPTZ("TIMESTAMPTZ"),
    /** Travels as the text of {@link Interval}, because Parquet would wrap a long one. */
    INTERVAL("INTERVAL"),
    LIST("LIST"),
    STRUCT("STRUCT"),
    MAP("MAP");

    private final String sql;

    Kind(String sql) {
        this.sql = sql;
    }

    String sql() {
        return sql;
    }

    public boolean travelsAsText() {
        return switch (this) {
            case HUGEINT, UHUGEINT, WIDE_DECIMAL, TEXT, UUID, JSON, TIMETZ, INTERVAL -> true;
            default -> false;
        };
    }

    public boolean isInteger() {
        return compareTo(TINYINT) >= 0 && compareTo(UHUGEINT) <= 0;
    }
}
