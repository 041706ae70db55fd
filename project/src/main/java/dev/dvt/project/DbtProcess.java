package dev.dvt.project;

import dev.dvt.federation.connector.Step;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.slf4j.LoggerFactory;

/**
 * Starts one dbt on one profile.
 *
 * @param directory the real project's, so that relative paths in models mean what they do under dbt
 * @param common the flags that follow those of each call
 */
record DbtProcess(Dbt dbt, Path directory, List<String> common, Map<String, String> environment) {
    private static final Map<String, String> FIXED = Map.of(
            "DO_NOT_TRACK", "1",
            "DBT_SEND_ANONYMOUS_USAGE_STATS", "false",
            "DBT_ENGINE_SEND_ANONYMOUS_USAGE_STATS", "false",
            "PYTHONIOENCODING", "utf-8",
            "PYTHONUNBUFFERED", "1");

    /** @param project the real project or a mirror */
    int run(Path project, List<String> arguments, Map<String, String> variables, DbtListener listener, Step step) {
        List<String> command = new ArrayList<>(dbt.python()
                .map(python -> List.of(python.toString(), "-c", Disk.resource("start_dbt.py")))
                .orElse(List.of(dbt.executable().toString())));
        // dbt 1.7 takes this flag only before the verb.
        command.addAll(List.of("--log-format", "json"));
        command.addAll(arguments);
        command.addAll(List.of("--project-dir", project.toString()));
        command.addAll(common);
        Map<String, String> all = new HashMap<>(environment);
        all.putAll(FIXED);
        all.putAll(variables);
        long started = System.nanoTime();
        int exitCode = Child.run(command, directory, all, line -> listener.on(DbtEvent.parse(line)), step);
        LoggerFactory.getLogger(DbtProcess.class)
                .info(
                        "dbt {} in {}: exit code {} in {} ms",
                        arguments.getFirst(),
                        project,
                        exitCode,
                        (System.nanoTime() - started) / 1_000_000);
        return exitCode;
    }
}
