package dev.dvt.connectors.gcs;

import static dev.dvt.connectors.testing.Workbench.assertFails;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import dev.dvt.connectors.Stores;
import dev.dvt.connectors.bucket.CloudContract;
import dev.dvt.connectors.bucket.TestingBucket;
import dev.dvt.federation.connector.Output;
import dev.dvt.federation.error.ErrorCode;
import dev.dvt.federation.store.Bucket;
import dev.dvt.federation.store.Bucket.Depth;
import dev.dvt.federation.store.Store;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyPairGenerator;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class GcsContractTest extends CloudContract {
    @Override
    protected TestingBucket createBucket() throws IOException {
        return TestingGcs.createBucket();
    }

    @Override
    protected Store openStore(TestingBucket bucket, Path scratch) {
        return Stores.open(
                "gs://" + bucket.fields().get("bucket") + "/store",
                scratch,
                Map.of("STORAGE_EMULATOR_HOST", bucket.endpoint()));
    }

    @Test
    void signsInWithAKeyfile(@TempDir Path folder) throws Exception {
        List<String> tokens = new CopyOnWriteArrayList<>();
        HttpServer google = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        google.createContext("/", exchange -> {
            tokens.add(String.valueOf(exchange.getRequestHeaders().getFirst("Authorization")));
            byte[] answer = "{\"access_token\": \"granted\", \"expires_in\": 3600}".getBytes(UTF_8);
            exchange.sendResponseHeaders(200, answer.length);
            exchange.getResponseBody().write(answer);
            exchange.close();
        });
        google.start();
        try {
            String url = "http://127.0.0.1:" + google.getAddress().getPort();
            KeyPairGenerator keys = KeyPairGenerator.getInstance("RSA");
            keys.initialize(1024);
            String key = Base64.getEncoder()
                    .encodeToString(keys.generateKeyPair().getPrivate().getEncoded());
            Files.writeString(folder.resolve("key.json"), """
                    {"type": "service_account", "client_id": "1", "client_email": "dvt@test.invalid", "private_key_id": "1",
                     "private_key": "-----BEGIN PRIVATE KEY-----\\n%s\\n-----END PRIVATE KEY-----\\n", "token_uri": "%s/token"}""".formatted(key, url));
            Function<String, Bucket> withKeyfile = name -> new GcsEngine()
                    .bucket(new Output(
                            "lake", "gcs", Map.of("bucket", "test", "endpoint", url, "keyfile", name), folder));

            assertThat(withKeyfile.apply("key.json").list("", Depth.ALL)).isEmpty();
            assertThat(tokens).endsWith("Bearer granted");
            assertFails(
                    ErrorCode.LOGIN_REFUSED,
                    () -> withKeyfile.apply("none.json").list("", Depth.ALL),
                    "none.json");
        } finally {
            google.stop(0);
        }
    }
}
