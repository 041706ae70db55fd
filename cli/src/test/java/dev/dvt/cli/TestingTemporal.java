package dev.dvt.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.dvt.connectors.testing.LocalServer;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** A real Temporal dev server on loopback, whose database outlasts a restart. */
public final class TestingTemporal implements AutoCloseable {
    private final Path folder;
    private final int port = LocalServer.freePort();
    private Process server;

    public TestingTemporal(Path folder) throws IOException, InterruptedException {
        this.folder = folder;
        start();
    }

    /** Skips the test where there is none. */
    static Path program() {
        Optional<Path> found = Stream.concat(
                        Stream.of(LocalServer.installed("temporal/bin")),
                        Arrays.stream(System.getenv("PATH").split(File.pathSeparator, -1))
                                .map(Path::of))
                .map(directory -> directory.resolve("temporal"))
                .filter(Files::isExecutable)
                .findFirst();
        assumeTrue(
                found.isPresent(), "the Temporal CLI is not installed, and run-tests needs micromamba to install it");
        return found.orElseThrow();
    }

    public String address() {
        return "127.0.0.1:" + port;
    }

    public void start() throws IOException, InterruptedException {
        server = new ProcessBuilder(
                        program().toString(),
                        "server",
                        "start-dev",
                        "--headless",
                        "--ip",
                        "127.0.0.1",
                        "--port",
                        String.valueOf(port),
                        "--db-filename",
                        folder.resolve("temporal.db").toString(),
                        "--sqlite-pragma",
                        "synchronous=off",
                        "--log-level",
                        "error")
                .redirectErrorStream(true)
                .redirectOutput(ProcessBuilder.Redirect.appendTo(
                        folder.resolve("temporal.log").toFile()))
                .start();
        while (!cli("operator", "namespace", "describe", "--namespace", "default")
                .contains("Registered")) {
            assertThat(server.isAlive())
                    .as("Temporal runs; see %s", folder.resolve("temporal.log"))
                    .isTrue();
            Thread.sleep(100);
        }
    }

    /** What the Temporal CLI prints for a command on this server. */
    String cli(String... arguments) throws IOException {
        List<String> command = new ArrayList<>(List.of(program().toString()));
        command.addAll(List.of(arguments));
        command.addAll(List.of("--address", address(), "--disable-config-file"));
        return new String(
                new ProcessBuilder(command)
                        .redirectErrorStream(true)
                        .start()
                        .getInputStream()
                        .readAllBytes(),
                UTF_8);
    }

    /** Kills the server. */
    @Override
    public void close() {
        server.destroyForcibly().onExit().join();
    }
}
