package dev.dvt.project;

import dev.dvt.federation.connector.Step;
import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.error.ErrorCode;
import dev.dvt.federation.names.Naming;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The environments that DVT installs, one for each set of requirements, shared by all of a user's projects. Each is
 * built under a name of its own, and counts only once the file {@code current} names it.
 */
final class PythonEnvironments {
    private static final String PYTHON = "3.15";

    /** Before 1.12, dbt pins a mashumaro that cannot be imported from Python 3.14 on. */
    private static final Pattern OLD_DBT = Pattern.compile("\\bdbt-core==1\\.(\\d|1[01])\\.");

    private static final String PYTHON_FOR_OLD_DBT = ">=3.10,<3.14";

    /** Has no wheel for 3.15, and building it takes a C compiler. dbt-trino needs it. */
    private static final Pattern NO_WHEEL = Pattern.compile("\\blz4==");

    private static final String PYTHON_WITH_WHEELS = "3.14";
    private static final String DBT_CORE = "dbt-core>=1.7,<2";

    /** dbt runs without this parser, whose build needs more of the network than a package index. */
    private static final String OVERRIDES = "dbt-core-experimental-parser; sys_platform=='never'\n";

    private static final int LINES_OF_FAILURE = 8;

    private final Map<String, String> environment;
    private final Path root;

    PythonEnvironments(Map<String, String> environment) {
        this.environment = environment;
        String cache = environment.getOrDefault("XDG_CACHE_HOME", "");
        root = (cache.isEmpty() ? home().resolve(".cache") : Path.of(cache))
                .toAbsolutePath()
                .resolve("dvt/python");
    }

    Optional<Dbt> find(List<String> requirements) {
        return finished(folder(requirements), "dbt").map(Dbt::at);
    }

    Dbt install(List<String> requirements, DbtListener listener, Step step) {
        Path folder = folder(requirements);
        return Dbt.at(build(folder, "dbt", step, directory -> {
            listener.on(DbtEvent.note("Installing " + String.join(", ", requirements) + " into " + folder));
            String uv = uv(step).toString();
            Map<String, String> variables = uvEnvironment(step);
            Disk.write(folder.resolve("overrides.txt"), OVERRIDES);
            Consumer<String> createOn = python -> run(
                    List.of(uv, "venv", "-q", "--clear", "--python", python, directory.toString()),
                    folder,
                    variables,
                    step);
            createOn.accept(PYTHON);
            List<String> plan =
                    run(pipInstall(uv, directory, requirements, "--dry-run", "--color=never"), folder, variables, step);
            if (plan.stream().anyMatch(OLD_DBT.asPredicate())) {
                createOn.accept(PYTHON_FOR_OLD_DBT);
            } else if (plan.stream().anyMatch(NO_WHEEL.asPredicate())) {
                createOn.accept(PYTHON_WITH_WHEELS);
            }
            run(pipInstall(uv, directory, requirements, "-q", "--compile-bytecode"), folder, variables, step);
        }));
    }

    private static List<String> pipInstall(String uv, Path directory, List<String> requirements, String... options) {
        List<String> command = new ArrayList<>(List.of(uv, "pip", "install"));
        command.addAll(List.of(options));
        command.addAll(List.of("--python", directory.toString(), "--override", "overrides.txt", "--"));
        // The adapter comes first, so that its newest release decides the version of dbt.
        command.addAll(requirements);
        command.add(DBT_CORE);
        return command;
    }

    private Path folder(List<String> requirements) {
        String first = requirements.isEmpty() ? "dbt" : requirements.getFirst().replaceAll("[^\\w-].*", "");
        return root.resolve(first + "-" + Naming.hash(requirements + DBT_CORE).substring(0, 8));
    }

    private static Optional<Path> finished(Path folder, String program) {
        Path current = folder.resolve("current");
        return Optional.of(current)
                .filter(Files::isRegularFile)
                .map(_ -> folder.resolve(Disk.readText(current)).resolve("bin"))
                // The link to Python breaks when the system's Python is upgraded.
                .filter(bin -> Files.isExecutable(bin.resolve("python")) && Files.isExecutable(bin.resolve(program)))
                .map(bin -> bin.resolve(program));
    }

