package dev.dvt.worker;

import dev.dvt.federation.names.Naming;
import dev.dvt.federation.store.Archive;
import dev.dvt.federation.store.LocalFiles;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/** The projects that a worker has unpacked, by digest. Each keeps its dbt cache, so an unchanged project starts at once. */
final class Snapshots {
    private static final int UNUSED_KEPT = 8;

    record Use(Path folder, Runnable release) implements AutoCloseable {
        @Override
        public void close() {
            release.run();
        }
    }

    private final Path root;

    /** How many runs use each, the least recently used first. */
    private final LinkedHashMap<String, Integer> users = new LinkedHashMap<>(16, 0.75f, true);

    Snapshots(Path root) {
        this.root = root;
    }

    /** @param archive gives the folder that holds the packed project, if it has to be unpacked */
    synchronized Use use(String digest, Supplier<Path> archive) {
        Path folder = root.resolve(Naming.hash(digest));
        if (!users.containsKey(digest)) {
            LocalFiles.deleteTree(folder);
            Archive.unpack(archive.get(), folder);
        }
        users.merge(digest, 1, Integer::sum);
        return new Use(folder, () -> release(digest));
    }

    private synchronized void release(String digest) {
        users.merge(digest, -1, Integer::sum);
        List<String> unused = users.entrySet().stream()
                .filter(entry -> entry.getValue() == 0)
                .map(Map.Entry::getKey)
                .toList();
        for (String oldest : unused.subList(0, Math.max(0, unused.size() - UNUSED_KEPT))) {
            users.remove(oldest);
            LocalFiles.deleteTree(root.resolve(Naming.hash(oldest)));
        }
    }
}
