package dev.dvt.worker;

import dev.dvt.federation.names.Naming;
import dev.dvt.federation.store.Archive;
import dev.dvt.federation.store.LocalFiles;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;

/** The projects that a worker has unpacked, by digest. Each keeps its dbt cache, so an unchanged project starts at once. */
final class Snapshots {
    static final String FOLDER = "projects";

    private static final int UNUSED_KEPT = 8;

    record Use(Path folder, Runnable release) implements AutoCloseable {
        @Override
        public void close() {
            release.run();
        }
    }

    private final Path root;

    /** How many runs use each, the least recently used first. */
    private final LinkedHashMap<Path, Integer> users = new LinkedHashMap<>(16, 0.75f, true);

    /** Those that a killed worker left. Their caches are good, but their files may be incomplete. */
    private final Set<Path> inherited;

    Snapshots(Path root) {
        this.root = root;
        inherited = new HashSet<>(LocalFiles.children(root));
        inherited.forEach(folder -> users.put(folder, 0));
    }

    /** @param archive gives the folder that holds the packed project, if it has to be unpacked */
    synchronized Use use(String digest, Supplier<Path> archive) {
        Path folder = root.resolve(Naming.hash(digest));
        if (!users.containsKey(folder) || inherited.contains(folder)) {
            Archive.unpack(archive.get(), folder);
            inherited.remove(folder);
        }
        users.merge(folder, 1, Integer::sum);
        return new Use(folder, () -> release(folder));
    }

    private synchronized void release(Path folder) {
        users.merge(folder, -1, Integer::sum);
        List<Path> unused = users.entrySet().stream()
                .filter(entry -> entry.getValue() == 0)
                .map(Map.Entry::getKey)
                .toList();
        for (Path oldest : unused.subList(0, Math.max(0, unused.size() - UNUSED_KEPT))) {
            users.remove(oldest);
            LocalFiles.deleteTree(oldest);
        }
    }
}
