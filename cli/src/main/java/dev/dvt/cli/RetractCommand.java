package dev.dvt.cli;

import dev.dvt.federation.connector.Step;
import dev.dvt.federation.error.DvtException;
import dev.dvt.project.Asset;
import dev.dvt.project.Inventory;
import dev.dvt.project.Retraction;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** {@code retract}: lists the selected relations, asks, and drops each from its own target, children first. */
final class RetractCommand {
    private final Command command;
    private final Console console;
    private final Retraction retraction;
    private final List<Asset> doomed = new ArrayList<>();
    private final Set<Asset> failed = new HashSet<>();
    private int kept;

    private RetractCommand(Command command, Retraction retraction) {
        this.command = command;
        this.console = command.console();
        this.retraction = retraction;
    }

    static int run(Command command) {
        boolean shortYes = command.words().takeFlag("-y");
        boolean yes = command.words().takeFlag("--yes") || shortYes;
        try (Workspace workspace = command.open("retract")) {
            RetractCommand retract = Interrupts.cancelling(step -> {
                Inventory inventory = Inventory.take(workspace.project(), command.console()::dbt, step);
                RetractCommand planned = new RetractCommand(
                        command,
                        new Retraction(
                                inventory,
                                workspace.bench().connections(),
                                workspace.runs().store()));
                planned.plan(step);
                return planned;
            });
            if (!yes && !retract.doomed.isEmpty() && !retract.confirm()) {
                command.console().data("Dropped nothing");
                return 1;
            }
            return Interrupts.cancelling(retract::drop);
        }
    }

    private void plan(Step step) {
        for (Asset asset : retraction.selected()) {
            try {
                Optional<String> reason = retraction.reasonToKeep(asset, step);
                if (reason.isPresent()) {
                    console.warn("Note", console.yellow("Keeping ") + describe(asset) + ", as " + reason.get());
                    kept++;
                } else {
                    doomed.add(asset);
                }
            } catch (DvtException failure) {
                fail(asset, failure, step);
            }
        }
    }

    private boolean confirm() {
        console.data("These will be dropped where they exist, with all their rows:");
        doomed.forEach(asset -> console.data("  " + describe(asset)));
        java.io.Console terminal = Optional.ofNullable(System.console())
                .filter(java.io.Console::isTerminal)
                .orElseThrow(() -> Words.usage(
                        "Cannot ask whether to drop them, there is no terminal",
                        "add --yes to drop them without asking"));
        String answer = terminal.readLine("Drop %s? [y/N] ", Plural.of(doomed.size(), "relation"));
        return answer != null && answer.strip().matches("(?i)y|yes");
    }

    private int drop(Step step) {
        int dropped = 0;
        int absent = 0;
        for (Asset asset : doomed) {
            Optional<Asset> reader = failed.isEmpty()
                    ? Optional.empty()
                    : retraction.inventory().descendants(asset).stream()
                            .filter(failed::contains)
                            .findFirst();
            if (reader.isPresent()) {
                console.warn(
                        "Note",
                        console.yellow("Keeping ") + describe(asset) + ", as "
                                + reader.get().name() + " was not dropped");
                kept++;
                continue;
            }
            try {
                if (retraction.drop(asset, step)) {
                    console.info("Note", console.green("Dropped ") + describe(asset));
                    dropped++;
                } else {
                    console.info("Note", "Found no " + describe(asset));
                    absent++;
                }
            } catch (DvtException failure) {
                fail(asset, failure, step);
            }
        }
        console.info(
                "StatsLine",
                "Done. DROPPED=%d ABSENT=%d KEPT=%d ERROR=%d".formatted(dropped, absent, kept, failed.size()));
        return failed.isEmpty() ? 0 : 1;
    }

    private void fail(Asset asset, DvtException failure, Step step) {
        command.report(failure, asset, step);
        failed.add(asset);
    }

    private static String describe(Asset asset) {
        return asset.type() + " " + asset.name() + " (" + asset.address() + ")";
    }
}
