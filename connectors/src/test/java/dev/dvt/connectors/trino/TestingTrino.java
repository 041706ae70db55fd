package dev.dvt.connectors.trino;

import dev.dvt.connectors.s3.S3Bucket;
import dev.dvt.connectors.testing.TestingDatabase;
import dev.dvt.connectors.testing.TestingServer;
import dev.dvt.federation.connector.Output;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.DriverManager;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/** The Trino of the tests, which starts when first used. */
public final class TestingTrino {
    private static @Nullable TrinoCluster cluster;

    private TestingTrino() {}

    private static synchronized TrinoCluster cluster() {
        try {
            if (cluster == null) {
                cluster = TrinoCluster.start();
            }
            return cluster;
        } catch (IOException | InterruptedException failure) {
            throw new IllegalStateException("Cannot start Trino", failure);
        }
    }

    /** An empty Iceberg schema, as the output {@code trino}, which stages in {@code bucket}. It stays until the JVM ends. */
    public static TestingDatabase createDatabase(Path projectDirectory) {
        return create(projectDirectory, Map.of("staging", "bucket"));
    }

    static TestingDatabase createDatabaseWithoutBucket(Path projectDirectory) {
        return create(projectDirectory, Map.of());
    }

    private static TestingDatabase create(Path projectDirectory, Map<String, Object> further) {
        TrinoCluster started = cluster();
        String schema = "test" + Long.toHexString(ThreadLocalRandom.current().nextLong());
        Map<String, Object> fields = new HashMap<>(further);
        fields.putAll(Map.of(
                "host",
                TestingServer.HOST,
                "port",
                started.port(),
                "user",
                TestingServer.USER,
                "database",
                "lake",
                "schema",
                schema));
        Map<String, Object> bucket = Map.of(
                "bucket", started.bucket().substring(S3Bucket.SCHEME.length()),
                "prefix", "staging/" + schema,
                "endpoint_url", started.environment().get("AWS_ENDPOINT_URL_S3"),
                "access_key_id", started.environment().get("AWS_ACCESS_KEY_ID"),
                "secret_access_key", started.environment().get("AWS_SECRET_ACCESS_KEY"));
        Output output = new Output("trino", "trino", fields, projectDirectory);
        String url = "jdbc:trino://" + TestingServer.HOST + ":" + started.port() + "/lake/" + schema + "?timezone=UTC";
        TestingDatabase database =
                new TestingDatabase(output, () -> DriverManager.getConnection(url, TestingServer.USER, null), () -> {});
        database.execute("CREATE SCHEMA " + schema + " WITH (location = '" + started.bucket() + "/" + schema + "')");
        return database.within(schema).stagedIn(new Output("bucket", "s3", bucket, projectDirectory));
    }
}
