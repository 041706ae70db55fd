package dev.dvt.connectors.gcs;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.google.api.client.http.javanet.NetHttpTransport;
import com.google.api.client.json.gson.GsonFactory;
import com.google.api.services.storage.Storage;
import dev.dvt.connectors.bucket.TestingBucket;
import dev.dvt.connectors.testing.LocalServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** The tests' fake-gcs-server, which starts on a loopback port when first used and ends with the JVM. */
public final class TestingGcs {
    private static int port;
    private static int buckets;

    private TestingGcs() {}

    public static synchronized TestingBucket createBucket() throws IOException {
        if (port == 0) {
            Path program = LocalServer.installed("gcs/bin/fake-gcs-server");
            assumeTrue(Files.isExecutable(program), "fake-gcs-server needs Go, for ./run-tests to install " + program);
            LocalServer server = new LocalServer();
            String host = "127.0.0.1:" + server.port();
            server.launch(
                    "KILL",
                    List.of(
                            "env",
                            "NO_GCE_CHECK=true",
                            program.toString(),
                            "-scheme=http",
                            "-host=127.0.0.1",
                            "-port=" + server.port(),
                            "-backend=memory",
                            "-log-level=error",
                            "-external-url=http://" + host,
                            "-public-host=" + host));
            server.awaitPort();
            port = server.port();
        }
        buckets++;
        TestingBucket bucket =
                new TestingBucket("gcs", Map.of("bucket", "test" + buckets, "project", "test"), port, "");
        new Storage.Builder(new NetHttpTransport(), GsonFactory.getDefaultInstance(), null)
                .setApplicationName("test")
                .setRootUrl(bucket.endpoint())
                .build()
                .buckets()
                .insert("test", new com.google.api.services.storage.model.Bucket().setName("test" + buckets))
                .execute();
        return bucket;
    }
}
