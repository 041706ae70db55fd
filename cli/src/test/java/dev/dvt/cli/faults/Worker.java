package dev.dvt.cli.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.dvt.cli.DvtProcess;
import java.io.IOException;
import java.time.Duration;
import java.util.function.Function;

/** A worker process behind its tap. Like a pod, it is started again when it has died. */
final class Worker implements AutoCloseable {
    final TemporalTap tap;
    private final Site site;
    private volatile DvtProcess process;

    Worker(Site site, Function<Worker, TemporalTap.Listener> listener) throws IOException {
        this.site = site;
        tap = new TemporalTap(site.temporal.address(), listener.apply(this));
        launch();
    }

    private void launch() throws IOException {
        process = site.dvt(tap.address(), "worker", "--http-port", "0", "--scratch-dir", site.scratch.toString());
    }

    void awaitPolling() throws Exception {
        Site.until("the worker polls", Duration.ofMillis(100), () -> {
            if (!process.isAlive()) {
                assertThat(site.await("worker", process).output())
                        .as("only a full disk stops a worker")
                        .contains("DVT900");
                launch();
            }
            return process.outputSoFar().contains(" is polling ");
        });
    }

    void kill() {
        process.kill();
    }

    void restart() throws Exception {
        site.await("worker", process);
        launch();
        awaitPolling();
    }

    void signal(String name) throws IOException, InterruptedException {
        process.signal(name);
    }

    boolean isAlive() {
        return process.isAlive();
    }

    @Override
    public void close() throws IOException {
        process.kill();
        tap.close();
        try {
            site.await("worker", process);
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
        }
    }
}
