package dev.dvt.worker;

import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.error.ErrorCode;
import io.temporal.testing.TemporalDevServer;
import io.temporal.testing.TemporalDevServerOptions;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;

/** A Temporal server for one machine, on loopback, with its web UI and a database file that outlasts it. */
public final class DevServer implements AutoCloseable {
    private final TemporalDevServer server;
    private final int port;

    /** Uses the Temporal CLI on the path, or else has the SDK download one into the folder. */
    public DevServer(int port, Path folder, Map<String, String> environment) {
        this.port = port;
        Path log = folder.resolve("temporal.log");
        TemporalDevServerOptions.Builder options = TemporalDevServerOptions.newBuilder()
                .setIp("127.0.0.1")
                .setPort(port)
                .setUiEnabled(true)
                .setUiPort(port + 1000)
                .setDatabaseFilename(folder.resolve("temporal.db").toString())
                .setDownloadDestination(folder.toString())
                .setLogFile(log.toString());
        Arrays.stream(environment.getOrDefault("PATH", "").split(File.pathSeparator, -1))
                .map(directory -> Path.of(directory, "temporal"))
                .filter(program -> Files.isRegularFile(program) && Files.isExecutable(program))
                .findFirst()
                .ifPresent(program ->
                        options.setExistingPath(program.toAbsolutePath().toString()));
        try {
            Files.createDirectories(folder);
            server = TemporalDevServer.start(options.build());
        } catch (IOException | RuntimeException failure) {
            throw new DvtException(
                    ErrorCode.TEMPORAL_FAILED,
                    "Cannot start Temporal on port " + port + ": "
                            + String.valueOf(failure.getMessage())
                                    .lines()
                                    .findFirst()
                                    .orElse(""),
                    "choose a free --port, put the Temporal CLI on PATH, or read " + log,
                    failure);
        }
    }

    /** Temporal's own convention puts the web UI a thousand ports above the server. */
    static String uiAddress(int port) {
        return "http://localhost:" + (port + 1000);
    }

    public String address() {
        return "127.0.0.1:" + port;
    }

    public String uiAddress() {
        return uiAddress(port);
    }

    @Override
    public void close() {
        server.close();
    }
}
