package dev.dvt.project;

import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * How a node or a hook ended, in the words of run_results.json.
 *
 * @param status success, error or skipped; for a test pass, warn, fail, error or skipped; or another of dbt's
 * @param startedAt in milliseconds since 1970
 * @param rows how many rows were written, where that is known
 * @param failures how many rows a test found
 */
public record NodeResult(
        String uniqueId,
        String status,
        @Nullable String message,
        long startedAt,
        double seconds,
        @Nullable Long rows,
        @Nullable Long failures) {
    public static final String SUCCESS = "success";
    public static final String ERROR = "error";
    public static final String SKIPPED = "skipped";

    private static final Set<String> FAILED = Set.of(ERROR, "fail", "runtime error", "partial success");

    public static NodeResult skipped(String uniqueId) {
        return new NodeResult(uniqueId, SKIPPED, null, 0, 0, null, null);
    }

    /** Whether the command must exit with 1. */
    public boolean failed() {
        return FAILED.contains(status);
    }

    /** Whether the nodes that wait for this one must be skipped. */
    public boolean blocksDescendants() {
        return failed() || status.equals(SKIPPED);
    }
}
