package dev.dvt.worker;

import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * How a worker is set up.
 *
 * @param store where this worker finds the store; null to take each run's word for it
 * @param slots how many steps it runs at once
 * @param memoryLimit for the DuckDB that runs share, unless their project sets its own; null for DuckDB's default
 * @param httpPort for health and metrics; 0 for any free port
 * @param drain how long running steps may go on once the worker is told to stop
 */
public record WorkerSettings(
        String queue,
        @Nullable String store,
        Path profilesDirectory,
        Path scratch,
        int slots,
        @Nullable String memoryLimit,
        String httpHost,
        int httpPort,
        Duration drain,
        Map<String, String> environment) {
    /** Leaves out the environment, which holds credentials. */
    @Override
    public String toString() {
        return "worker on " + queue;
    }
}
