package dev.dvt.cli;

import dev.dvt.activities.Failure;
import dev.dvt.connectors.Engines;
import dev.dvt.federation.connector.Connections;
import dev.dvt.federation.connector.Output;
import dev.dvt.federation.connector.Step;
import dev.dvt.federation.error.DvtException;
import dev.dvt.project.Profile;
import dev.dvt.project.Project;
import java.util.List;

/** Checks the default target, or every output, through DVT's connector and through its dbt adapter. */
record DebugCommand(Project project, Console console) {
    int run(Connections connections, Step step) {
        Profile profile = project.profile();
        String defaultName = profile.defaultOutput().name();
        info("dvt " + Version.NUMBER + " on Java " + Runtime.version());
        info("Project: " + project.name() + " in " + project.directory());
        info("Profile: " + profile.name() + " in " + profile.file());
        List<String> failed = (project.invocation().all() ? profile.outputNames() : List.of(defaultName))
                .stream()
                        .filter(name -> !check(name, name.equals(defaultName), connections, step))
                        .toList();
        info("");
        if (failed.isEmpty()) {
            info(console.green("All checks passed!"));
            return 0;
        }
        console.error("DebugCmdResult", console.red("Checks failed for: " + String.join(", ", failed)));
        return 1;
    }

    private boolean check(String name, boolean isDefault, Connections connections, Step step) {
        info("");
        info("Output " + name + (isDefault ? " (the default target)" : ""));
        try {
            Output output = project.profile().output(name);
            boolean hasConnector = Engines.find(output.type()).isPresent();
            Project.AdapterCheck adapter = project.checkAdapter(name, _ -> {}, step);
            String state = adapter.installed()
                    ? (adapter.passed() ? console.green("OK") : console.red("ERROR"))
                    : "not checked";
            info("  dbt adapter: " + state + (adapter.detail().isEmpty() ? "" : ", " + adapter.detail()));
            if (hasConnector || !isDefault) {
                info("  DVT connector: " + console.green("OK") + ", "
                        + connections.connector(name).check(step));
            } else {
                info("  DVT connector: none for type " + output.type() + ", so only standard models can use it");
            }
            return adapter.passed() || (!adapter.installed() && !isDefault);
        } catch (DvtException failure) {
            step.throwIfCancelled();
            console.error("DebugCmdOut", Failure.of(failure, project::redact).describe(" in output " + name));
            return false;
        }
    }

    private void info(String line) {
        console.info("DebugCmdOut", project.redact(line));
    }
}
