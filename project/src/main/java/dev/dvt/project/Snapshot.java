package dev.dvt.project;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.zip.CRC32;
import java.util.zip.CRC32C;

/**
 * Every file that dbt would parse, read once. The mirrors are written from these bytes and the fingerprint is taken of
 * them, so no edit, however it is timed, can pair a fingerprint with another version's plan. A file's key is its path
 * within a mirror.
 */
final class Snapshot {
    static final String PACKAGES = "dbt_packages";

    /**
     * The project or one of its packages.
     *
     * @param prefix what the keys of its files start with
     */
    record Part(String prefix, Layout layout) {}

    private static final List<String> ROOT_FILES = List.of(
            Layout.FILE,
            "packages.yml",
            "dependencies.yml",
            "package-lock.yml",
            "selectors.yml",
            "vars.yml",
            "catalogs.yml",
            ".dbtignore");
    private static final Set<String> PARSED =
            Set.of("sql", "py", "js", "yml", "yaml", "md", "csv", "json", "j2", "jinja", "jinja2");
    private static final Set<String> SEED_FORMATS =
            Set.of("csv", "tsv", "parquet", "json", "jsonl", "ndjson", "xlsx", "avro", "ipc", "arrow", "feather");

    /** Beyond this size dbt knows a seed by its path alone. */
    private static final long LARGEST_COMPARED_SEED = 1 << 20;

    private final List<Part> parts = new ArrayList<>();
    private final SortedMap<String, byte[]> files = new TreeMap<>();
    private final SortedMap<String, Path> seeds = new TreeMap<>();
    private final SortedMap<String, Path> paths = new TreeMap<>();
    private final List<Path> generated;

    /** @param generated folders that commands write to, which a path such as "." would take in */
    private Snapshot(Layout project, List<Path> generated) {
        this.generated = generated;
        add(new Part("", project));
        for (Path directory : Disk.list(project.packagesDirectory())) {
            if (Files.isRegularFile(directory.resolve(Layout.FILE))) {
                add(new Part(
                        PACKAGES + "/" + directory.getFileName() + "/", Layout.read(directory, project.templates())));
            }
        }
    }

    static Snapshot of(Project project) {
        return new Snapshot(
                project.layout(),
                List.of(
                        project.stateDirectory(),
                        project.targetDirectory(),
                        project.logDirectory(),
                        project.layout().packagesDirectory()));
    }

    static String extension(String name) {
        return name.substring(name.lastIndexOf('.') + 1).toLowerCase(Locale.ROOT);
    }

    /** Two CRCs, since the JVM computes those at full speed from its first moment. */
    static String checksum(Map<String, byte[]> contents) {
        CRC32 first = new CRC32();
        CRC32C second = new CRC32C();
        contents.forEach((name, content) -> {
            byte[] header = (name + '\0' + content.length + '\0').getBytes(UTF_8);
            first.update(header);
            first.update(content);
            second.update(header);
            second.update(content);
        });
        return Long.toHexString(first.getValue() << 32 | second.getValue());
    }

    /** The project comes first. */
    List<Part> parts() {
        return parts;
    }

    /** All but the seeds. */
    SortedMap<String, byte[]> files() {
        return files;
    }

    /** Where every file came from, the seeds too. */
    SortedMap<String, Path> paths() {
        return paths;
    }

    /** In every format. */
    SortedMap<String, Path> seeds() {
        return seeds;
    }

    /** The seeds in other formats, by the key of the CSV file that stands in for each so that ref() finds it. */
    Map<String, String> placeholders() {
        Map<String, String> placeholders = new TreeMap<>();
        for (String key : seeds.keySet()) {
            String csv = key.substring(0, key.lastIndexOf('.')) + ".csv";
            if (!extension(key).equals("csv") && !seeds.containsKey(csv)) {
                placeholders.put(csv, key);
            }
        }
        return placeholders;
    }

    /** The key of a file that the manifest names. */
    String key(String packageName, String path) {
        return parts.stream()
                .filter(part -> part.layout().name().equals(packageName))
                .map(part -> Path.of(part.prefix()).resolve(path).normalize().toString())
                .findFirst()
                .orElse(path);
    }

    String checksum() {
        Map<String, byte[]> contents = new TreeMap<>(files);
        seeds.forEach((key, path) -> {
            File file = path.toFile();
            contents.put(
                    key,
                    file.length() > LARGEST_COMPARED_SEED
                            ? (file.length() + " " + file.lastModified()).getBytes(UTF_8)
                            : Disk.read(path));
        });
        return checksum(contents);
    }

    private void add(Part part) {
        parts.add(part);
        Path root = part.layout().directory();
        for (String name : ROOT_FILES) {
            if (Files.isRegularFile(root.resolve(name))) {
                read(part.prefix() + name, root.resolve(name));
            }
        }
        List<Path> seedFolders = part.layout().seedPaths().stream()
                .map(folder -> root.resolve(folder).normalize())
                .toList();
        for (String folder : new LinkedHashSet<>(part.layout().resourcePaths())) {
            Path start = root.resolve(folder).normalize();
            List<Path> passedOver =
                    generated.stream().filter(each -> !start.startsWith(each)).toList();
            for (Path file : Disk.walk(start)) {
                if (passedOver.stream().noneMatch(file::startsWith)) {
                    Path key = Path.of(part.prefix()).resolve(folder).resolve(start.relativize(file));
                    add(key.normalize().toString(), file, seedFolders.stream().anyMatch(file::startsWith));
                }
            }
        }
    }

    private void add(String key, Path file, boolean amongSeeds) {
        String name = file.getFileName().toString();
        if (".#~".indexOf(name.charAt(0)) >= 0 || key.equals(Profile.FILE) || !Files.isRegularFile(file)) {
            return;
        }
        if (amongSeeds && name.contains(".") && SEED_FORMATS.contains(extension(name))) {
            seeds.put(key, file);
            paths.put(key, file);
        } else if (PARSED.contains(extension(name))) {
            read(key, file);
        }
    }

    private void read(String key, Path file) {
        files.put(key, Disk.read(file));
        paths.put(key, file);
    }
}
