package dev.dvt.cli;

import dev.dvt.activities.ModelSteps;
import dev.dvt.activities.RunSession;
import dev.dvt.activities.RunSteps;
import dev.dvt.federation.store.RunFolder;
import dev.dvt.project.Project;
import dev.dvt.worker.EmbeddedTemporal;
import dev.dvt.worker.RunHandle;
import java.time.Instant;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;

/** The verbs that build nodes: runs the workflows on the embedded Temporal server, and follows them. */
record BuildCommand(Project project, Console console) {
    int run() {
        Instant now = Instant.now();
        String run = RunFolder.newId(now);
        console.info("MainReportVersion", "Running with dvt=" + Version.NUMBER);
        RunSession session = new RunSession(project, run, now, new RunReport(console));
        AtomicReference<RunHandle> started = new AtomicReference<>();
        Runnable cancel = () -> {
            console.warn("MainKeyboardInterrupt", "Cancelling: stopping the queries and cleaning up");
            session.stopPreparing();
            Optional.ofNullable(started.get()).ifPresent(RunHandle::cancel);
        };
        return Interrupts.during(cancel, () -> {
            try (RunFolder folder = new RunFolder(session.bench().store(), run, now);
                    session) {
                session.warmUp();
                // The server is left to end with the process, which is quicker than closing it.
                started.set(new EmbeddedTemporal(new RunSteps(_ -> session), new ModelSteps(_ -> session)).start(run));
                int exitCode = exitCode(started.get().await(), session);
                if (exitCode != 1) {
                    folder.sweep();
                }
                return exitCode;
            }
        });
    }

    private int exitCode(RunHandle.Outcome outcome, RunSession session) {
        return switch (outcome) {
            case RunHandle.Outcome.Finished finished -> finished.exitCode();
            case RunHandle.Outcome.Cancelled _ -> Main.USAGE;
            case RunHandle.Outcome.Failed failed -> {
                console.error(
                        "MainEncounteredError",
                        session.ledger()
                                .failure(failed.code(), failed.message())
                                .describe(""));
                yield Main.USAGE;
            }
        };
    }
}
