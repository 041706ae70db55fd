package dev.dvt.project;

import dev.dvt.federation.connector.Step;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** A copy of the project for one dialect, and the dbt that reads it. */
final class Mirror {
    /** @param artifacts the process's own target folder */
    record Outcome(int exitCode, Path artifacts) {}

    static final String PARTIAL_PARSE = "partial_parse.msgpack";

    private final Slot slot;
    private final Snapshot snapshot;
    private final Path folder;
    private final Path root;
    private final DbtProcess process;

    Mirror(Slot slot, String dialect, Snapshot snapshot, DbtProcess process) {
        this.slot = slot;
        this.snapshot = snapshot;
        this.process = process;
        folder = slot.directory().resolve(dialect);
        root = root(slot, dialect, snapshot);
    }

    /** Deep enough for paths such as ../shared/macros to stay inside the mirror. */
    static Path root(Slot slot, String dialect, Snapshot snapshot) {
        int depth = Stream.concat(snapshot.files().keySet().stream(), snapshot.seeds().keySet().stream())
                .mapToInt(key -> (key.lastIndexOf("../") + "../".length()) / "../".length())
                .max()
                .orElse(0);
        return slot.directory().resolve(dialect).resolve("files" + "/_".repeat(depth));
    }

    Path root() {
        return root;
    }

    /** Touches only what differs. Files under absolute paths are not copied, as dbt reads them where they are. */
    void write(Map<String, byte[]> files) {
        Map<Path, byte[]> missing = byPath(files);
        Map<Path, Path> links = byPath(snapshot.seeds());
        for (Path file : Disk.walk(folder.resolve("files"))) {
            Disk.attempt("update", file, () -> {
                if (Files.isSymbolicLink(file)) {
                    if (!links.remove(file, Files.readSymbolicLink(file))) {
                        Files.delete(file);
                    }
                } else if (Arrays.equals(missing.get(file), Files.readAllBytes(file))) {
                    missing.remove(file);
                } else {
                    Files.delete(file);
                }
            });
        }
        missing.forEach((file, content) -> create(file, () -> Files.write(file, content)));
        links.forEach((link, seed) -> create(link, () -> Files.createSymbolicLink(link, seed)));
    }

    /**
     * Gives the process a target folder of its own, holding the last parse, and keeps the parse that it leaves.
     *
     * @param earlier artifacts that the process must find in its target folder, if they exist
     */
    Outcome run(
            List<String> arguments,
            Map<String, String> variables,
            List<Path> earlier,
            DbtListener listener,
            Step step) {
        Path artifacts = slot.newScratch();
        Path saved = folder.resolve(PARTIAL_PARSE);
        Stream.concat(earlier.stream(), Stream.of(saved))
                .filter(Files::isRegularFile)
                .forEach(file ->
                        Disk.attempt("copy", file, () -> Files.copy(file, artifacts.resolve(file.getFileName()))));
        List<String> all = new ArrayList<>(arguments);
        all.addAll(List.of("--target-path", artifacts.toString(), "--write-json"));
        int exitCode = process.run(root, all, variables, listener, step);
        Path parse = artifacts.resolve(PARTIAL_PARSE);
        if (Files.isRegularFile(parse)) {
            Disk.attempt("keep", parse, () -> Files.move(parse, saved, StandardCopyOption.ATOMIC_MOVE));
        }
        return new Outcome(exitCode, artifacts);
    }

    private <T> Map<Path, T> byPath(Map<String, T> byKey) {
        Map<Path, T> byPath = new HashMap<>();
        byKey.forEach((key, value) -> {
            if (!Path.of(key).isAbsolute()) {
                byPath.put(root.resolve(key).normalize(), value);
            }
        });
        return byPath;
    }

    private static void create(Path file, Disk.Action writer) {
        Disk.attempt("write", file, () -> {
            // An emptied folder may stand where the file belongs.
            if (Files.isDirectory(file)) {
                Disk.deleteTree(file);
            }
            Disk.createParent(file);
            writer.run();
        });
    }
}