    private static Path build(Path folder, String program, Step step, Consumer<Path> installer) {
        try (FileMutex _ = awaitLock(folder.resolve("lock"), step)) {
            if (finished(folder, program).isEmpty()) {
                Disk.list(folder).stream().filter(Files::isDirectory).forEach(Slot::discard);
                String name = Disk.randomName();
                installer.accept(folder.resolve(name));
                Disk.write(folder.resolve("current"), name);
            }
            return finished(folder, program).orElseThrow(() -> failed("the packages hold no " + program));
        }
    }

    private static FileMutex awaitLock(Path file, Step step) {
        while (true) {
            Optional<FileMutex> lock = FileMutex.tryLock(file);
            if (lock.isPresent()) {
                return lock.get();
            }
            step.throwIfCancelled();
            LockSupport.parkNanos(Duration.ofMillis(50).toNanos());
        }
    }

    private Path uv(Step step) {
        return Installations.onPath("uv", environment).orElseGet(() -> {
            Path folder = root.resolve("uv");
            return build(folder, "uv", step, directory -> {
                Path python = Installations.onPath("python3", environment)
                        .orElseThrow(() -> failed("neither uv nor python3 is on the PATH"));
                run(List.of(python.toString(), "-m", "venv", directory.toString()), folder, environment, step);
                String own = directory.resolve("bin/python").toString();
                run(List.of(own, "-m", "pip", "install", "-q", "uv"), folder, environment, step);
            });
        });
    }

    /** uv reads none of pip's settings, so they are handed over where it has none of its own. */
    private Map<String, String> uvEnvironment(Step step) {
        Map<String, String> variables = new HashMap<>(environment);
        Map<String, String> pip = pipSettings(step);
        Path configuration = Path.of(environment.getOrDefault("XDG_CONFIG_HOME", home() + "/.config"));
        boolean hasOwnIndex = Stream.of("UV_DEFAULT_INDEX", "UV_INDEX_URL", "UV_INDEX", "UV_CONFIG_FILE")
                        .anyMatch(environment::containsKey)
                || Files.exists(configuration.resolve("uv/uv.toml"))
                || Files.exists(Path.of("/etc/uv/uv.toml"));
        if (!hasOwnIndex) {
            Map.of("index-url", "UV_DEFAULT_INDEX", "extra-index-url", "UV_EXTRA_INDEX_URL")
                    .forEach((setting, variable) -> variables.computeIfAbsent(variable, _ -> pip.get(setting)));
        }
        variables.computeIfAbsent(
                "SSL_CERT_FILE", _ -> pip.getOrDefault("cert", environment.get("REQUESTS_CA_BUNDLE")));
        return variables;
    }

    /** From lines such as {@code global.index-url='...'}, among which pip also lists its PIP_ variables. */
    private Map<String, String> pipSettings(Step step) {
        Map<String, String> settings = new HashMap<>();
        Installations.onPath("python3", environment)
                .ifPresent(python -> Child.run(
                        List.of(python.toString(), "-m", "pip", "config", "list"),
                        root,
                        environment,
                        line -> {
                            if (line.matches("(global|install|:env:)\\.[\\w-]+='.*'")) {
                                settings.putIfAbsent(
                                        line.substring(line.indexOf('.') + 1, line.indexOf('=')),
                                        line.substring(line.indexOf('=') + 2, line.length() - 1));
                            }
                        },
                        step));
        return settings;
    }

    /** Returns the lines that the command printed. */
    private static List<String> run(List<String> command, Path directory, Map<String, String> variables, Step step) {
        List<String> lines = new ArrayList<>();
        if (Child.run(command, directory, variables, lines::add, step) != 0) {
            String tail = String.join("\n", lines.subList(Math.max(0, lines.size() - LINES_OF_FAILURE), lines.size()));
            throw failed(tail.strip().replaceAll("://[^/@\\s]+@", "://*****@"));
        }
        return lines;
    }

    private Path home() {
        return Path.of(environment.getOrDefault("HOME", System.getProperty("user.home")));
    }

    private static DvtException failed(String reason) {
        return new DvtException(
                ErrorCode.NO_PYTHON_ENVIRONMENT,
                "Cannot install dbt: " + reason,
                "check the output's type and the way to the package index, or name an installed dbt in DVT_DBT");
    }
}
