package dev.dvt.cli;

import static java.util.Objects.requireNonNull;

import dev.dvt.activities.RunLedger;
import dev.dvt.activities.RunRequest;
import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.error.ErrorCode;
import dev.dvt.workflows.RunRef;
import java.util.Optional;

/** {@code dvt retry}: one more attempt at a run, where it ran before, of the nodes that it has not built. */
final class RetryCommand {
    private RetryCommand() {}

    static int run(Command command) {
        boolean detach = command.words().takeFlag("--detach");
        Optional<String> queue = command.words().takeValue("--task-queue");
        Optional<String> named = command.words().takeOperand();
        RunRef run;
        RunRequest request;
        try (Workspace workspace = command.open("retry")) {
            String id = named.or(workspace::lastRun)
                    .orElseThrow(() -> new DvtException(
                            ErrorCode.RUN_NOT_FOUND,
                            "Cannot retry, no run has been started from this project folder",
                            "name a run that dvt status lists"));
            Optional<RunLedger> last = named.isPresent()
                    ? Optional.of(workspace.require(id))
                    : workspace.runs().find(id);
            if (last.isEmpty()) {
                requireSameStore(workspace, id);
            }
            if (last.isEmpty()
                    || last.get().end().filter(end -> end.exitCode() == 0).isPresent()) {
                command.console()
                        .info(
                                "Note",
                                "Nothing to retry: run " + id
                                        + (last.isEmpty() ? " succeeded, or has expired" : " succeeded"));
                return 0;
            }
            if (StatusCommand.isRunning(workspace, last.get())) {
                throw stillRunning(last.get().run());
            }
            run = last.get().nextAttempt().run();
            request = last.get().request().orElseThrow();
        }
        if (detach && !request.submitted()) {
            throw Words.usage("Cannot detach from a run that was not submitted: " + run.id(), "leave out --detach");
        }

        try (Workspace workspace = command.open(request.verb(), request.arguments())) {
            RunLedger ledger = new RunLedger(workspace.runs().store(), run);
            command.console().info("Note", "Retrying run " + run.id());
            return request.submitted()
                    ? SubmitCommand.submit(
                            workspace, ledger, queue.orElse(requireNonNull(request.queue())), detach, command.console())
                    : EmbeddedRun.run(workspace, ledger, command.console());
        }
    }

    /** A run that lies in another store must not pass for one that succeeded. */
    private static void requireSameStore(Workspace workspace, String id) {
        Optional<String> other = workspace
                .lastStore()
                .filter(store -> !store.equals(workspace.runs().location()));
        if (other.isPresent()) {
            throw new DvtException(
                    ErrorCode.RUN_NOT_FOUND,
                    "Cannot retry run " + id + ", it was started with another store: " + other.get(),
                    "name that one with --store");
        }
    }

    static DvtException stillRunning(RunRef run) {
        return new DvtException(
                ErrorCode.RUN_NOT_FOUND,
                "Cannot retry a run that is still running: " + run.id(),
                "wait for it, or cancel it first");
    }
}
