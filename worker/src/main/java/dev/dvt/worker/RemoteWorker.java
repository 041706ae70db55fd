package dev.dvt.worker;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.dvt.activities.RunSteps;
import dev.dvt.federation.connector.Step;
import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.error.ErrorCode;
import dev.dvt.federation.store.ScratchFolder;
import io.temporal.worker.WorkerFactory;
import io.temporal.worker.WorkerOptions;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One of any number of workers on a real Temporal server, with its health and metrics over HTTP. */
public final class RemoteWorker implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(RemoteWorker.class);

    /** How long steps that are cut off get to cancel their queries and remove their staging. */
    private static final Duration CLEAN_UP = Duration.ofSeconds(10);

    private final WorkerSettings settings;
    private final WorkerMetrics metrics = new WorkerMetrics();
    private final ScratchFolder scratch;
    private final WorkerHost host;
    private final RemoteTemporal temporal;
    private final WorkerFactory workers;
    private final HttpServer http;
    private final Step connecting = new Step();
    private volatile boolean ready;

    /** Answers for its health from now on, and takes no work until {@link #start}. */
    public RemoteWorker(WorkerSettings settings) {
        this.settings = settings;
        temporal = new RemoteTemporal(settings.environment(), settings.queue(), metrics.temporalScope());
        http = listen(settings);
        scratch = ScratchFolder.inherit(settings.scratch(), Snapshots.FOLDER);
        host = new WorkerHost(settings, scratch.path(), metrics);
        workers = WorkerFactory.newInstance(temporal.client());
        WorkerOptions options = Workers.options(Duration.ofSeconds(1))
                .setMaxConcurrentActivityExecutionSize(settings.slots())
                .setMaxConcurrentActivityTaskPollers(2)
                .setMaxConcurrentWorkflowTaskPollers(4)
                // A step that went straight to the workflow's own worker would never spread over the others.
                .setDisableEagerExecution(true)
                .setAllowActivityHeartbeatDuringShutdown(true)
                .build();
        Workers.register(workers.newWorker(settings.queue(), options), host, new RunSteps(host));
        http.createContext("/healthz", exchange -> answer(exchange, 200, "alive\n"));
        http.createContext(
                "/readyz", exchange -> answer(exchange, ready ? 200 : 503, ready ? "ready\n" : "not polling\n"));
        http.createContext("/metrics", exchange -> answer(exchange, 200, metrics.scrape()));
        http.start();
    }

    private static HttpServer listen(WorkerSettings settings) {
        try {
            return HttpServer.create(new InetSocketAddress(settings.httpHost(), settings.httpPort()), 0);
        } catch (IOException failure) {
            throw new DvtException(
                    ErrorCode.USAGE,
                    "Cannot serve health and metrics, " + failure.getMessage() + ": " + settings.httpHost() + ":"
                            + settings.httpPort(),
                    "choose another --http-port, or 0 for any");
        }
    }

    private static void answer(HttpExchange exchange, int status, String text) throws IOException {
        try (exchange) {
            byte[] body = text.getBytes(UTF_8);
            exchange.getResponseHeaders().set("Content-Type", "text/plain; version=0.0.4; charset=utf-8");
            exchange.sendResponseHeaders(status, body.length);
            exchange.getResponseBody().write(body);
        }
    }

    /** Waits for Temporal for as long as that takes, since a worker often starts first, then polls. */
    public void start() {
        if (settings.store() != null) {
            host.store(settings.store()).list("runs");
        }
        while (!ready) {
            try {
                temporal.hasWorker();
                startPolling();
            } catch (DvtException unreachable) {
                connecting.throwIfCancelled();
                LOG.warn(
                        "{} {}; trying again (hint: {})",
                        unreachable.code().id(),
                        unreachable.getMessage(),
                        unreachable.hint());
                connecting.pause(Duration.ofSeconds(3));
            }
        }
    }

    private synchronized void startPolling() {
        connecting.throwIfCancelled();
        ready = temporal.call(() -> {
            workers.start();
            return true;
        });
    }

    public String describe() {
        return temporal.describe();
    }

    public String httpAddress() {
        return "http://" + settings.httpHost() + ":" + http.getAddress().getPort();
    }

    public String redact(String text) {
        return host.redact(text);
    }

    /** Drains: takes no more steps, lets those that run finish, and hands back any that outlast the drain time. */
    @Override
    public synchronized void close() {
        connecting.cancel();
        ready = false;
        workers.shutdown();
        workers.awaitTermination(settings.drain().toMillis(), TimeUnit.MILLISECONDS);
        host.stopSteps();
        workers.awaitTermination(CLEAN_UP.toMillis(), TimeUnit.MILLISECONDS);
        host.close();
        scratch.close();
        http.stop(0);
        temporal.close();
    }
}
