package dev.dvt.connectors.s3;

import dev.dvt.federation.error.DvtException;
import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Semaphore;
import java.util.function.Function;
import java.util.stream.Gatherers;
import java.util.stream.IntStream;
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
            return new Terms(version, version == null ? "*" : null, digest == null ? Map.of() : Map.of(DIGEST, digest));
        }
    }

    static final String DIGEST = "dvtsha256";

    private static final long PART_BYTES = 8L << 20;
    private static final int MOST_PARTS = 10_000;
    private static final int PARTS_AT_ONCE = 4;

    private final S3Client client;
    private final String bucket;

    /** A part is in memory while it is sent, so the limit holds for all files together. */
    private final Semaphore sending = new Semaphore(PARTS_AT_ONCE);

    Uploads(S3Client client, String bucket) {
        this.client = client;
        this.bucket = bucket;
    }

    PutObjectResponse put(String key, RequestBody body, Terms terms) {
        return client.putObject(
                put -> put.bucket(bucket)
                        .key(key)
                        .ifMatch(terms.ifMatch())
                        .ifNoneMatch(terms.ifNoneMatch())
                        .metadata(terms.metadata()),
                body);
    }

    void send(String key, Path file, Terms terms) {
        long size = file.toFile().length();
        if (size <= PART_BYTES) {
            withPart(file, 0, size, body -> put(key, body, terms));
            return;
        }
        String upload = client.createMultipartUpload(
                        create -> create.bucket(bucket).key(key).metadata(terms.metadata()))
                .uploadId();
        try {
            List<CompletedPart> parts = sendParts(key, upload, file, size);
            client.completeMultipartUpload(complete -> complete.bucket(bucket)
                    .key(key)
                    .uploadId(upload)
                    .ifMatch(terms.ifMatch())
                    .ifNoneMatch(terms.ifNoneMatch())
                    .multipartUpload(all -> all.parts(parts)));
        } catch (RuntimeException failure) {
            abort(key, upload);
            throw failure;
        }
    }

    private List<CompletedPart> sendParts(String key, String upload, Path file, long size) {
        long partBytes = Math.max(PART_BYTES, Math.ceilDiv(size, MOST_PARTS));
        return IntStream.rangeClosed(1, Math.toIntExact(Math.ceilDiv(size, partBytes)))
                .boxed()
                .gather(Gatherers.mapConcurrent(PARTS_AT_ONCE, number -> {
                    long start = (number - 1) * partBytes;
                    String tag = withPart(
                                    file,
                                    start,
                                    Math.min(partBytes, size - start),
                                    body -> client.uploadPart(
                                            part -> part.bucket(bucket)
                                                    .key(key)
                                                    .uploadId(upload)
                                                    .partNumber(number),
                                            body))
                            .eTag();
                    return CompletedPart.builder().partNumber(number).eTag(tag).build();
                }))
                .toList();
    }

    private <T> T withPart(Path file, long start, long length, Function<RequestBody, T> request) {
        sending.acquireUninterruptibly();
        try (FileChannel channel = FileChannel.open(file)) {
            byte[] part = new byte[Math.toIntExact(length)];
            new DataInputStream(Channels.newInputStream(channel.position(start))).readFully(part);
            return request.apply(RequestBody.fromContentProvider(
                    () -> new ByteArrayInputStream(part), length, "application/octet-stream"));
        } catch (IOException failure) {
            throw DvtException.storage("read", file, failure);
        } finally {
            sending.release();
        }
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
