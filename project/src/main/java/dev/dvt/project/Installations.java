package dev.dvt.project;

import dev.dvt.connectors.Engines;
import dev.dvt.federation.connector.Output;
import dev.dvt.federation.connector.Step;
import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.error.ErrorCode;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Chooses the dbt for an adapter: the one that DVT_DBT names, else the active one, else one that DVT installs. */
final class Installations {
    /** A dbt adapter: its type in profiles.yml, and the Python packages that provide it. */
    record Adapter(String type, List<String> requirements) {
        /** The dialect of federated models. */
        static final Adapter DUCKDB = new Adapter("duckdb", List.of("dbt-duckdb"));

        /** Has no requirements where dbt cannot use the output. */
        static Adapter of(Output output) {
            if (!output.type().matches("[A-Za-z][A-Za-z0-9_]*")) {
                throw output.invalid("its type is no adapter's name: " + output.type(), "correct type");
            }
            return Engines.find(output.type())
                    .map(engine -> new Adapter(
                            String.valueOf(engine.dbtFields(output).getOrDefault("type", output.type())),
                            engine.dbtRequirements(output)))
                    .orElseGet(() -> new Adapter(output.type(), List.of("dbt-" + output.type())));
        }
    }

    private static final String NAMED = "DVT_DBT";

    private final Map<String, String> environment;
    private final PythonEnvironments managed;

    Installations(Map<String, String> environment) {
        this.environment = environment;
        this.managed = new PythonEnvironments(environment);
    }

    static Optional<Path> onPath(String program, Map<String, String> environment) {
        return Arrays.stream(environment.getOrDefault("PATH", "").split(File.pathSeparator))
                .filter(directory -> !directory.isEmpty())
                .map(directory -> Path.of(directory, program).toAbsolutePath())
                .filter(file -> Files.isExecutable(file) && !Files.isDirectory(file))
                .findFirst();
    }

    /**
     * Installs nothing.
     *
     * @param isDefaultTarget a named dbt whose packages cannot be seen is trusted to serve that target, and no other
     */
    Optional<Dbt> find(Adapter adapter, boolean isDefaultTarget) {
        return named().filter(dbt -> dbt.libraries().isEmpty() ? isDefaultTarget : dbt.hasAdapter(adapter.type()))
                .or(() -> active().filter(dbt -> dbt.hasAdapter(adapter.type())).findFirst())
                .or(() -> managed.find(adapter.requirements()));
    }

    Dbt require(Adapter adapter, boolean isDefaultTarget, DbtListener listener, Step step) {
        return find(adapter, isDefaultTarget).orElseGet(() -> managed.install(adapter.requirements(), listener, step));
    }

    /** For a Python model: the user's active environment if it has DuckDB, and else one of DVT's with these packages. */
    Path python(List<String> packages, DbtListener listener, Step step) {
        return Stream.of("VIRTUAL_ENV", "CONDA_PREFIX")
                .filter(environment::containsKey)
                .map(variable -> Path.of(environment.get(variable)))
                .filter(home -> Disk.list(home.resolve("lib")).stream()
                        .anyMatch(python -> Files.isDirectory(python.resolve("site-packages/duckdb"))))
                .map(home -> home.resolve("bin/python"))
                .findFirst()
                .orElseGet(() -> managed.find(packages)
                        .orElseGet(() -> managed.install(packages, listener, step))
                        .executable()
                        .resolveSibling("python"));
    }

    private Optional<Dbt> named() {
        String name = environment.getOrDefault(NAMED, "");
        if (name.isEmpty()) {
            return Optional.empty();
        }
        Path file = onPath(name, environment).orElse(Path.of(name).toAbsolutePath());
        if (!Files.isExecutable(file) || Files.isDirectory(file)) {
            throw new DvtException(
                    ErrorCode.NO_PYTHON_ENVIRONMENT,
                    "Cannot find the dbt that " + NAMED + " names: " + name,
                    "give the path of a dbt executable, or unset " + NAMED);
        }
        return Optional.of(Dbt.at(file));
    }

    private Stream<Dbt> active() {
        Stream<Path> activated = Stream.of("VIRTUAL_ENV", "CONDA_PREFIX")
                .filter(environment::containsKey)
                .map(variable -> Path.of(environment.get(variable), "bin", "dbt"))
                .filter(Files::isExecutable);
        return Stream.concat(activated, onPath("dbt", environment).stream()).map(Dbt::at);
    }
}
