package dev.dvt.federation.model;

import dev.dvt.federation.connector.Delta;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An {@code f_incremental}'s settings. Column names are as the user wrote them.
 *
 * @param strategy APPEND wherever the key is empty
 * @param lookback a number, or an interval such as {@code 3 days}
 * @param updateOnly dbt's {@code merge_update_columns}; empty for all
 * @param updateExcept dbt's {@code merge_exclude_columns}
 */
public record Increment(
        Delta.Strategy strategy,
        List<String> key,
        OnSchemaChange onSchemaChange,
        @Nullable String watermark,
        @Nullable String lookback,
        List<String> updateOnly,
        List<String> updateExcept) {
    public enum OnSchemaChange {
        IGNORE,
        FAIL,
        APPEND_NEW_COLUMNS,
        SYNC_ALL_COLUMNS
    }
}
