package dev.dvt.connectors.s3;

import dev.dvt.connectors.bucket.FileParts;
import dev.dvt.federation.store.Bucket;
import java.io.ByteArrayInputStream;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.CompletedPart;
import software.amazon.awssdk.services.s3.model.PutObjectResponse;

/** Sends files to one bucket, large ones in parts. */
final class Uploads {
    /** The headers by which a write is conditional, and the metadata of its object. */
    record Terms(@Nullable String ifMatch, @Nullable String ifNoneMatch, Map<String, String> metadata) {
        static final Terms NONE = new Terms(null, null, Map.of());

        static Terms expecting(@Nullable String version, @Nullable String digest) {
            return new Terms(
                    version, version == null ? "*" : null, digest == null ? Map.of() : Map.of(Bucket.DIGEST, digest));
        }
    }

    private final S3Client client;
    private final String bucket;
    private final FileParts parts = new FileParts();

    Uploads(S3Client client, String bucket) {
        this.client = client;
        this.bucket = bucket;
    }

    PutObjectResponse put(String key, byte[] content, Terms terms) {
        return client.putObject(
                put -> put.bucket(bucket)
                        .key(key)
                        .ifMatch(terms.ifMatch())
                        .ifNoneMatch(terms.ifNoneMatch())
                        .metadata(terms.metadata()),
                body(content));
    }

    void send(String key, Path file, Terms terms) {
        if (FileParts.isOnePart(file)) {
            parts.send(file, (_, content) -> put(key, content, terms));
            return;
        }
        String upload = client.createMultipartUpload(
                        create -> create.bucket(bucket).key(key).metadata(terms.metadata()))
                .uploadId();
        try {
            List<CompletedPart> sent = parts.send(
                    file,
                    (number, content) -> CompletedPart.builder()
                            .partNumber(number)
                            .eTag(client.uploadPart(
                                            part -> part.bucket(bucket)
                                                    .key(key)
                                                    .uploadId(upload)
                                                    .partNumber(number),
                                            body(content))
                                    .eTag())
                            .build());
            client.completeMultipartUpload(complete -> complete.bucket(bucket)
                    .key(key)
                    .uploadId(upload)
                    .ifMatch(terms.ifMatch())
                    .ifNoneMatch(terms.ifNoneMatch())
                    .multipartUpload(all -> all.parts(sent)));
        } catch (RuntimeException failure) {
            abort(key, upload);
            throw failure;
        }
    }

    /** The SDK would copy an array. */
    private static RequestBody body(byte[] content) {
        return RequestBody.fromContentProvider(
                () -> new ByteArrayInputStream(content), content.length, "application/octet-stream");
    }

    private void abort(String key, String upload) {
        // The SDK sends nothing from an interrupted thread.
        boolean interrupted = Thread.interrupted();
        try {
            client.abortMultipartUpload(abort -> abort.bucket(bucket).key(key).uploadId(upload));
        } catch (SdkException failure) {
            LoggerFactory.getLogger(Uploads.class)
                    .debug("Parts may remain", new S3Errors("abort an upload", key).of(failure));
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }
}
