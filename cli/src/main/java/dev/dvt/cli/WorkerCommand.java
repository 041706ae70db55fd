package dev.dvt.cli;

import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.error.ErrorCode;
import dev.dvt.worker.DevServer;
import dev.dvt.worker.RemoteWorker;
import dev.dvt.worker.WorkerSettings;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** {@code dvt worker} and {@code dvt server}, which run until they are told to stop. */
final class WorkerCommand {
    private static final int MAX_PORT = 65_535;

    private WorkerCommand() {}

    static int worker(Command command) {
        WorkerSettings settings = settings(command, command.shell().environment(), 9464);
        command.words().requireEmpty("worker");
        return serve(settings, command.console(), () -> {});
    }

    static int server(Command command) {
        Shell shell = command.shell();
        int port = command.words().takeNumber("--port", 7233, 1, MAX_PORT - 1000);
        Path data = command.words()
                .takeValue("--data-dir")
                .map(shell.directory()::resolve)
                .orElse(userFolder(shell, "XDG_DATA_HOME", ".local/share").resolve("server"));
        Map<String, String> environment = new HashMap<>(shell.environment());
        // The worker must reach this server, whatever other one the user's settings name.
        environment.keySet().removeIf(name -> name.startsWith("TEMPORAL_"));
        environment.put("TEMPORAL_ADDRESS", "127.0.0.1:" + port);
        environment.put("TEMPORAL_CONFIG_FILE", data.resolve("none.toml").toString());
        WorkerSettings settings = settings(command, environment, 0);
        command.words().requireEmpty("server");
        try (DevServer server = new DevServer(port, data, shell.environment())) {
            command.console().info("Note", "Temporal is at " + server.address() + ", and keeps its data in " + data);
            command.console().info("Note", "Its web UI is at " + server.uiAddress());
            return serve(settings, command.console(), server::close);
        }
    }

    private static WorkerSettings settings(Command command, Map<String, String> environment, int httpPort) {
        Words words = command.words();
        Shell shell = command.shell();
        Path here = shell.directory();
        Path profiles = words.takeValue("--profiles-dir")
                .or(() -> Optional.ofNullable(environment.get("DBT_PROFILES_DIR")))
                .map(here::resolve)
                .orElse(
                        Files.exists(here.resolve("profiles.yml"))
                                ? here
                                : home(shell).resolve(".dbt"));
        if (!Files.isRegularFile(profiles.resolve("profiles.yml"))) {
            throw new DvtException(
                    ErrorCode.INVALID_PROFILE,
                    "Cannot find the profiles.yml that holds the worker's credentials in: " + profiles,
                    "name its folder with --profiles-dir");
        }
        return new WorkerSettings(
                command.takeQueue(),
                command.takeStore().map(store -> Workspace.locate(store, here)).orElse(null),
                profiles,
                words.takeValue("--scratch-dir")
                        .map(here::resolve)
                        .orElse(userFolder(shell, "XDG_CACHE_HOME", ".cache").resolve("workers")),
                words.takeNumber("--slots", Math.max(8, 2 * Runtime.getRuntime().availableProcessors()), 1, 1000),
                words.takeValue("--memory-limit").orElse(null),
                words.takeValue("--http-host").orElse("127.0.0.1"),
                words.takeNumber("--http-port", httpPort, 0, MAX_PORT),
                Duration.ofSeconds(words.takeNumber("--drain-seconds", 60, 0, 604_800)),
                environment);
    }

    private static Path home(Shell shell) {
        return Path.of(shell.environment().getOrDefault("HOME", System.getProperty("user.home")));
    }

    private static Path userFolder(Shell shell, String variable, String belowHome) {
        return Optional.ofNullable(shell.environment().get(variable))
                .map(Path::of)
                .orElse(home(shell).resolve(belowHome))
                .resolve("dvt");
    }

    private static int serve(WorkerSettings settings, Console console, Runnable afterDraining) {
        RemoteWorker worker = new RemoteWorker(settings);
        LogFile.toConsole(console, worker::redact);
        Thread drain = new Thread(() -> {
            console.info(
                    "Note", "Draining: running steps have " + settings.drain().toSeconds() + " s to finish");
            worker.close();
            afterDraining.run();
            console.info("Note", "Stopped");
            // To be told to stop is how a worker ends well, whatever the signal's own exit code.
            Runtime.getRuntime().halt(0);
        });
        Runtime.getRuntime().addShutdownHook(drain);
        try {
            worker.start();
        } catch (DvtException failure) {
            if (failure.code() != ErrorCode.CANCELLED) {
                Runtime.getRuntime().removeShutdownHook(drain);
                worker.close();
                throw failure;
            }
        }
        console.info("Note", "Worker " + Version.NUMBER + " is polling " + worker.describe());
        console.info("Note", "Health and metrics are at " + worker.httpAddress() + "/healthz, /readyz and /metrics");
        return new CompletableFuture<Integer>().join();
    }
}
