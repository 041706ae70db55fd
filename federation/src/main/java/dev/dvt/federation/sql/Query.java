package dev.dvt.federation.sql;

import dev.dvt.federation.types.Column;
import java.util.List;

/**
 * A SELECT in an engine's dialect.
 *
 * @param sql its columns are named as by {@link #columnName}
 * @param tables those that it reads, at least one
 */
public record Query(String sql, List<Column> columns, List<SqlTable> tables) {
    public static String columnName(int position) {
        return "c" + position;
    }

    /** About how many rows its tables hold together, as far as that is known. */
    public long tableRows() {
        return tables.stream().mapToLong(table -> table.rows().orElse(0)).sum();
    }
}
