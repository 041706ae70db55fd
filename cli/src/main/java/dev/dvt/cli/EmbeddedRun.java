package dev.dvt.cli;

import dev.dvt.activities.RunLedger;
import dev.dvt.activities.RunRequest;
import dev.dvt.activities.RunSession;
import dev.dvt.activities.RunSteps;
import dev.dvt.federation.store.RememberingStore;
import dev.dvt.worker.EmbeddedTemporal;
import dev.dvt.worker.RunHandle;
import java.util.concurrent.CompletableFuture;

/** The verbs that build nodes: runs the workflows on the embedded Temporal server, and follows them. */
final class EmbeddedRun {
    private EmbeddedRun() {}

    static int run(Workspace workspace, RunLedger stored, Console console) {
        if (!workspace.claim(stored.run())) {
            throw RetryCommand.stillRunning(stored.run());
        }
        RunLedger ledger = new RunLedger(new RememberingStore(stored.store()), stored.run());
        console.info("MainReportVersion", "Running with dvt=" + Version.NUMBER);
        RunRequest request = RunRequest.embedded(workspace.project(), ledger.store(), ledger.requestKey());
        RunSession session = workspace.session(ledger, request, new RunReport(console));
        session.warmUp();
        workspace.started(ledger.run());
        CompletableFuture<RunHandle> started = new CompletableFuture<>();
        Runnable cancel = () -> {
            console.warn("MainKeyboardInterrupt", "Cancelling: stopping the queries and cleaning up");
            session.stopPreparing();
            started.join().cancel();
        };
        return Interrupts.during(cancel, () -> {
            try (workspace) {
                started.completeAsync(() -> EmbeddedTemporal.start(session, RunSteps::new), Runnable::run);
                int exitCode = exitCode(started.join().await(), ledger, console);
                if (exitCode == 0) {
                    ledger.store().delete(ledger.runKey());
                }
                return exitCode;
            }
        });
    }

    /** Prints the failure of a run that broke down as a whole. */
    static int exitCode(RunHandle.Outcome outcome, RunLedger ledger, Console console) {
        return switch (outcome) {
            case RunHandle.Outcome.Finished finished -> finished.exitCode();
            case RunHandle.Outcome.Cancelled _ -> Main.USAGE;
            case RunHandle.Outcome.Failed failed -> {
                console.error(
                        "MainEncounteredError",
                        ledger.failure(failed.code(), failed.message()).describe(""));
                yield Main.USAGE;
            }
        };
    }
}
