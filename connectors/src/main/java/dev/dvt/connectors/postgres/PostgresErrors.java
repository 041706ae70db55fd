package dev.dvt.connectors.postgres;

import static java.util.Objects.requireNonNullElse;

import dev.dvt.federation.connector.Step;
import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.error.ErrorCode;
import dev.dvt.federation.names.Address;
import java.sql.SQLException;
import java.sql.SQLTransientConnectionException;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.postgresql.util.PSQLException;
import org.postgresql.util.ServerErrorMessage;

/** Gives the server's failures their codes, by SQLSTATE. */
final class PostgresErrors {
    static final String NO_ANSWER = "08001";
    static final String REJECTED = "08004";

    private static final String NO_PRIVILEGE = "42501";
    private static final Pattern COPY_COLUMN = Pattern.compile("COPY [^,]+, line \\d+, column (.+)");

    private PostgresErrors() {}

    static String state(SQLException failure) {
        return requireNonNullElse(failure.getSQLState(), "");
    }

    static boolean isUnanswered(SQLException failure) {
        return state(failure).startsWith("08") && !state(failure).equals(REJECTED);
    }

    static boolean isMissing(SQLException failure) {
        return Set.of("42P01", "3F000").contains(state(failure));
    }

    static boolean isLockConflict(SQLException failure) {
        return Set.of("55P03", "40P01").contains(state(failure));
    }

    /** Whether a definition names a column that is gone, or does not suit its new type. */
    static boolean isMisfit(SQLException failure) {
        return state(failure).matches("(42|22|0A)...") && !isDenied(failure);
    }

    static boolean isDenied(SQLException failure) {
        return state(failure).equals(NO_PRIVILEGE);
    }

    static DvtException reading(Address address, SQLException failure, Step step) {
        String action = "read " + address;
        if (isMissing(failure)) {
            return tableNotFound(address);
        }
        if (Set.of("22021", "22P05").contains(state(failure))) {
            return error(ErrorCode.UNREADABLE_VALUE, action, failure, "correct the text, or leave its column out");
        }
        return classify(action, failure, step);
    }

    static DvtException tableNotFound(Address address) {
        return new DvtException(
                ErrorCode.TABLE_NOT_FOUND,
                "Cannot read a table that does not exist: " + address,
                "check its database, schema and name, whose case must match");
    }

    /** For the COPY into a staging table, where the server checks each value against its column. */
    static DvtException loading(Address address, SQLException failure, Step step) {
        if (!state(failure).matches("(22|54)...|42701")) {
            return classify("load " + address, failure, step);
        }
        String context = report(failure).map(ServerErrorMessage::getWhere).orElse("");
        Matcher column = COPY_COLUMN.matcher(context);
        String what = column.find() ? "column " + column.group(1) + " of " + address : address + " " + context;
        return error(
                ErrorCode.UNLANDABLE_VALUE,
                "land " + what.strip(),
                failure,
                "cast or clean the column in the model; PostgreSQL's text cannot hold U+0000");
    }

    static DvtException classify(String action, SQLException failure, Step step) {
        if (step.isCancelled()) {
            return DvtException.cancelled();
        }
        // The pool reports a timeout when a server that it once reached stops taking connections.
        boolean wasReached = failure instanceof SQLTransientConnectionException;
        SQLException cause = wasReached && failure.getCause() instanceof SQLException last ? last : failure;
        String state = state(cause);
        if (state.matches("28...|3D000|" + REJECTED)) {
            return error(ErrorCode.LOGIN_REFUSED, action, cause, "check user, password, dbname and sslmode");
        }
        if (state.equals(NO_ANSWER) && !wasReached) {
            return error(ErrorCode.UNREACHABLE, action, cause, "check host, port and the ssl fields");
        }
        if (wasReached
                || state.matches("08...|57P0.|53300|25P03")
                || "Connection is closed".equals(cause.getMessage())) {
            return error(ErrorCode.CONNECTION_LOST, action, cause, "check the server's log, then run again");
        }
        return switch (state) {
            case "40001", "40P01", "55P03" ->
                error(ErrorCode.BUSY, action, cause, "run again when the other transaction has ended");
            case NO_PRIVILEGE -> error(ErrorCode.PERMISSION_DENIED, action, cause, "grant it to the output's user");
            case "2BP01" -> error(ErrorCode.DEPENDENT_OBJECT, action, cause, "drop that object, or keep the columns");
            default ->
                state.startsWith("23")
                        ? error(ErrorCode.ROWS_REJECTED, action, cause, "correct the rows, or drop the constraint")
                        : error(ErrorCode.ENGINE_FAILED, action, cause, "see the server's log");
        };
    }

    /** The server's own words, on one line. */
    static String reason(SQLException failure) {
        return report(failure)
                .map(report ->
                        report.getMessage() + (report.getDetail() == null ? "" : " (" + report.getDetail() + ")"))
                .orElse(String.valueOf(failure.getMessage()))
                .replace('\n', ' ')
                .replaceFirst("\\.$", "");
    }

    private static Optional<ServerErrorMessage> report(SQLException failure) {
        return failure instanceof PSQLException reported
                ? Optional.ofNullable(reported.getServerErrorMessage())
                : Optional.empty();
    }

    private static DvtException error(ErrorCode code, String action, SQLException failure, String hint) {
        return new DvtException(code, "Cannot " + action + ": " + reason(failure), hint, failure);
    }
}
