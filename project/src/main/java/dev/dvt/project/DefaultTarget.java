package dev.dvt.project;

import dev.dvt.connectors.Engines;
import dev.dvt.federation.connector.Output;
import dev.dvt.federation.connector.Step;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** dbt on the default target, given the real project or its mirror. Thread-safe. */
final class DefaultTarget {
    static final String DIALECT = "default";

    private final Workspace workspace;
    private final DbtProcess process;
    private final Mirror mirror;
    private boolean written;

    DefaultTarget(Workspace workspace, Slot slot, Dbt dbt) {
        this.workspace = workspace;
        Project project = workspace.project();
        process = project.process(
                dbt, slot.directory().resolve(DIALECT), project.profile().defaultOutput());
        // An adapter creates its database file, but not the folder for it.
        Output output = project.profile().defaultOutput();
        Engines.find(output.type())
                .flatMap(engine -> engine.file(output))
                .map(Path::getParent)
                .ifPresent(folder -> Disk.attempt("create", folder, () -> Files.createDirectories(folder)));
        mirror = new Mirror(slot, DIALECT, workspace.snapshot(), process);
    }

    /**
     * Hands the whole command to dbt.
     *
     * @param inMirror false only where dbt can parse the project as it is
     */
    int runWhole(boolean inMirror, DbtListener listener, Step step) {
        Project project = workspace.project();
        Invocation invocation = project.invocation();
        List<String> arguments = invocation.command();
        arguments.addAll(invocation.arguments(Flag.Use.SELECTION, Flag.Use.VERB, Flag.Use.DBT_NODES));
        DbtListener checked = new EmptySelection(invocation, listener);
        if (inMirror) {
            Mirror.Outcome outcome = runInMirror(arguments, Map.of(), checked, step);
            workspace.artifacts().publishAll(outcome.artifacts());
            return outcome.exitCode();
        }
        arguments.addAll(List.of("--target-path", project.targetDirectory().toString()));
        arguments.add(invocation.isOn(Flag.WRITE_JSON, true) ? "--write-json" : "--no-write-json");
        return process.run(project.directory(), arguments, Map.of(), cleaning(checked), step);
    }

    Mirror.Outcome runInMirror(List<String> arguments, Map<String, String> variables, DbtListener listener, Step step) {
        return mirror().run(
                        arguments,
                        variables,
                        List.of(workspace.project().targetDirectory().resolve(Artifacts.SOURCES)),
                        cleaning(listener),
                        step);
    }

    synchronized Mirror mirror() {
        if (!written) {
            mirror.write(MirrorFiles.forDefaultTarget(
                    workspace.snapshot(), workspace.project().profile()));
            written = true;
        }
        return mirror;
    }

    private DbtListener cleaning(DbtListener listener) {
        return event -> listener.on(event.map(workspace.artifacts()::clean));
    }
}
