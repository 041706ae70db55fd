package dev.dvt.connectors.trino;

import static java.util.Objects.requireNonNullElse;

import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.error.ErrorCode;
import java.sql.SQLException;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Gives each failure of the server or the driver its code. The numbers are Trino's StandardErrorCode. */
final class Errors {
    private static final int NOT_FOUND = 5;
    private static final int SCHEMA_NOT_FOUND = 45;
    private static final int FIRST_INTERNAL = 0x1_0000;
    private static final Pattern PREAMBLE = Pattern.compile("^Query failed \\(#\\w+\\): (line \\d+:\\d+: )?");
    private static final Pattern REFUSED = Pattern.compile("Authentication failed|statusCode=40[13]\\b");

    private Errors() {}

    /** A server that has never answered is not waited for. */
    static DvtException of(String action, SQLException failure, boolean answeredBefore) {
        String reason = PREAMBLE.matcher(String.valueOf(failure.getMessage())).replaceFirst("");
        ErrorCode code;
        if (reason.length() < String.valueOf(failure.getMessage()).length()) {
            code = ofServer(failure.getErrorCode(), reason);
        } else {
            Throwable root = Stream.<Throwable>iterate(failure, Objects::nonNull, Throwable::getCause)
                    .reduce(failure, (_, cause) -> cause);
            reason = requireNonNullElse(root.getMessage(), root.toString())
                    .lines()
                    .findFirst()
                    .orElse("");
            code = REFUSED.matcher(reason).find()
                    ? ErrorCode.LOGIN_REFUSED
                    : answeredBefore ? ErrorCode.CONNECTION_LOST : ErrorCode.UNREACHABLE;
        }
        return new DvtException(code, "Cannot " + action + ": " + reason, hint(code), failure);
    }

    private static ErrorCode ofServer(int number, String reason) {
        return switch (number) {
            case 4 -> ErrorCode.PERMISSION_DENIED;
            case 44, SCHEMA_NOT_FOUND, 46 -> ErrorCode.TABLE_NOT_FOUND;
            case NOT_FOUND -> reason.startsWith("Schema ") ? ErrorCode.TABLE_NOT_FOUND : ErrorCode.ENGINE_FAILED;
            // A call of fail, a division by zero, a bad cast, and a number out of range.
            case 0, 8, 9, 19 -> ErrorCode.QUERY_FAILED;
            // An abandoned query; then a node that is lost, starting or stopping.
            case 2, 0x1_0001, 0x1_0003, 0x1_0004, 0x1_0005, 0x1_0006, 0x1_0009, 0x1_000C, 0x1_0016, 0x1_001B ->
                ErrorCode.CONNECTION_LOST;
            // Iceberg's commit, which may have taken effect.
            case 0x504_000C -> ErrorCode.CONNECTION_LOST;
            // A full queue, or a cluster out of memory.
            case 0x2_0002, 0x2_0004 -> ErrorCode.BUSY;
            default -> ErrorCode.ENGINE_FAILED;
        };
    }

    static DvtException sourceChanged(String action) {
        return new DvtException(
                ErrorCode.SOURCE_CHANGED, "Cannot " + action + ", its columns have changed", "run the model again");
    }

    static boolean isMissingSchema(DvtException failure) {
        return failure.code() == ErrorCode.TABLE_NOT_FOUND
                && failure.getCause() instanceof SQLException cause
                && (cause.getErrorCode() == NOT_FOUND || cause.getErrorCode() == SCHEMA_NOT_FOUND);
    }

    /** Whether the server found the statement wrong, as against failing to run it. */
    static boolean isRejection(DvtException failure) {
        return (failure.code() == ErrorCode.ENGINE_FAILED || failure.code() == ErrorCode.TABLE_NOT_FOUND)
                && failure.getCause() instanceof SQLException cause
                && cause.getErrorCode() < FIRST_INTERNAL;
    }

    private static String hint(ErrorCode code) {
        return switch (code) {
            case LOGIN_REFUSED -> "check method, user and the password, token or certificate in profiles.yml";
            case UNREACHABLE ->
                "check host, port and http_scheme in profiles.yml, and name a private authority's certificate in cert";
            case CONNECTION_LOST, BUSY -> "check the cluster and the network, then run it again";
            case PERMISSION_DENIED -> "grant the privilege to the output's user";
            case TABLE_NOT_FOUND -> "check the catalog, the schema and the name";
            case QUERY_FAILED -> "correct the model's SQL or the data";
            default -> "see the query in Trino's web UI";
        };
    }
}
