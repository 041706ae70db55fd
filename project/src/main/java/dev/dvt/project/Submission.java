package dev.dvt.project;

import static java.util.Objects.requireNonNull;

import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.error.ErrorCode;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.Stream;

/** A project on its way to a worker: the files that go, the flags that go, and the project as the worker opens it. */
public final class Submission {
    /**
     * Where things are on a worker.
     *
     * @param origin the project's folder on the submitter's machine, which may not exist here
     * @param scratch for this run's artifacts and logs
     */
    public record Places(Path snapshot, Path origin, Path profilesDirectory, Path scratch) {}

    private static final long MAX_BYTES = 2L << 30;
    private static final String OWN_FOLDER = ".dvt-state/";
    private static final String IDENTITY = "identity";
    private static final List<Flag> STATES = List.of(Flag.STATE, Flag.DEFER_STATE);
    private static final List<Flag> LOCAL_PLACES =
            List.of(Flag.PROJECT_DIR, Flag.PROFILES_DIR, Flag.TARGET_PATH, Flag.LOG_PATH);

    private Submission() {}

    /** What dbt parses in the project and its packages, and the artifacts of {@code --state}. Never a profile or a .env file. */
    public static SortedMap<String, Path> files(Project project) {
        SortedMap<String, Path> files = new TreeMap<>();
        Path packages = project.directory().relativize(project.layout().packagesDirectory());
        Snapshot.of(project)
                .paths()
                .forEach((key, file) -> files.put(
                        key.startsWith(Snapshot.PACKAGES + "/")
                                ? packages + key.substring(Snapshot.PACKAGES.length())
                                : key,
                        file));
        files.keySet()
                .removeIf(key -> Path.of(key).endsWith(Profile.FILE) && !isProperties(requireNonNull(files.get(key))));
        files.put(Settings.FILE, project.directory().resolve(Settings.FILE));
        for (Flag flag : STATES) {
            project.pathFlag(flag)
                    .ifPresent(state -> Stream.of(Artifacts.MANIFEST, Artifacts.RUN_RESULTS, Artifacts.SOURCES)
                            .forEach(name -> files.put(OWN_FOLDER + flag + "/" + name, state.resolve(name))));
        }
        files.put(OWN_FOLDER + IDENTITY, identity(project));
        files.values().removeIf(file -> !Files.isRegularFile(file));
        check(files);
        return files;
    }

    /** A file by which a worker tells the submitter's very folder from another of the same path. */
    private static Path identity(Project project) {
        Path file = project.stateDirectory().resolve(IDENTITY);
        if (!Files.exists(file)) {
            Disk.write(file, UUID.randomUUID().toString());
        }
        return file;
    }

    private static boolean seesOrigin(Places places) {
        Path theirs = places.origin().resolve(Project.STATE_FOLDER).resolve(IDENTITY);
        return Files.isReadable(theirs)
                && Disk.readText(theirs).equals(Disk.readText(places.snapshot().resolve(OWN_FOLDER + IDENTITY)));
    }

    /** A model called profiles may well have a profiles.yml beside it. */
    private static boolean isProperties(Path file) {
        Map<String, Object> document = Yamls.load(Disk.readText(file), file.toString(), ErrorCode.INVALID_PROJECT);
        return document.values().stream().noneMatch(value -> Yamls.map(value).containsKey("outputs"));
    }

    private static void check(SortedMap<String, Path> files) {
        files.keySet().stream()
                .filter(key -> key.startsWith("../") || Path.of(key).isAbsolute())
                .findFirst()
                .ifPresent(outside -> {
                    throw new DvtException(
                            ErrorCode.NOT_SUPPORTED,
                            "Cannot submit a file that lies outside the project's folder: " + outside,
                            "link its folder into the project, or make it a local package");
                });
        long bytes = files.values().stream()
                .mapToLong(file -> file.toFile().length())
                .sum();
        if (bytes > MAX_BYTES) {
            throw new DvtException(
                    ErrorCode.NOT_SUPPORTED,
                    "Cannot submit a project of more than 2 GiB: " + bytes + " bytes",
                    "read the largest seeds as sources from a folder that the workers share");
        }
    }

    /** The flags in force, without those that name a place on this machine. */
    public static List<String> arguments(Project project) {
        List<String> words = new ArrayList<>(
                project.invocation().explicitArguments(flag -> !LOCAL_PLACES.contains(flag) && !STATES.contains(flag)));
        STATES.forEach(flag -> project.pathFlag(flag).ifPresent(state -> words.add(flag.spelling() + "=" + state)));
        return words;
    }

    /** The worker's own DBT_* variables for flags are left out, so that they cannot change what was submitted. */
    public static Project open(
            String verb, List<String> arguments, Places places, Map<String, String> workerEnvironment) {
        Map<String, String> environment = new HashMap<>(workerEnvironment);
        Arrays.stream(Flag.values())
                .filter(flag -> flag != Flag.TARGET)
                .forEach(flag -> flag.variables().forEach(environment::remove));
        List<String> words = new ArrayList<>(arguments);
        for (Flag flag : STATES) {
            words.replaceAll(
                    word -> word.startsWith(flag.spelling() + "=") ? flag.spelling() + "=" + OWN_FOLDER + flag : word);
        }
        words.addAll(List.of(
                "--project-dir=" + places.snapshot(),
                "--profiles-dir=" + places.profilesDirectory(),
                "--target-path=" + places.scratch().resolve("target"),
                "--log-path=" + places.scratch().resolve("logs")));
        // No relative path can start from a folder that does not exist.
        Path outputBase =
                seesOrigin(places) ? places.origin() : places.snapshot().resolve(OWN_FOLDER + "absent");
        return Project.open(Invocation.parse(verb, words, places.snapshot(), environment), outputBase);
    }
}
