package dev.dvt.connectors.trino;

import static java.util.Objects.requireNonNullElse;

import dev.dvt.federation.error.DvtException;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.OptionalLong;
import org.slf4j.LoggerFactory;

/**
 * What a catalog knows of a table's size, which may be nothing.
 *
 * @param distinct by the column's name
 */
record Statistics(OptionalLong rows, Map<String, Long> distinct, Instant readAt) {
    static Statistics of(TableName table, Session session) {
        Map<String, Long> counts = new HashMap<>();
        try {
            // The last row has no column's name, and the table's count.
            session.query("SHOW STATS FOR " + table.sql(), row -> {
                String column = requireNonNullElse(row.getString("column_name"), "");
                if (row.getObject(column.isEmpty() ? "row_count" : "distinct_values_count") instanceof Number count) {
                    counts.put(column, count.longValue());
                }
                return column;
            });
        } catch (DvtException failure) {
            session.step().throwIfCancelled();
            LoggerFactory.getLogger(Statistics.class).debug("Cannot read the statistics of {}", table, failure);
        }
        Long rows = counts.remove("");
        return new Statistics(rows == null ? OptionalLong.empty() : OptionalLong.of(rows), counts, Instant.now());
    }
}
