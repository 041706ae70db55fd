package dev.dvt.connectors.s3;

import static dev.dvt.connectors.testing.TestingServer.HOST;
import static dev.dvt.connectors.testing.TestingServer.PASSWORD;
import static org.junit.jupiter.api.Assumptions.abort;

import dev.dvt.connectors.bucket.TestingBucket;
import dev.dvt.connectors.testing.LocalServer;
import dev.dvt.federation.store.Bucket;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.services.s3.S3Client;

/**
 * A prefix in a new bucket of the tests' MinIO, which starts on a loopback port when first used and ends with the JVM.
 *
 * @param environment the variables that lead to it
 */
public record TestingMinio(String location, Map<String, String> environment) {
    private static final String USER = "dvt-minio-user";
    private static final Duration START_LIMIT = Duration.ofMinutes(1);

    private static int port;
    private static int buckets;

    public static synchronized TestingMinio createBucket() {
        if (port == 0) {
            try {
                port = start();
            } catch (IOException | InterruptedException failure) {
                throw new IllegalStateException("Cannot start MinIO", failure);
            }
        }
        buckets++;
        String name = "test" + buckets;
        try (S3Client client = S3Clients.create(environment(port))) {
            client.createBucket(create -> create.bucket(name));
        }
        return new TestingMinio("s3://" + name + "/store", environment(port));
    }

    public TestingBucket asOutput() {
        return new TestingBucket(
                "s3",
                Map.of("bucket", URI.create(location).getHost(), "access_key_id", USER, "secret_access_key", PASSWORD),
                port,
                "");
    }

    /** The keys of the uploads that were begun, and neither completed nor aborted. */
    List<String> unfinishedUploads(String key) {
        try (S3Client client = S3Clients.create(environment)) {
            return client
                    .listMultipartUploads(
                            list -> list.bucket(URI.create(location).getHost()).prefix(key))
                    .uploads()
                    .stream()
                    .map(upload -> upload.key())
                    .toList();
        }
    }

    public Bucket open() {
        return S3Bucket.open(location, environment);
    }

    /** The key of every object below the location. */
    public List<String> objects() {
        return open().list("", Bucket.Depth.ALL);
    }

    static Map<String, String> environment(int serverPort) {
        return Map.of(
                "AWS_ACCESS_KEY_ID",
                USER,
                "AWS_SECRET_ACCESS_KEY",
                PASSWORD,
                "AWS_REGION",
                "us-east-1",
                "AWS_ENDPOINT_URL_S3",
                "http://" + HOST + ":" + serverPort,
                "AWS_EC2_METADATA_DISABLED",
                "true");
    }

    private static int start() throws IOException, InterruptedException {
        Path program = LocalServer.installed("minio/bin/minio");
        if (!Files.isExecutable(program)) {
            abort("MinIO needs micromamba, for ./run-tests to install " + program);
        }
        LocalServer server = new LocalServer();
        server.launch(
                "KILL",
                List.of(
                        "env",
                        "MINIO_UPDATE=off",
                        "MINIO_BROWSER=off",
                        "MINIO_CONFIG_ENV_FILE="
                                + server.write("root", "MINIO_ROOT_USER=" + USER + "\nMINIO_ROOT_PASSWORD=" + PASSWORD),
                        program.toString(),
                        "server",
                        "data",
                        "--certs-dir=certificates",
                        "--address=" + HOST + ":" + server.port()));
        Instant deadline = Instant.now().plus(START_LIMIT);
        try (S3Client client = S3Clients.create(environment(server.port()))) {
            while (true) {
                try {
                    client.listBuckets();
                    return server.port();
                } catch (SdkException notYet) {
                    server.requireAlive();
                    if (Instant.now().isAfter(deadline)) {
                        throw notYet;
                    }
                    Thread.sleep(100);
                }
            }
        }
    }
}
