package dev.dvt.connectors.mysql;

import dev.dvt.federation.connector.Step;
import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.error.ErrorCode;
import java.sql.SQLException;
import java.util.regex.Pattern;

/** Gives each failure of the server or the driver its code. */
final class Errors {
    static final int UNKNOWN_COLUMN = 1054;
    static final int ROW_TOO_LARGE = 1118;

    private static final Pattern CONNECTION_NUMBER = Pattern.compile("\\(conn=-?\\d+\\) ");

    private Errors() {}

    static boolean isMissingTable(SQLException failure) {
        return code(failure) == ErrorCode.TABLE_NOT_FOUND;
    }

    static DvtException of(String action, SQLException failure, Step step) {
        return step.isCancelled() ? DvtException.cancelled() : coded(code(failure), action, failure);
    }

    /** A server that has never answered is not waited for. */
    static DvtException ofLogin(String output, SQLException failure, boolean answeredBefore) {
        // A pool that gives up waiting reports the last refusal as the cause.
        SQLException refusal = failure.getCause() instanceof SQLException cause ? cause : failure;
        ErrorCode code = switch (refusal.getErrorCode()) {
            case 1044, 1045, 1129, 1130, 1251, 1698, 1820, 1862, 3118, 3159, 4151 -> ErrorCode.LOGIN_REFUSED;
            default -> code(refusal);
        };
        if (refusal.getErrorCode() <= 0 && !answeredBefore) {
            code = ErrorCode.UNREACHABLE;
        }
        return coded(code, "connect to " + output, refusal);
    }

    static ErrorCode code(SQLException failure) {
        return switch (failure.getErrorCode()) {
            case 1049, 1146 -> ErrorCode.TABLE_NOT_FOUND;
            case 1044, 1045, 1142, 1143, 1227, 1370 -> ErrorCode.PERMISSION_DENIED;
            case 1205, 1213, 1412, 3058 -> ErrorCode.BUSY;
            case 1040, 1053, 1203, 1226, 1927, 4031 -> ErrorCode.CONNECTION_LOST;
            case 1048, 1062, 1138, 1263, 1364, 1451, 1452, 1526, 1586, 1644, 3819, 4025 -> ErrorCode.ROWS_REJECTED;
            case ROW_TOO_LARGE, 1153, 1264, 1265, 1292, 1366, 1406, 3140, 3157 -> ErrorCode.UNLANDABLE_VALUE;
            default ->
                String.valueOf(failure.getSQLState()).startsWith("08")
                        ? ErrorCode.CONNECTION_LOST
                        : ErrorCode.ENGINE_FAILED;
        };
    }

    static DvtException coded(ErrorCode code, String action, SQLException failure) {
        String reason =
                CONNECTION_NUMBER.matcher(String.valueOf(failure.getMessage())).replaceAll("");
        return new DvtException(code, "Cannot " + action + ": " + reason, hint(code), failure);
    }

    static DvtException unlandable(String column, String reason) {
        return new DvtException(
                ErrorCode.UNLANDABLE_VALUE,
                "Cannot land column " + column + ", " + reason,
                hint(ErrorCode.UNLANDABLE_VALUE));
    }

    static String hint(ErrorCode code) {
        return switch (code) {
            case LOGIN_REFUSED -> "check username and password in profiles.yml";
            case UNREACHABLE -> "check server and port in profiles.yml, and that the server runs";
            case CONNECTION_LOST -> "check the server and the network, then run it again";
            case BUSY -> "end the transaction that holds the table, then run it again";
            case PERMISSION_DENIED -> "grant the privilege to the output's user";
            case TABLE_NOT_FOUND -> "check the schema and the name, including their case";
            case ROWS_REJECTED -> "correct the model's rows, or drop the constraint";
            case UNLANDABLE_VALUE -> "cast or filter the column in the model";
            default -> "see the server's error log";
        };
    }
}
