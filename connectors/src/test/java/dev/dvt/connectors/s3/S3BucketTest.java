package dev.dvt.connectors.s3;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpHandler;
import com.sun.net.httpserver.HttpServer;
import dev.dvt.connectors.testing.TestingServer;
import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.error.ErrorCode;
import dev.dvt.federation.store.Bucket;
import dev.dvt.federation.store.Bucket.Depth;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** On MinIO, and on a scripted server for the faults that MinIO does not make. */
class S3BucketTest {
    private static final int PART = 8 << 20;

    @TempDir
    Path folder;

    private final List<HttpServer> servers = new ArrayList<>();

    @AfterEach
    void stopServers() {
        servers.forEach(server -> server.stop(0));
    }

    @ParameterizedTest
    @ValueSource(ints = {0, PART, 2 * PART + 1})
    void aFileComesBackTheSame(int size) throws IOException {
        Bucket bucket = TestingMinio.createBucket().open();
        Path sent = randomFile(size);
        Path received = folder.resolve("received");
        assertThat(bucket.download("file", received)).isFalse();
        bucket.upload("file", sent);
        assertThat(bucket.download("file", received)).isTrue();
        assertThat(Files.mismatch(sent, received)).isEqualTo(-1);
    }

    @Test
    void listingAndDeletingGoPastOnePage() {
        Bucket bucket = TestingMinio.createBucket().open();
        List<String> keys =
                IntStream.range(0, 1005).mapToObj(number -> "a/" + number).toList();
        keys.parallelStream().forEach(key -> bucket.put(key, new byte[1]));
        assertThat(bucket.list("a/", Depth.ALL, null).next()).isNotNull();
        assertThat(bucket.list("a/", Depth.CHILDREN)).containsExactlyInAnyOrderElementsOf(keys);
        assertThat(bucket.list("", Depth.CHILDREN)).containsExactly("a/");
        bucket.delete(keys);
        assertThat(bucket.list("", Depth.ALL)).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({
        "AWS_ACCESS_KEY_ID, planted, LOGIN_REFUSED",
        "AWS_SECRET_ACCESS_KEY, planted, LOGIN_REFUSED",
        "AWS_SESSION_TOKEN, planted, LOGIN_REFUSED",
        "AWS_SESSION_TOKEN, 'planted\nline', ENGINE_FAILED",
        "AWS_SECRET_ACCESS_KEY, '', USAGE",
        "AWS_ENDPOINT_URL_S3, http://user:planted@127.0.0.1, USAGE",
        "AWS_ENDPOINT_URL_S3, planted:9000, USAGE"
    })
    void aWrongVariableIsCodedAndNotShown(String name, String value, ErrorCode code) {
        TestingMinio minio = TestingMinio.createBucket();
        Map<String, String> environment = new HashMap<>(minio.environment());
        environment.put(name, value);
        DvtException error =
                failure(() -> S3Bucket.open(minio.location(), environment).get("key"));
        assertThat(error.code()).as(error.getMessage()).isEqualTo(code);
        assertThat(error).hasNoCause().hasMessageNotContainingAny("planted", TestingServer.PASSWORD);
    }

    @Test
    void aMissingBucketIsNotAMissingObject() {
        Bucket bucket =
                S3Bucket.open("s3://missing", TestingMinio.createBucket().environment());
        assertThat(failure(() -> bucket.get("key")))
                .hasMessage("Cannot read, the bucket does not exist: s3://missing/key");
    }

    @ParameterizedTest
    @CsvSource({
        "503, SlowDown, BUSY",
        "409, ConditionalRequestConflict, BUSY",
        "502, BadGateway, CONNECTION_LOST",
        "403, AccessDenied, PERMISSION_DENIED",
        "501, NotImplemented, ENGINE_FAILED"
    })
    void aRefusalIsCoded(int status, String answer, ErrorCode code) throws IOException {
        Bucket bucket = scripted(exchange -> answer(exchange, status, error(answer)));
        assertThat(failure(() -> bucket.putIfAbsent("key", new byte[1])).code()).isEqualTo(code);
    }

    @Test
    void anObjectThatStaysFailsTheDelete() throws IOException {
        Bucket bucket = scripted(
                exchange -> answer(exchange, 200, "<DeleteResult>" + error("AccessDenied") + "</DeleteResult>"));
        assertThat(failure(() -> bucket.delete(List.of("key"))).code()).isEqualTo(ErrorCode.PERMISSION_DENIED);
    }

    @Test
    void aCutAnswerIsTransient() throws IOException {
        Bucket bucket = scripted(exchange -> {
            exchange.sendResponseHeaders(200, 100);
            exchange.getResponseBody().write(new byte[50]);
            exchange.getResponseBody().flush();
            throw new IOException("cut");
        });
        assertThat(failure(() -> bucket.get("key")).code()).isEqualTo(ErrorCode.CONNECTION_LOST);
        assertThat(failure(() -> bucket.download("key", folder.resolve("file"))).code())
                .isEqualTo(ErrorCode.CONNECTION_LOST);
    }

    @Test
    void aFailedUploadIsAborted() throws IOException {
        List<String> requests = new CopyOnWriteArrayList<>();
        Bucket bucket = scripted(exchange -> {
            requests.add(
                    exchange.getRequestMethod() + " " + exchange.getRequestURI().getQuery());
            switch (exchange.getRequestMethod()) {
                case "POST" -> answer(exchange, 200, "<Result><UploadId>7</UploadId></Result>");
                case "PUT" -> answer(exchange, 500, error("InternalError"));
                default -> answer(exchange, 200, "");
            }
        });
        Path file = randomFile(PART + 1);
        assertThat(failure(() -> bucket.upload("key", file)).code()).isEqualTo(ErrorCode.CONNECTION_LOST);
        assertThat(requests).contains("DELETE uploadId=7").doesNotContain("POST uploadId=7");
    }

    private Path randomFile(int size) throws IOException {
        byte[] content = new byte[size];
        new Random(size).nextBytes(content);
        return Files.write(folder.resolve("sent"), content);
    }

    private Bucket scripted(HttpHandler handler) throws IOException {
        HttpServer server =
                HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0, "/", handler);
        servers.add(server);
        server.start();
        return S3Bucket.open(
                "s3://scripted", TestingMinio.environment(server.getAddress().getPort()));
    }

    private static void answer(HttpExchange exchange, int status, String body) throws IOException {
        try (exchange) {
            exchange.getRequestBody().transferTo(OutputStream.nullOutputStream());
            exchange.sendResponseHeaders(status, 0);
            exchange.getResponseBody().write(body.getBytes(UTF_8));
        }
    }

    private static String error(String code) {
        return "<Error><Key>key</Key><Code>" + code + "</Code></Error>";
    }

    private static DvtException failure(Runnable call) {
        return catchThrowableOfType(DvtException.class, call::run);
    }
}
