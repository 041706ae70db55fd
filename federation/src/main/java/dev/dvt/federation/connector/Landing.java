package dev.dvt.federation.connector;

import dev.dvt.federation.types.DataType;

/**
 * How one column lands.
 *
 * @param declaration the type in the target's words, spelled as {@link Target#inspect} reads it back
 * @param delivered the type in which the target takes the values: the column's own, or another that DuckDB casts it to
 *     without loss, such as TEXT or JSON for a type that the target lacks. Any cast rules out the direct path
 * @param pinned false where the declaration gives up the column's type or declared size, which the log then says
 */
public record Landing(String name, String declaration, DataType delivered, boolean pinned) {
    /** Whether values of the type reach the target with no cast. */
    public boolean takesAsItIs(DataType type) {
        return delivered.kind() == type.kind() && delivered.sql().equals(type.sql());
    }
}
