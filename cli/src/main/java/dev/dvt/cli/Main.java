package dev.dvt.cli;

import dev.dvt.activities.RunLedger;
import dev.dvt.activities.SourceShapes;
import dev.dvt.federation.error.DvtException;
import dev.dvt.project.Invocation;
import dev.dvt.project.Project;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.slf4j.LoggerFactory;

/** The {@code dvt} command. */
public final class Main {
    /** The exit code for a wrong command line or configuration. */
    static final int USAGE = 2;

    private Main() {}

    public static void main(String[] arguments) {
        System.exit(run(List.of(arguments), Shell.current()));
    }

    /** Runs one command line, and returns its exit code. */
    static int run(List<String> words, Shell shell) {
        LogFile.silence();
        int verbIndex = Invocation.verbIndex(words);
        List<String> arguments = new ArrayList<>(words);
        String verb = verbIndex < 0 ? "" : arguments.remove(verbIndex);
        if (verb.equals("version")
                || (verb.isEmpty() && !Collections.disjoint(words, Set.of("--version", "-V", "-v")))) {
            shell.out().println("dvt " + Version.NUMBER);
            return 0;
        }
        if (verb.isEmpty() || verb.equals("help") || !Collections.disjoint(arguments, Set.of("--help", "-h"))) {
            return Help.print(verb.equals("help") && !arguments.isEmpty() ? arguments.getFirst() : verb, shell.out());
        }
        Console console = Console.plain(shell);
        UnaryOperator<String> redact = text -> text;
        try {
            boolean metadata = verb.equals("metadata");
            List<String> flags = metadata ? MetadataCommand.flags(arguments) : arguments;
            Invocation invocation =
                    Invocation.parse(metadata ? "sync" : verb, flags, shell.directory(), shell.environment());
            console = Console.of(invocation, shell);
            Project project = Project.open(invocation);
            redact = project::redact;
            LogFile.open(project, invocation.debug() ? console : null);
            for (String note : project.settings().notes()) {
                console.info("Note", note);
            }
            return metadata ? new MetadataCommand(project, console).run() : dispatch(project, console);
        } catch (RuntimeException thrown) {
            DvtException failure = DvtException.from(thrown);
            LoggerFactory.getLogger(Main.class).warn("The command failed", thrown);
            console.error(
                    "MainEncounteredError",
                    redact.apply(RunLedger.Failure.of(failure).describe("")));
            return USAGE;
        }
    }

    private static int dispatch(Project project, Console console) {
        if (project.invocation().buildsNodes()) {
            return new BuildCommand(project, console).run();
        }
        return switch (project.invocation().verb()) {
            case "debug" -> new DebugCommand(project, console).run();
            case "sync" ->
                Interrupts.cancelling(step -> {
                    project.sync(console::dbt, step);
                    return 0;
                });
            default ->
                Interrupts.cancelling(step -> {
                    try (Scratch scratch = new Scratch(project)) {
                        return project.execute(new SourceShapes(scratch.bench(), step), console::dbt, step);
                    }
                });
        };
    }
}
