package dev.dvt.connectors.bucket;

import static java.util.Objects.requireNonNull;

import dev.dvt.federation.names.Naming;
import dev.dvt.federation.store.LocalFiles;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;

/** Keeps the copies of {@link LocalObjects} in bounds. The time of a version's folder is that of its last use. */
final class ObjectCache {
    private static final Duration KEPT_UNUSED = Duration.ofDays(7);

    /** Until then another process may still be reading it. */
    private static final Duration IN_USE = Duration.ofMinutes(15);

    private record Version(Path folder, long usedAt) {
        static List<Version> of(Path object) {
            return LocalFiles.children(object).stream()
                    .map(folder -> new Version(folder, folder.toFile().lastModified()))
                    .toList();
        }

        boolean isIdleFor(Duration time) {
            return usedAt < System.currentTimeMillis() - time.toMillis();
        }
    }

    private ObjectCache() {}

    /**
     * Removes the copies that are long unused, and the least recently used of those beyond the budget.
     *
     * @param runStart the run may still need whatever it has used since
     */
    static void trim(Path cache, long budgetBytes, Instant runStart) {
        List<Version> newestFirst = LocalFiles.children(cache).stream()
                .filter(object -> !object.getFileName().toString().startsWith(Naming.RESERVED_PREFIX))
                .flatMap(object -> Version.of(object).stream())
                .sorted(Comparator.comparingLong(Version::usedAt).reversed())
                .toList();
        long bytes = 0;
        for (Version version : newestFirst) {
            bytes += LocalFiles.children(version.folder()).stream()
                    .mapToLong(file -> file.toFile().length())
                    .sum();
            if (version.usedAt() < runStart.toEpochMilli()
                    && version.isIdleFor(bytes > budgetBytes ? IN_USE : KEPT_UNUSED)) {
                Path object = requireNonNull(version.folder().getParent());
                LocalFiles.deleteTree(LocalFiles.children(object).size() == 1 ? object : version.folder());
            }
        }
    }

    /** Removes an object's versions other than those in use. */
    static void dropOutdated(Path object) {
        Version.of(object).stream()
                .filter(version -> version.isIdleFor(IN_USE))
                .forEach(version -> LocalFiles.deleteTree(version.folder()));
    }
}
