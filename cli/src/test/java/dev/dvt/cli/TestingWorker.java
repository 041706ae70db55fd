package dev.dvt.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** A {@code dvt worker} or {@code dvt server} process, with its health and metrics on a free port. */
final class TestingWorker implements AutoCloseable {
    private static final Pattern ADDRESS = Pattern.compile("Health and metrics are at (http://[\\d.:]+)");

    private final DvtProcess process;

    /** @param folder holds its profiles.yml, and takes its scratch files */
    TestingWorker(Path folder, Map<String, String> environment, String... words) throws IOException {
        List<String> arguments = new ArrayList<>(List.of(words));
        arguments.addAll(List.of("--profiles-dir=.", "--scratch-dir=scratch", "--http-port=0", "--memory-limit=500MB"));
        process = new DvtProcess(folder, environment, arguments.toArray(String[]::new));
    }

    TestingWorker awaitPolling() throws Exception {
        return awaitLog("Health and metrics are at");
    }

    TestingWorker awaitLog(String text) throws Exception {
        Patience.until("the worker says " + text, () -> {
            boolean alive = process.isAlive();
            String log = log();
            assertThat(alive || log.contains(text))
                    .as("the worker runs:%n%s", log)
                    .isTrue();
            return log.contains(text);
        });
        return this;
    }

    String log() throws IOException {
        return process.outputSoFar();
    }

    HttpResponse<String> get(String path) throws Exception {
        return fetch(ADDRESS.matcher(log()).results().findFirst().orElseThrow().group(1) + path);
    }

    static HttpResponse<String> fetch(String address) throws Exception {
        try (HttpClient http = HttpClient.newHttpClient()) {
            return http.send(HttpRequest.newBuilder(URI.create(address)).build(), HttpResponse.BodyHandlers.ofString());
        }
    }

    /** The sum of the series whose name and labels start so. */
    double metric(String series) throws Exception {
        return get("/metrics")
                .body()
                .lines()
                .filter(line -> line.startsWith(series))
                .mapToDouble(line -> Double.parseDouble(line.substring(line.lastIndexOf(' '))))
                .sum();
    }

    /** Sends SIGTERM, and returns once it drains. */
    void drain() throws Exception {
        process.interrupt();
        awaitLog("Draining");
    }

    DvtProcess.Result awaitEnd() throws Exception {
        return process.await();
    }

    /** Lets it stop its own children first, such as the Temporal of {@code dvt server}. */
    @Override
    public void close() {
        process.stop();
    }
}
