package dev.dvt.project;

import dev.dvt.connectors.Engines;
import dev.dvt.federation.connector.Step;
import dev.dvt.federation.names.Naming;
import java.io.File;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Stands for everything that a parse or a pure compile depends on. */
final class Fingerprint {
    /** What a shell changes from one command to the next. */
    private static final Set<String> SHELL_VARIABLES = Set.of("_", "OLDPWD", "SHLVL");

    private final Workspace workspace;
    private final String fixed;

    Fingerprint(Workspace workspace, DbtListener listener, Step step) {
        this.workspace = workspace;
        Project project = workspace.project();
        Profile profile = project.profile();
        fixed = String.join(
                "\0",
                workspace.snapshot().checksum(),
                project.directory().toString(),
                profile.text(),
                profile.name(),
                profile.defaultName(),
                new TreeMap<>(project.invocation().describe(Flag.Use.PARSE)).toString(),
                project.defaultDbt(listener, step).identity(),
                workspace.installDuckDialect(listener, step).identity(),
                build(Fingerprint.class),
                build(Engines.class));
    }

    /** As from {@link TextScan#variables}, which is too slow to repeat for files that have not changed. */
    @Nullable
    List<String> scanVariables() {
        Project project = workspace.project();
        return TextScan.variables(
                workspace.snapshot(),
                project.profile().text(),
                project.invocation().value(Flag.VARS).orElse(""));
    }

    /** @param variables those that the project reads; null for all */
    String of(@Nullable List<String> variables) {
        Map<String, String> read = new TreeMap<>();
        workspace.project().invocation().environment().forEach((name, value) -> {
            boolean counts = variables == null ? !SHELL_VARIABLES.contains(name) : variables.contains(name);
            if (counts || name.startsWith("DBT_ENV_CUSTOM_ENV_")) {
                read.put(name, value + '\0');
            }
        });
        return Naming.hash(fixed + read);
    }

    /** Another build of DVT may place or judge a node differently. */
    private static String build(Class<?> type) {
        File code = new File(
                type.getProtectionDomain().getCodeSource().getLocation().getPath());
        return code + " " + code.lastModified();
    }
}
