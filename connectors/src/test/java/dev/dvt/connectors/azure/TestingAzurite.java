package dev.dvt.connectors.azure;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.azure.storage.blob.BlobContainerClient;
import dev.dvt.connectors.bucket.TestingBucket;
import dev.dvt.connectors.testing.LocalServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The tests' Azurite, which starts on a loopback port when first used and ends with the JVM. */
public final class TestingAzurite {
    static final String ACCOUNT = "test";
    static final String KEY = Base64.getEncoder().encodeToString("no key of any real account".getBytes(UTF_8));

    private static int port;
    private static int containers;

    private TestingAzurite() {}

    public static synchronized TestingBucket createContainer() throws IOException {
        if (port == 0) {
            Path program = LocalServer.installed("azurite/node_modules/.bin/azurite-blob");
            assumeTrue(Files.isExecutable(program), "Azurite needs npm, for ./run-tests to install " + program);
            LocalServer server = new LocalServer();
            server.launch(
                    "KILL",
                    List.of(
                            "env",
                            "AZURITE_ACCOUNTS=" + ACCOUNT + ":" + KEY,
                            program.toString(),
                            "--blobHost=127.0.0.1",
                            "--blobPort=" + server.port(),
                            "--inMemoryPersistence",
                            "--disableTelemetry",
                            "--skipApiVersionCheck",
                            "--silent"));
            server.awaitPort();
            port = server.port();
        }
        containers++;
        TestingBucket bucket = new TestingBucket(
                "azure",
                Map.of("account", ACCOUNT, "container", "test" + containers, "access_key", KEY),
                port,
                "/" + ACCOUNT);
        client(bucket).create();
        return bucket;
    }

    static BlobContainerClient client(TestingBucket bucket) {
        return new AzureAccount(ACCOUNT, Optional.of(bucket.endpoint()), Optional.of(KEY), Optional.empty())
                .container(bucket.fields().get("container").toString());
    }
}
