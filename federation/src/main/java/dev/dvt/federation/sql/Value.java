package dev.dvt.federation.sql;

import dev.dvt.federation.types.DataType;
import org.jspecify.annotations.Nullable;

/**
 * An expression in an engine's dialect that has the value which DuckDB would compute. Unless its type is only {@link
 * Dialect.Support#CARRIED}, the engine also compares, sorts and groups it as DuckDB does: text by its UTF-8 bytes.
 *
 * @param sql needs no brackets, whatever operator is put beside it
 * @param type for text, with the most characters that it can have, where that is known
 * @param constant spelled as in a filter's terms; null for NULL and for all that is no constant
 * @param range null where it is that of the type
 */
public record Value(
        String sql,
        DataType type,
        @Nullable String constant,
        @Nullable Range range,
        @Nullable Lookup lookup,
        @Nullable Origin origin) {
    /**
     * The bare column behind a value, which an index can serve.
     *
     * @param family two lookups of one family can be compared with {@code =}, which finds all equal values and maybe more
     */
    public record Lookup(String sql, String family) {}

    /** The column whose statistics tell how many different values there are at most. */
    public record Origin(SqlTable table, String column) {}

    public Value(String sql, DataType type) {
        this(sql, type, null, null, null, null);
    }

    public Value lookedUpBy(String column, String family) {
        return new Value(sql, type, constant, range, new Lookup(column, family), origin);
    }

    public Value from(@Nullable Origin column) {
        return new Value(sql, type, constant, range, lookup, column);
    }

    public Value within(@Nullable Range bounds) {
        return new Value(sql, type, constant, bounds, lookup, origin);
    }

    /** The same values under another spelling, such as a subquery's column. */
    public Value spelled(String other) {
        return new Value(other, type, null, range, null, origin);
    }

    /** Only for an exact number. */
    public Range bounds() {
        return range == null ? Range.of(type).orElseThrow() : range;
    }
}
