package dev.dvt.project;

import dev.dvt.connectors.Engines;
import dev.dvt.federation.connector.Output;
import dev.dvt.federation.connector.Step;
import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.store.LocalFiles;
import dev.dvt.project.Installations.Adapter;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The commands that parse no model: sync, debug, deps and clean. */
record Chores(Project project, DbtListener listener, Step step) {
    static Chores of(Project project, DbtListener listener, Step step) {
        return new Chores(project, project.present(listener), step);
    }

    void sync() {
        report("Default target " + project.profile().defaultName(), project.defaultDbt(listener, step));
        report("Federated models", project.duckDbt(listener, step));
    }

    Project.AdapterCheck checkAdapter(Output output) {
        boolean isDefault = output.name().equals(project.profile().defaultName());
        Adapter adapter = Adapter.of(output);
        Optional<Dbt> dbt = isDefault
                ? Optional.of(project.defaultDbt(listener, step))
                : project.installations().find(adapter, false);
        if (dbt.isEmpty()) {
            String detail = adapter.requirements().isEmpty() ? "dbt has none for it" : "it is not installed";
            return new Project.AdapterCheck(false, false, detail);
        }
        boolean absent = Engines.find(output.type())
                .flatMap(engine -> engine.file(output))
                .filter(Files::notExists)
                .isPresent();
        if (absent && !isDefault) {
            return new Project.AdapterCheck(false, false, "it would create the file");
        }
        List<String> said = new ArrayList<>();
        int exitCode = run(
                dbt.get(),
                Optional.of(output),
                List.of("debug", "--connection"),
                event -> said.add(event.message().replaceAll("\033\\[[0-9;]*m", "")));
        String detail = exitCode == 0 ? describe(dbt.get()) : String.join("\n", said);
        return new Project.AdapterCheck(
                true,
                exitCode == 0,
                project.redact(detail.replaceFirst("(?s).*checks? failed:", "").strip()));
    }

    /** deps and clean, which work without a profile, as they do in dbt. */
    int runWithoutParsing() {
        Optional<Output> output = usableDefault();
        Dbt dbt = output.isPresent() ? project.defaultDbt(listener, step) : project.duckDbt(listener, step);
        List<String> arguments = project.invocation().command();
        arguments.addAll(project.invocation().arguments(Flag.Use.VERB));
        if (project.invocation().verb().equals("clean")) {
            arguments.addAll(List.of("--target-path", project.targetDirectory().toString()));
            try (Slot slot = Slot.take(project.stateDirectory())) {
                Slot.discard(slot.directory());
            }
            LocalFiles.deleteTree(project.directory().resolve(Output.OBJECT_CACHE));
        }
        return run(dbt, output, arguments, listener);
    }

    private Optional<Output> usableDefault() {
        try {
            return Optional.of(project.profile().defaultOutput());
        } catch (DvtException unusable) {
            return Optional.empty();
        }
    }

    private int run(Dbt dbt, Optional<Output> output, List<String> arguments, DbtListener events) {
        try (Slot slot = Slot.take(project.stateDirectory())) {
            return project.process(dbt, slot.newScratch(), output.orElse(null))
                    .run(project.directory(), arguments, Map.of(), events, step);
        }
    }

    private void report(String purpose, Dbt dbt) {
        listener.on(DbtEvent.note(purpose + ": " + describe(dbt)));
    }

    private static String describe(Dbt dbt) {
        return dbt.packages().stream()
                        .filter(name -> name.startsWith("dbt_core-"))
                        .map(name -> name.replace("dbt_core-", "dbt ") + " at ")
                        .findFirst()
                        .orElse("")
                + dbt.executable();
    }
}
