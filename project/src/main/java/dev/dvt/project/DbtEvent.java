package dev.dvt.project;

import org.jspecify.annotations.Nullable;

/**
 * One line of dbt's output, with secrets removed.
 *
 * @param name dbt's name for the event, such as {@code LogModelResult}, or {@link #TEXT}
 * @param level debug, info, warn or error
 * @param message the console line without its timestamp; coloured unless the invocation forbids colours
 * @param uniqueId the node that the event is about
 * @param json the event as dbt logged it; empty for {@link #TEXT}
 */
public record DbtEvent(
        String name,
        String level,
        String message,
        @Nullable String uniqueId,
        String json) {
    /** A line that is printed as it is, whatever the log format: data, as from {@code ls}, or a Python traceback. */
    public static final String TEXT = "Text";
}
