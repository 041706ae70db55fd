package dev.dvt.cli;

import dev.dvt.activities.Artifacts;
import dev.dvt.activities.Journal;
import dev.dvt.activities.RunLedger;
import dev.dvt.federation.connector.Step;
import dev.dvt.federation.error.DvtException;
import dev.dvt.worker.RemoteTemporal;
import dev.dvt.worker.RunHandle;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.slf4j.LoggerFactory;

/** Shows a submitted run as if it ran here: the same lines, exit code and {@code target/} files. */
final class Follower {
    private static final Duration QUICKEST_POLL = Duration.ofMillis(50);

    /** A live worker takes a run well within this. One that died lately is still listed as polling. */
    private static final Duration WORKER_PATIENCE = Duration.ofSeconds(8);

    private final Workspace workspace;
    private final RunLedger ledger;
    private final RemoteTemporal temporal;
    private final Console console;
    private final Journal journal;
    private final RunReport report;
    private boolean workerInDoubt = true;

    Follower(Workspace workspace, RunLedger ledger, RemoteTemporal temporal, Console console) {
        this.workspace = workspace;
        this.ledger = ledger;
        this.temporal = temporal;
        this.console = console;
        journal = new Journal(ledger);
        report = new RunReport(console);
    }

    void sayNoWorker() {
        workerInDoubt = false;
        console.warn(
                "Note",
                console.yellow(
                        "No worker is polling " + temporal.describe() + ". The run waits until dvt worker starts one"));
    }

    /** Ctrl-C ends the following, and leaves the run alone. */
    int follow(RunHandle handle) {
        String id = ledger.run().id();
        CompletableFuture<RunHandle.Outcome> outcome = CompletableFuture.supplyAsync(
                () -> awaitThroughOutages(handle),
                work -> Thread.ofPlatform().daemon().start(work));
        Runnable leave = () -> {
            console.warn(
                    "MainKeyboardInterrupt",
                    "The run goes on. Follow it with dvt status " + id + ", or stop it with dvt cancel " + id);
            outcome.cancel(false);
        };
        return Interrupts.during(leave, () -> {
            try (workspace) {
                showUntilEnded(handle, outcome);
                if (outcome.isCancelled()) {
                    return Main.USAGE;
                }
                journal.readProgress(true, report);
                journal.readNew(report);
                new Artifacts(ledger).download(workspace.project().targetDirectory());
                if (outcome.join() instanceof RunHandle.Outcome.Cancelled) {
                    console.warn("Note", "Run " + id + " was cancelled. To finish it: dvt retry " + id);
                }
                return EmbeddedRun.exitCode(outcome.join(), ledger, console);
            }
        });
    }

    private void showUntilEnded(RunHandle handle, CompletableFuture<?> outcome) {
        Instant doubtAt = Instant.now().plus(WORKER_PATIENCE);
        while (!outcome.isDone()) {
            long began = System.nanoTime();
            try {
                journal.readNew(report);
                if (workspace.shell().terminal()) {
                    journal.readProgress(false, report);
                }
                if (workerInDoubt && Instant.now().isAfter(doubtAt)) {
                    workerInDoubt = false;
                    if (temporal.call(handle::awaitsWorker)) {
                        sayNoWorker();
                    }
                }
            } catch (DvtException outage) {
                LoggerFactory.getLogger(Follower.class).warn("Cannot read the run's events now", outage);
            }
            // A large journal, or a distant store, is asked less often.
            long pause = Math.max(QUICKEST_POLL.toNanos(), 4 * (System.nanoTime() - began));
            outcome.handle((_, _) -> true)
                    .completeOnTimeout(false, pause, TimeUnit.NANOSECONDS)
                    .join();
        }
    }

    /** The run outlasts a restart of Temporal, and so does whoever follows it. */
    private RunHandle.Outcome awaitThroughOutages(RunHandle handle) {
        while (true) {
            try {
                return temporal.call(handle::await);
            } catch (DvtException outage) {
                Optional<RunLedger.End> end = ledger.end();
                if (end.isPresent()) {
                    return new RunHandle.Outcome.Finished(end.get().exitCode());
                }
                if (!RemoteTemporal.isOutage(outage)) {
                    throw outage;
                }
                console.warn("Note", outage.getMessage() + "; still waiting");
                new Step().pause(Duration.ofSeconds(5));
            }
        }
    }
}
