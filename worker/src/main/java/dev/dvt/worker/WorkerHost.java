package dev.dvt.worker;

import static java.util.Objects.requireNonNull;

import dev.dvt.activities.Host;
import dev.dvt.activities.Journal;
import dev.dvt.activities.RunLedger;
import dev.dvt.activities.RunRequest;
import dev.dvt.activities.RunSession;
import dev.dvt.connectors.Stores;
import dev.dvt.federation.connector.Step;
import dev.dvt.federation.duck.Duck;
import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.error.ErrorCode;
import dev.dvt.federation.names.Naming;
import dev.dvt.federation.planner.Planner;
import dev.dvt.federation.store.LocalFiles;
import dev.dvt.federation.store.Store;
import dev.dvt.project.Project;
import dev.dvt.project.Submission;
import dev.dvt.workflows.RunRef;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** A worker's open runs. A run is opened from its snapshot by its first step here, and closed when it has been idle. */
final class WorkerHost implements Host, AutoCloseable {
    private static final Duration IDLE = Duration.ofSeconds(30);

    /** A session with what it holds, and the steps that use it. */
    private final class OpenRun {
        final RunRef run;
        final Deque<AutoCloseable> resources = new ArrayDeque<>();
        volatile @Nullable RunSession session;
        int steps;
        long idleSince;

        OpenRun(RunRef run) {
            this.run = run;
        }

        synchronized RunSession open() {
            RunSession opened = session;
            if (opened == null) {
                opened = openSession(run, resources);
                session = opened;
            }
            return opened;
        }

        boolean endedBefore(RunRef next) {
            RunSession opened = session;
            return (run.id().equals(next.id()) && run.attempt() < next.attempt())
                    || (opened != null && opened.ledger().end().isPresent());
        }

        synchronized void close() {
            while (!resources.isEmpty()) {
                try {
                    resources.pop().close();
                } catch (Exception failure) {
                    LoggerFactory.getLogger(WorkerHost.class).warn("Cannot close run {}", run.id(), failure);
                }
            }
        }
    }

    private final WorkerSettings settings;
    private final Path scratch;
    private final WorkerMetrics metrics;
    private final Snapshots snapshots;
    private final Duck duck;
    private final Planner planner;
    private final Map<String, Store> stores = new ConcurrentHashMap<>();
    private final Map<RunRef, OpenRun> runs = new HashMap<>();
    private final ScheduledExecutorService janitor = Executors.newSingleThreadScheduledExecutor(
            Thread.ofPlatform().daemon().name("janitor").factory());
    private volatile boolean stopping;

    WorkerHost(WorkerSettings settings, Path scratch, WorkerMetrics metrics) {
        this.settings = settings;
        this.scratch = scratch;
        this.metrics = metrics;
        snapshots = new Snapshots(scratch.resolve(Snapshots.FOLDER));
        duck = new Duck(scratch.resolve("spill"), settings.memoryLimit());
        planner = new Planner(scratch.resolve("planner"));
        // Finds a wrong memory limit now, and spares the first run the wait.
        duck.session(new Step()).close();
        planner.start();
        Future<?> _ = janitor.scheduleWithFixedDelay(() -> closeIdleRuns(false), 1, 1, TimeUnit.SECONDS);
    }

    @Override
    public Lease session(RunRef run) {
        closeEndedRunsBefore(run);
        OpenRun open;
        synchronized (runs) {
            open = runs.computeIfAbsent(run, OpenRun::new);
            open.steps++;
        }
        Runnable release = () -> {
            synchronized (runs) {
                open.steps--;
                open.idleSince = System.nanoTime();
            }
        };
        try {
            return new Lease(open.open(), release);
        } catch (RuntimeException failure) {
            release.run();
            throw failure;
        }
    }

    private RunSession openSession(RunRef run, Deque<AutoCloseable> resources) {
        RunLedger ledger = new RunLedger(store(run.store()), run);
        RunRequest request = ledger.request()
                .orElseThrow(() -> new DvtException(
                        ErrorCode.RUN_NOT_FOUND,
                        "Cannot find run " + run.id() + " in the worker's store: "
                                + Objects.requireNonNullElse(settings.store(), run.store()),
                        "set store in dvt_project.yml to a folder or bucket that the workers share"));
        Path own = scratch.resolve("runs").resolve(UUID.randomUUID().toString());
        resources.push(() -> LocalFiles.deleteTree(own));
        Snapshots.Use files = snapshots.use(
                requireNonNull(request.snapshot()), () -> ledger.store().files(ledger.requestKey()));
        resources.push(files);
        Project project = Submission.open(
                request.verb(),
                request.arguments(),
                new Submission.Places(files.folder(), Path.of(request.origin()), settings.profilesDirectory(), own),
                settings.environment());
        Duck runDuck = duck;
        if (project.settings().memoryLimit() != null) {
            runDuck = new Duck(own.resolve("spill"), project.settings().memoryLimit());
            resources.push(runDuck);
        }
        resources.push(ledger::sweepIfSucceeded);
        RunSession session = new RunSession(project, ledger, request, runDuck, planner, new Journal(ledger)::write);
        resources.push(session);
        return session;
    }

    @Override
    public Store store(String location) {
        return stores.computeIfAbsent(
                Objects.requireNonNullElse(settings.store(), location),
                own -> Stores.open(own, scratch.resolve("stores").resolve(Naming.hash(own)), settings.environment()));
    }

    /** Frees the run's connections and its copy of the project at once, for the next run to use. */
    @Override
    public void concluded(RunRef run) {
        closeRuns(open -> open.run.equals(run));
    }

    /** A run that ended on another worker holds dbt's cache here, and the next run would have to parse and compile anew. */
    private void closeEndedRunsBefore(RunRef next) {
        List<OpenRun> others;
        synchronized (runs) {
            others = runs.containsKey(next) ? List.of() : List.copyOf(runs.values());
        }
        List<OpenRun> ended =
                others.stream().filter(open -> open.endedBefore(next)).toList();
        closeRuns(ended::contains);
    }

    private void closeIdleRuns(boolean all) {
        closeRuns(open -> all || System.nanoTime() - open.idleSince > IDLE.toNanos());
    }

    private void closeRuns(Predicate<OpenRun> chosen) {
        List<OpenRun> idle;
        synchronized (runs) {
            idle = runs.values().stream()
                    .filter(open -> open.steps == 0 && chosen.test(open))
                    .toList();
            idle.forEach(open -> runs.remove(open.run));
        }
        idle.forEach(OpenRun::close);
    }

    /** Removes the secrets of every open run. */
    String redact(String text) {
        List<RunSession> sessions;
        synchronized (runs) {
            sessions = runs.values().stream()
                    .map(open -> open.session)
                    .filter(Objects::nonNull)
                    .toList();
        }
        String redacted = text;
        for (RunSession session : sessions) {
            redacted = session.project().redact(redacted);
        }
        return redacted;
    }

    void stopSteps() {
        stopping = true;
    }

    @Override
    public boolean isStopping() {
        return stopping;
    }

    @Override
    public void stepEnded(StepReport report) {
        metrics.record(report);
    }

    @Override
    public void close() {
        janitor.shutdownNow();
        closeIdleRuns(true);
        planner.close();
        duck.close();
    }
}
