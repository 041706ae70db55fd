package dev.dvt.connectors;

import dev.dvt.connectors.s3.S3Bucket;
import dev.dvt.federation.connector.Output;
import dev.dvt.federation.store.Bucket;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** The bucket through which an output takes bulk loads: another output, which its {@code staging} names. */
public final class StagingBuckets {
    private static final Map<String, String> S3_VARIABLES = Map.of(
            "access_key_id", "AWS_ACCESS_KEY_ID",
            "secret_access_key", "AWS_SECRET_ACCESS_KEY",
            "session_token", "AWS_SESSION_TOKEN",
            "region", "AWS_REGION",
            "endpoint_url", "AWS_ENDPOINT_URL_S3");

    private StagingBuckets() {}

    /** Sends no request yet. Empty if the output names none. */
    public static Optional<Bucket> of(Output output, Function<String, Output> outputs) {
        return output.text("staging").map(outputs).map(bucket -> {
            if (!bucket.type().equals("s3")) {
                throw output.invalid("its staging is not an output of type s3: " + bucket, "correct staging");
            }
            Map<String, String> variables = new HashMap<>(Map.of("AWS_REGION", "us-east-1"));
            S3_VARIABLES.forEach(
                    (field, variable) -> bucket.text(field).ifPresent(value -> variables.put(variable, value)));
            String prefix = bucket.text("prefix").orElse("").replaceFirst("^/+", "");
            return S3Bucket.open(S3Bucket.SCHEME + bucket.requiredText("bucket") + "/" + prefix, variables);
        });
    }
}
