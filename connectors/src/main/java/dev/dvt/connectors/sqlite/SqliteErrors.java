package dev.dvt.connectors.sqlite;

import dev.dvt.federation.connector.Step;
import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.error.ErrorCode;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.function.BiFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.sqlite.SQLiteErrorCode;

/** Gives SQLite's errors their codes. */
final class SqliteErrors {
    /** The driver wraps SQLite's own message in a general one. */
    private static final Pattern WRAPPED = Pattern.compile("(?s)\\[SQLITE_\\w+] [^(]*\\((.*)\\)");

    private SqliteErrors() {}

    /** The action completes "Cannot ...". */
    static DvtException classify(String action, Path file, SQLException failure, Step step) {
        if (step.isCancelled()) {
            return DvtException.cancelled();
        }
        String message = "Cannot " + action + " in " + file + ": " + reason(failure);
        BiFunction<ErrorCode, String, DvtException> coded =
                (code, hint) -> new DvtException(code, message, hint, failure);
        return switch (SQLiteErrorCode.getErrorCode(failure.getErrorCode() & 0xFF)) {
            case SQLITE_INTERRUPT -> DvtException.cancelled();
            case SQLITE_BUSY, SQLITE_LOCKED, SQLITE_PROTOCOL ->
                coded.apply(ErrorCode.BUSY, "end the transaction of the program that holds the file");
            case SQLITE_CONSTRAINT, SQLITE_MISMATCH ->
                coded.apply(ErrorCode.ROWS_REJECTED, "mend the rows, or drop the constraint or index");
            case SQLITE_NOTADB, SQLITE_CORRUPT ->
                coded.apply(ErrorCode.MALFORMED_FILE, "check that the path names a sound, unencrypted SQLite file");
            case SQLITE_CANTOPEN -> coded.apply(ErrorCode.UNREACHABLE, "check the path and its permissions");
            case SQLITE_READONLY, SQLITE_PERM ->
                coded.apply(ErrorCode.PERMISSION_DENIED, "make the file and its folder writable");
            case SQLITE_FULL, SQLITE_IOERR ->
                coded.apply(
                        ErrorCode.STORAGE_FAILED,
                        "free some space beside the file and in the temporary folder, which SQLITE_TMPDIR moves");
            default -> coded.apply(ErrorCode.ENGINE_FAILED, "check the table or view with the sqlite3 shell");
        };
    }

    static String reason(SQLException failure) {
        String text = String.valueOf(failure.getMessage());
        Matcher wrapped = WRAPPED.matcher(text);
        return wrapped.matches() ? wrapped.group(1) : text;
    }

    static boolean lacksColumn(SQLException failure) {
        return reason(failure).startsWith("no such column");
    }
}
