package dev.dvt.connectors;

import dev.dvt.connectors.s3.S3Engine;
import dev.dvt.federation.connector.Output;
import dev.dvt.federation.store.Bucket;
import java.util.Optional;
import java.util.function.Function;

/** The bucket through which an output takes bulk loads: another output, which its {@code staging} names. */
public final class StagingBuckets {
    private StagingBuckets() {}

    /** Sends no request yet. Empty if the output names none. */
    public static Optional<Bucket> of(Output output, Function<String, Output> outputs) {
        return output.text("staging").map(outputs).map(bucket -> {
            if (!bucket.type().equals("s3")) {
                throw output.invalid("its staging is not an output of type s3: " + bucket, "correct staging");
            }
            return new S3Engine().bucket(bucket);
        });
    }
}
