package dev.dvt.connectors.bucket;

import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.error.ErrorCode;
import java.io.IOException;
import java.net.UnknownHostException;
import java.nio.channels.UnresolvedAddressException;
import java.nio.file.FileSystemException;
import java.security.cert.CertificateException;
import java.util.concurrent.TimeoutException;

/**
 * Codes the failures of a request to a bucket. Neither the server's nor the SDK's own text is passed on, not even as a
 * cause, because both can quote a request's signed headers.
 */
public record RequestErrors(String action, String url, Advice advice) {
    /** The hints that differ between clouds. */
    public record Advice(String credentials, String permissions, String endpoint) {}

    /** For a failure that is no answer of the server. */
    public DvtException unanswered(Exception failure) {
        if (Thread.currentThread().isInterrupted()) {
            return DvtException.cancelled();
        }
        Throwable broken = null;
        for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
            if (cause instanceof DvtException coded) {
                return coded;
            }
            if (cause instanceof UnknownHostException
                    || cause instanceof UnresolvedAddressException
                    || cause instanceof CertificateException) {
                return error(
                        ErrorCode.UNREACHABLE,
                        "the server is unknown or not trusted (" + cause + ")",
                        advice.endpoint() + ", and the server's certificate");
            }
            if (cause instanceof FileSystemException local) {
                return error(
                        ErrorCode.STORAGE_FAILED, "a local file failed (" + local + ")", "check the scratch folder");
            }
            if (cause instanceof IOException || cause instanceof TimeoutException) {
                broken = cause;
            }
        }
        return broken != null
                ? error(
                        ErrorCode.CONNECTION_LOST,
                        "the connection failed (" + broken + ")",
                        "check the network, and that the server is up")
                : error(
                        ErrorCode.ENGINE_FAILED,
                        "the request failed (" + failure.getClass().getSimpleName() + ")",
                        advice.endpoint());
    }

    /** @param code the server's name for the error */
    public DvtException answered(int status, String code) {
        String said = " (" + code + ")";
        return switch (status) {
            case 401 -> error(ErrorCode.LOGIN_REFUSED, "the server refused the key" + said, advice.credentials());
            case 403 -> error(ErrorCode.PERMISSION_DENIED, "access is denied", advice.permissions());
            case 429, 503 -> error(ErrorCode.BUSY, "the server is busy" + said, "try again");
            // 501 is a missing feature, and 507 a full disk.
            default ->
                status == 408 || (status >= 500 && status != 501 && status != 507)
                        ? error(ErrorCode.CONNECTION_LOST, "the server failed" + said, "try again")
                        : error(ErrorCode.ENGINE_FAILED, "the server refused" + said, "see the server's log");
        };
    }

    public DvtException noBucket() {
        return error(ErrorCode.UNREACHABLE, "the bucket does not exist", "create the bucket, or correct its name");
    }

    public DvtException noCredentials() {
        return error(ErrorCode.LOGIN_REFUSED, "no credentials were found", advice.credentials());
    }

    public DvtException error(ErrorCode code, String why, String hint) {
        return new DvtException(code, "Cannot " + action + ", " + why + ": " + url, hint);
    }
}
