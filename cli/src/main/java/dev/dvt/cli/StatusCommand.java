package dev.dvt.cli;

import dev.dvt.activities.RunLedger;
import dev.dvt.activities.RunRequest;
import dev.dvt.project.NodeResult;
import dev.dvt.worker.RemoteTemporal;
import java.util.List;
import java.util.Optional;

/** {@code dvt status}: lists the project's runs, or shows one and follows it to its end. */
final class StatusCommand {
    private static final int LISTED = 30;

    private StatusCommand() {}

    static int run(Command command) {
        command.takeStore();
        Optional<String> named = command.words().takeOperand();
        try (Workspace workspace = command.open()) {
            Console console = command.console();
            if (named.isEmpty()) {
                list(workspace, console);
                return 0;
            }
            RunLedger ledger = workspace.require(named.get());
            if (ledger.request().orElseThrow().submitted()) {
                RemoteTemporal temporal = workspace.temporal(ledger);
                if (ledger.end().isEmpty()) {
                    temporal.hasWorker();
                }
                temporal.link(ledger.run())
                        .ifPresent(link ->
                                console.info("Note", "Run " + ledger.run().id() + ": " + link));
                return new Follower(workspace, ledger, temporal, console).follow(temporal.find(ledger.run()));
            }
            console.data(line(workspace, ledger));
            ledger.results().values().stream()
                    .filter(NodeResult::failed)
                    .forEach(result -> console.data(result.uniqueId() + ": " + result.message()));
            return ledger.end().map(RunLedger.End::exitCode).orElse(Main.USAGE);
        }
    }

    private static void list(Workspace workspace, Console console) {
        List<String> ids = workspace.runs().ids();
        List<RunLedger> runs = ids.reversed().stream()
                .limit(LISTED)
                .flatMap(id -> workspace.runs().find(id).stream())
                .toList();
        console.data(
                runs.isEmpty()
                        ? "The store holds no run of this project"
                        : row("RUN", "COMMAND", "WHERE", "ATTEMPT", "STATE"));
        runs.forEach(run -> console.data(line(workspace, run)));
        if (ids.size() > LISTED) {
            console.data("and " + (ids.size() - LISTED) + " older");
        }
    }

    private static String line(Workspace workspace, RunLedger ledger) {
        RunRequest request = ledger.request().orElseThrow();
        String state = ledger.end()
                .map(end -> end.cancelled() ? "cancelled" : end.exitCode() == 0 ? "succeeded" : "failed")
                .orElseGet(() -> isRunning(workspace, ledger) ? "running" : "killed");
        return row(
                ledger.run().id(),
                request.verb(),
                request.submitted() ? "workers" : "embedded",
                String.valueOf(ledger.run().attempt()),
                state);
    }

    private static String row(String run, String verb, String where, String attempt, String state) {
        return "%-26s%-10s%-10s%-9s%s".formatted(run, verb, where, attempt, state);
    }

    static boolean isRunning(Workspace workspace, RunLedger ledger) {
        if (ledger.end().isPresent()) {
            return false;
        }
        if (!ledger.request().orElseThrow().submitted()) {
            return workspace.isClaimed(ledger.run());
        }
        RemoteTemporal temporal = workspace.temporal(ledger);
        temporal.hasWorker();
        return temporal.call(temporal.find(ledger.run())::isRunning);
    }
}
