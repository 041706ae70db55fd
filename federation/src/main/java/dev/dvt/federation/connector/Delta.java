package dev.dvt.federation.connector;

import java.util.List;

/**
 * Rows that change a standing table instead of replacing it. Each landing names one of that table's columns and has its
 * declaration, so no value is converted on the way in. The table's other columns take their defaults in new rows.
 *
 * @param key empty for an append. Two keys match where DuckDB would find each pair of parts not distinct: NULL matches
 *     NULL, and text compares by its bytes whatever the collation. No two rows of a merge have one key
 * @param updated the columns that a merge sets in a matching row; may be empty
 */
public record Delta(Strategy strategy, List<String> key, List<String> updated) {
    public enum Strategy {
        APPEND,
        /** Updates the rows that match, and inserts the others. */
        MERGE,
        /** Deletes every row that matches, then inserts all. */
        DELETE_INSERT
    }
}
