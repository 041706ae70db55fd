package dev.dvt.cli;

import dev.dvt.connectors.s3.TestingMinio;
import dev.dvt.federation.store.LocalFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What the tests of submitted runs share, from first use until the JVM ends: a real Temporal, a store on MinIO, and two
 * workers with two slots each. The second worker reaches Temporal over mTLS, with an API key.
 *
 * @param folder holds the workers' profiles.yml
 */
record TestingCluster(Path folder, TestingTemporal temporal, TestingMinio bucket, List<TestingWorker> workers) {
    /** A variable that only the workers have. */
    static final String ALERT_TOKEN = "a-token-of-the-workers";

    private static @Nullable TestingCluster shared;

    static synchronized TestingCluster get() throws Exception {
        if (shared == null) {
            shared = start();
        }
        for (TestingWorker worker : shared.workers) {
            worker.awaitPolling();
        }
        return shared;
    }

    private static TestingCluster start() throws Exception {
        TestingMinio bucket = TestingMinio.createBucket();
        Path folder = Files.createTempDirectory("dvt-test-");
        Files.writeString(folder.resolve("profiles.yml"), "{}");
        TestingCluster cluster =
                new TestingCluster(folder, new TestingTemporal(folder), bucket, new CopyOnWriteArrayList<>());
        Runtime.getRuntime().addShutdownHook(new Thread(cluster::stop));
        cluster.workers.add(cluster.startWorker(Map.of(), "--slots=2", "--drain-seconds=0"));
        TestingFront front = new TestingFront(cluster.temporal, folder, TestingFront.Demand.CERTIFICATE_AND_KEY);
        cluster.workers.add(cluster.startWorker(front.environment(), "--slots=2", "--drain-seconds=0"));
        return cluster;
    }

    /** What a submitter needs. It names a profile file that does not exist, so that the user's own cannot apply. */
    Map<String, String> environment() {
        Map<String, String> environment = new HashMap<>(bucket.environment());
        environment.put("TEMPORAL_ADDRESS", temporal.address());
        environment.put("TEMPORAL_CONFIG_FILE", folder.resolve("none.toml").toString());
        return environment;
    }

    TestingWorker startWorker(Map<String, String> variables, String... flags) throws IOException {
        Map<String, String> environment = environment();
        environment.put("ALERT_TOKEN", ALERT_TOKEN);
        environment.putAll(variables);
        return new TestingWorker(
                folder,
                environment,
                Stream.concat(Stream.of("worker"), Stream.of(flags)).toArray(String[]::new));
    }

    /** Summed over both workers. */
    double metric(String series) throws Exception {
        return workers.getFirst().metric(series) + workers.getLast().metric(series);
    }

    String logs() throws IOException {
        return workers.getFirst().log() + workers.getLast().log();
    }

    private void stop() {
        workers.forEach(TestingWorker::close);
        temporal.close();
        LocalFiles.deleteTree(folder);
    }
}
