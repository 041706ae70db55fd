package dev.dvt.cli;

import dev.dvt.activities.RunLedger;
import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.error.ErrorCode;
import dev.dvt.worker.RemoteTemporal;
import dev.dvt.worker.RunHandle;

/** {@code dvt cancel}: stops a submitted run, and waits until its queries have stopped and its staging is gone. */
final class CancelCommand {
    private CancelCommand() {}

    static int run(Command command) {
        command.takeStore();
        String id = command.words()
                .takeOperand()
                .orElseThrow(() -> Words.usage("Cannot tell which run to cancel", "name one that dvt status lists"));
        try (Workspace workspace = command.open()) {
            RunLedger ledger = workspace.require(id);
            Console console = command.console();
            if (!StatusCommand.isRunning(workspace, ledger)) {
                console.info("Note", "Nothing to cancel: run " + id + " has ended");
            } else if (!ledger.request().orElseThrow().submitted()) {
                throw new DvtException(
                        ErrorCode.RUN_NOT_FOUND,
                        "Cannot cancel a run that another dvt command runs itself: " + id,
                        "press Ctrl-C there");
            } else {
                RemoteTemporal temporal = workspace.temporal(ledger);
                RunHandle.Outcome outcome = temporal.call(() -> cancel(temporal.find(ledger.run()), console));
                console.info(
                        "Note",
                        outcome instanceof RunHandle.Outcome.Cancelled
                                ? "Cancelled run " + id
                                : "Run " + id + " ended before it could be cancelled");
            }
            if (ledger.end().isEmpty()) {
                ledger.conclude(Main.USAGE, true);
            }
            return 0;
        }
    }

    private static RunHandle.Outcome cancel(RunHandle handle, Console console) {
        if (handle.awaitsWorker()) {
            handle.withdraw();
        } else {
            handle.cancel();
            console.info("Note", "Cancelling: waiting for the workers to stop the queries and clean up");
        }
        return handle.await();
    }
}
