package dev.dvt.cli;

import dev.dvt.activities.Failure;
import dev.dvt.federation.connector.Step;
import dev.dvt.federation.error.DvtException;
import dev.dvt.project.Asset;
import dev.dvt.project.Invocation;
import dev.dvt.project.Project;
import dev.dvt.worker.RemoteTemporal;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** One command line on its way to being carried out. It remembers how to print, and what to hide, once it knows. */
final class Command {
    private final Words words;
    private final Shell shell;
    private Optional<String> store = Optional.empty();
    private Console console;
    private UnaryOperator<String> redact = text -> text;

    Command(List<String> arguments, Shell shell) {
        this.shell = shell;
        words = new Words(arguments, shell.environment());
        console = Console.plain(shell);
    }

    Words words() {
        return words;
    }

    Shell shell() {
        return shell;
    }

    Console console() {
        return console;
    }

    Optional<String> takeStore() {
        store = store.or(() -> words.takeValue("--store"));
        return store;
    }

    String takeQueue() {
        takeStore();
        return words.takeValue("--task-queue").orElse(RemoteTemporal.DEFAULT_QUEUE);
    }

    /** Reads the words that remain as dbt's flags for the verb, and opens the project. */
    Workspace open(String verb) {
        return open(verb, List.of());
    }

    /** For DVT's own commands, which take the flags that all of dbt's do. */
    Workspace open() {
        return open("sync");
    }

    /** @param earlier flags that the remaining words may override */
    Workspace open(String verb, List<String> earlier) {
        takeStore();
        List<String> arguments =
                Stream.concat(earlier.stream(), words.rest().stream()).toList();
        Invocation invocation = Invocation.parse(verb, arguments, shell.directory(), shell.environment());
        console = Console.of(invocation, shell);
        Project project = Project.open(invocation);
        redact = project::redact;
        LogFile.open(project, invocation.debug() ? console : null);
        return new Workspace(project, shell, store);
    }

    /** For a failure after which the command goes on to other nodes, unless it was cancelled. */
    void report(DvtException failure, Asset asset, Step step) {
        step.throwIfCancelled();
        console.error(
                "RunResultError", Failure.of(failure, redact).describe(" in " + asset.type() + " " + asset.name()));
    }

    void report(DvtException failure) {
        console.error("MainEncounteredError", Failure.of(failure, redact).describe(""));
    }
}
