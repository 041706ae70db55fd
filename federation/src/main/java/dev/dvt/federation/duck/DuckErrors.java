package dev.dvt.federation.duck;

import dev.dvt.federation.connector.Step;
import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.error.ErrorCode;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Gives DuckDB's errors their codes. */
public final class DuckErrors {
    private static final Pattern CATEGORY = Pattern.compile("(?:java\\.sql\\.SQLException: )*([A-Za-z ]+?) Error: ");
    private static final String JDBC_PREAMBLE = "(?s)^.*?closed pending query result\\s*Error: ";

    private static final String ARROW_WRAPPER =
            "(?s)^\\[errno -?\\d+] CDataJniException\\{errno=-?\\d+, message=(.*)}$";
    private static final String UNREADABLE = "DVT cannot read a value: ";

    private static final String HINT = " DVT hints: ";
    private static final String UNLANDABLE = "DVT cannot land a value: ";

    private DuckErrors() {}

    /** As {@link #unreadableSql}, for {@link ErrorCode#UNLANDABLE_VALUE}. */
    public static String unlandableSql(String messageSql) {
        return "error(" + Duck.literal(UNLANDABLE) + " || " + messageSql + ")";
    }

    /** An expression that fails its query as {@link ErrorCode#UNREADABLE_VALUE}, with the message that the SQL gives. */
    public static String unreadableSql(String messageSql) {
        return "error(" + Duck.literal(UNREADABLE) + " || " + messageSql + ")";
    }

    /** The same, with a hint of its own. */
    public static String unreadableSql(String messageSql, String hint) {
        return unreadableSql(messageSql + " || " + Duck.literal(HINT + hint));
    }

    /** The action completes "Cannot ...". */
    public static DvtException classify(String action, Exception failure, Step step) {
        if (step.isCancelled()) {
            return DvtException.cancelled();
        }
        String text = String.valueOf(failure.getMessage())
                .replaceFirst(JDBC_PREAMBLE, "")
                .replaceFirst(ARROW_WRAPPER, "$1")
                .strip();
        Matcher category = CATEGORY.matcher(text);
        boolean categorised = category.lookingAt();
        if (categorised && text.startsWith(UNREADABLE, category.end())) {
            int hint = text.lastIndexOf(HINT);
            return new DvtException(
                    ErrorCode.UNREADABLE_VALUE,
                    text.substring(category.end() + UNREADABLE.length(), hint < 0 ? text.length() : hint),
                    hint < 0
                            ? "leave the column out of the model, or change the value at its source"
                            : text.substring(hint + HINT.length()),
                    failure);
        }
        if (categorised && text.startsWith(UNLANDABLE, category.end())) {
            return new DvtException(
                    ErrorCode.UNLANDABLE_VALUE,
                    text.substring(category.end() + UNLANDABLE.length()),
                    "cast or round it in the model, or let the column widen: on_schema_change='sync_all_columns', --full-refresh or the contract",
                    failure);
        }
        String message = "Cannot " + action + ": " + (categorised ? text.substring(category.end()) : text);
        return switch (categorised ? category.group(1) : "") {
            case "Parser", "Syntax", "Binder", "Catalog", "Not implemented" ->
                new DvtException(
                        ErrorCode.INVALID_SQL,
                        message,
                        "correct the SQL; a federated model is written in DuckDB's dialect",
                        failure);
            case "Out of Memory" ->
                new DvtException(
                        ErrorCode.OUT_OF_MEMORY,
                        message.lines().findFirst().orElse(message),
                        "raise federation_memory_limit in dvt_project.yml, or free some disk",
                        failure);
            case "IO" ->
                new DvtException(
                        ErrorCode.STORAGE_FAILED,
                        message,
                        "check the file, its permissions and the free space",
                        failure);
            default ->
                new DvtException(
                        ErrorCode.QUERY_FAILED, message, "mend the data, or make the SQL allow for it", failure);
        };
    }
}
