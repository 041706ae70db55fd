package dev.dvt.project;

import dev.dvt.federation.error.DvtException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import org.slf4j.LoggerFactory;

/**
 * A folder under .dvt/dbt for the mirrors and the cache, which one command has to itself. A second command at the same
 * time takes the next, so neither waits and nothing is shared.
 */
record Slot(Path directory, FileMutex lock) implements AutoCloseable {
    static Slot take(Path stateDirectory) {
        Path ignore = stateDirectory.resolve(".gitignore");
        if (!Files.exists(ignore)) {
            Disk.write(ignore, "*\n");
        }
        for (int number = 0; ; number++) {
            Optional<FileMutex> lock = FileMutex.tryLock(stateDirectory.resolve("dbt/" + number + ".lock"));
            if (lock.isPresent()) {
                return new Slot(stateDirectory.resolve("dbt/" + number), lock.get());
            }
        }
    }

    /** Deletes what it can. The child of a killed command may still be writing there, and the rest goes next time. */
    static void discard(Path leftover) {
        try {
            Disk.deleteTree(leftover);
        } catch (DvtException inUse) {
            LoggerFactory.getLogger(Slot.class).debug("Cannot delete {}", leftover, inUse);
        }
    }

    /** An empty folder that no other process has written to, gone when the slot is given back. */
    Path newScratch() {
        Path scratch = directory.resolve("scratch").resolve(Disk.randomName());
        Disk.attempt("create", scratch, () -> Files.createDirectories(scratch));
        return scratch;
    }

    @Override
    public void close() {
        discard(directory.resolve("scratch"));
        lock.close();
    }
}
