package dev.dvt.project;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.dvt.federation.connector.Step;
import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.error.ErrorCode;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.slf4j.LoggerFactory;

/** Runs a program to its end, unless the step is cancelled. */
final class Child {
    /** How long dbt gets to cancel its queries. */
    private static final Duration GRACE = Duration.ofSeconds(5);

    private Child() {}

    /**
     * The child's input stays open for as long as this process lives, which is how it can tell.
     *
     * @param lines receives standard output and standard error; if it throws, the child is killed
     * @return the exit code
     */
    static int run(
            List<String> command, Path directory, Map<String, String> environment, Consumer<String> lines, Step step) {
        step.throwIfCancelled();
        ProcessBuilder builder =
                new ProcessBuilder(command).directory(directory.toFile()).redirectErrorStream(true);
        builder.environment().keySet().retainAll(environment.keySet());
        // A variable that is inherited untouched keeps its bytes, whatever the locale can spell.
        environment.forEach((name, value) -> {
            if (!value.equals(builder.environment().get(name))) {
                builder.environment().put(name, value);
            }
        });
        try {
            int exitCode = follow(builder.start(), lines, step);
            step.throwIfCancelled();
            return exitCode;
        } catch (IOException failure) {
            step.throwIfCancelled();
            throw new DvtException(
                    ErrorCode.NO_PYTHON_ENVIRONMENT,
                    "Cannot run " + command.getFirst() + ": " + failure.getMessage(),
                    "run dvt sync, or correct DVT_DBT",
                    failure);
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
            throw DvtException.cancelled();
        }
    }

    private static int follow(Process process, Consumer<String> lines, Step step)
            throws IOException, InterruptedException {
        AtomicBoolean interrupted = new AtomicBoolean();
        try (BufferedReader output = process.inputReader(UTF_8);
                Step.Subscription _ = step.onCancel(() -> {
                    if (!interrupted.getAndSet(true)) {
                        Thread.startVirtualThread(() -> interrupt(process));
                    }
                })) {
            for (String line = output.readLine(); line != null; line = output.readLine()) {
                lines.accept(line);
            }
            return process.waitFor();
        } finally {
            kill(process);
        }
    }

    private static void interrupt(Process process) {
        try {
            // Java can send only SIGTERM and SIGKILL.
            new ProcessBuilder("/bin/sh", "-c", "kill -INT " + process.pid()).start();
            process.waitFor(GRACE);
        } catch (IOException | InterruptedException failure) {
            LoggerFactory.getLogger(Child.class).debug("Cannot interrupt process {}", process.pid(), failure);
        } finally {
            kill(process);
        }
    }

    private static void kill(Process process) {
        if (process.isAlive()) {
            List<ProcessHandle> descendants = process.descendants().toList();
            process.destroyForcibly();
            descendants.forEach(ProcessHandle::destroyForcibly);
        }
    }
}
