package dev.dvt.project;

import dev.dvt.federation.compute.ParquetFile;
import dev.dvt.federation.connector.Step;
import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.error.ErrorCode;
import dev.dvt.federation.model.Code;
import dev.dvt.federation.model.Model;
import dev.dvt.federation.names.Naming;
import dev.dvt.federation.pipeline.LocalCode;
import dev.dvt.federation.store.Json;
import dev.dvt.federation.types.DataType;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Runs a Python model in a child process. The Java half of run_model.py. */
public record PythonModels(Project project, DbtListener listener) {
    private static final List<String> OWN_PACKAGES = List.of("dbt-duckdb", "pandas", "pyarrow", "pytz");

    /** As {@link LocalCode#runPython}. */
    public String run(Model model, List<String> inputs, Path scratch, Step step) {
        DbtListener presented = project.present(listener);
        Map<String, String> queries = new TreeMap<>();
        for (int input = 0; input < inputs.size(); input++) {
            queries.put(model.inputs().get(input).schema().replaceFirst(".*_", ""), inputs.get(input));
        }
        Map<String, String> settings = new TreeMap<>(Map.of("autoinstall_known_extensions", "false"));
        Optional.ofNullable(project.settings().memoryLimit()).ifPresent(limit -> settings.put("memory_limit", limit));
        Disk.write(
                scratch.resolve("job.json"),
                Json.write(Map.of("code", model.sql(), "file", model.file(), "inputs", queries, "settings", settings)));
        Disk.write(scratch.resolve("run_model.py"), Disk.resource("run_model.py"));
        Map<String, String> environment = new HashMap<>(project.invocation().environment());
        environment.putAll(Map.of("PYTHONIOENCODING", "utf-8", "PYTHONUNBUFFERED", "1"));
        List<String> packages = Stream.concat(
                        OWN_PACKAGES.stream(), ((Code.Python) model.traits().code()).packages().stream())
                .distinct()
                .toList();
        Path python = project.installations().python(packages, presented, step);
        int exitCode = Child.run(
                List.of(python.toString(), scratch.resolve("run_model.py").toString(), scratch.toString()),
                project.directory(),
                environment,
                line -> presented.on(DbtEvent.note(model.name() + ": " + line)),
                step);
        Path error = scratch.resolve("error.txt");
        if (exitCode != 0 || !Files.exists(scratch.resolve("columns.json"))) {
            throw new DvtException(
                    ErrorCode.PYTHON_FAILED,
                    "Cannot run the model's Python: "
                            + (Files.exists(error)
                                    ? Disk.readText(error).strip()
                                    : "it ended with exit code " + exitCode),
                    "correct the model; it ran in " + python);
        }
        StringJoiner select = new StringJoiner(", ", "SELECT ", " FROM " + new ParquetFile(scratch).scanSql());
        String[][] columns = Json.read(Disk.readText(scratch.resolve("columns.json")), String[][].class);
        for (int index = 0; index < columns.length; index++) {
            select.add("CAST(c" + index + " AS "
                    + DataType.parse(columns[index][1]).sql() + ") AS " + Naming.DUCKDB.quote(columns[index][0]));
        }
        return select.toString();
    }
}
