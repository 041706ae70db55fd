package dev.dvt.connectors.s3;

import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.error.ErrorCode;
import java.io.IOException;
import java.net.UnknownHostException;
import java.nio.file.FileSystemException;
import java.security.cert.CertificateException;
import software.amazon.awssdk.awscore.exception.AwsServiceException;

/**
 * Codes the SDK's failures. Neither the server's nor the SDK's own text is passed on, not even as a cause, because both
 * can quote a request's signed headers.
 */
final class S3Errors {
    private static final String CREDENTIALS = "AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY and AWS_SESSION_TOKEN";

    private final String action;
    private final String url;

    S3Errors(String action, String url) {
        this.action = action;
        this.url = url;
    }

    static String code(AwsServiceException failure) {
        return failure.awsErrorDetails() == null || failure.awsErrorDetails().errorCode() == null
                ? "HTTP " + failure.statusCode()
                : failure.awsErrorDetails().errorCode();
    }

    DvtException of(Exception failure) {
        if (failure instanceof AwsServiceException answer) {
            return answered(answer.isThrottlingException() ? 429 : answer.statusCode(), code(answer));
        }
        if (String.valueOf(failure.getMessage()).contains("Unable to load credentials")) {
            return error(ErrorCode.LOGIN_REFUSED, "no AWS credentials were found", "set " + CREDENTIALS);
        }
        IOException broken = null;
        for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
            if (cause instanceof UnknownHostException || cause instanceof CertificateException) {
                return error(
                        ErrorCode.UNREACHABLE,
                        "the server is unknown or not trusted (" + cause + ")",
                        "check AWS_REGION, AWS_ENDPOINT_URL_S3 and the server's certificate");
            }
            if (cause instanceof FileSystemException local) {
                return error(
                        ErrorCode.STORAGE_FAILED, "a local file failed (" + local + ")", "check the scratch folder");
            }
            if (cause instanceof IOException network) {
                broken = network;
            }
        }
        if (broken != null) {
            return error(
                    ErrorCode.CONNECTION_LOST,
                    "the connection failed (" + broken + ")",
                    "check the network, and that the server is up");
        }
        if (Thread.currentThread().isInterrupted()) {
            return DvtException.cancelled();
        }
        return error(
                ErrorCode.ENGINE_FAILED,
                "the request failed (" + failure.getClass().getSimpleName() + ")",
                "check the AWS_ variables, and that the endpoint is an S3 server");
    }

    DvtException answered(int status, String code) {
        String said = " (" + code + ")";
        return switch (code) {
            case "NoSuchBucket" ->
                error(ErrorCode.UNREACHABLE, "the bucket does not exist", "create the bucket, or correct its name");
            case "InvalidAccessKeyId", "SignatureDoesNotMatch", "InvalidToken", "InvalidTokenId", "ExpiredToken" ->
                error(ErrorCode.LOGIN_REFUSED, "the server refused the key" + said, "check " + CREDENTIALS);
            case "AccessDenied" ->
                error(
                        ErrorCode.PERMISSION_DENIED,
                        "access is denied",
                        "allow s3:ListBucket, GetObject, PutObject, DeleteObject and AbortMultipartUpload");
            case "PermanentRedirect", "AuthorizationHeaderMalformed", "IllegalLocationConstraintException" ->
                error(
                        ErrorCode.UNREACHABLE,
                        "the bucket is in another region" + said,
                        "set AWS_REGION to the bucket's");
            case "SlowDown", "ConditionalRequestConflict", "OperationAborted" -> busy(said);
            case "RequestTimeout", "InternalError", "IncompleteBody" -> failing(said);
            default ->
                switch (status) {
                    case 429 -> busy(said);
                    case 408 -> failing(said);
                    // 501 is a missing feature, and 507 a full disk.
                    default ->
                        status >= 500 && status != 501 && status != 507
                                ? failing(said)
                                : error(ErrorCode.ENGINE_FAILED, "the server refused" + said, "see the server's log");
                };
        };
    }

    private DvtException busy(String said) {
        return error(ErrorCode.BUSY, "the server is busy" + said, "try again");
    }

    private DvtException failing(String said) {
        return error(ErrorCode.CONNECTION_LOST, "the server failed" + said, "try again");
    }

    private DvtException error(ErrorCode code, String why, String hint) {
        return new DvtException(code, "Cannot " + action + ", " + why + ": " + url, hint);
    }
}
