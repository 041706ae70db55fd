package dev.dvt.connectors.s3;

import dev.dvt.connectors.bucket.RequestErrors;
import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.error.ErrorCode;
import software.amazon.awssdk.awscore.exception.AwsServiceException;

/** Codes the SDK's failures. */
final class S3Errors {
    private static final RequestErrors.Advice ADVICE = new RequestErrors.Advice(
            "check the output's access_key_id and secret_access_key, or AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY",
            "allow s3:ListBucket, GetObject, PutObject, DeleteObject and AbortMultipartUpload",
            "check the output's region and endpoint_url, or AWS_REGION and AWS_ENDPOINT_URL_S3");

    private final RequestErrors errors;

    S3Errors(String action, String url) {
        errors = new RequestErrors(action, url, ADVICE);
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
        return String.valueOf(failure.getMessage()).contains("Unable to load credentials")
                ? errors.noCredentials()
                : errors.unanswered(failure);
    }

    /** S3's statuses are coarser than its codes, and some failures come within a successful answer. */
    DvtException answered(int status, String code) {
        return switch (code) {
            case "NoSuchBucket" -> errors.noBucket();
            case "InvalidAccessKeyId", "SignatureDoesNotMatch", "InvalidToken", "InvalidTokenId", "ExpiredToken" ->
                errors.answered(401, code);
            case "AccessDenied" -> errors.answered(403, code);
            case "PermanentRedirect", "AuthorizationHeaderMalformed", "IllegalLocationConstraintException" ->
                errors.error(
                        ErrorCode.UNREACHABLE,
                        "the bucket is in another region (" + code + ")",
                        "set the output's region, or AWS_REGION, to the bucket's");
            case "SlowDown", "ConditionalRequestConflict", "OperationAborted" -> errors.answered(429, code);
            case "RequestTimeout", "InternalError", "IncompleteBody" -> errors.answered(500, code);
            default -> errors.answered(status, code);
        };
    }
}
