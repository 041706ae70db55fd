package dev.dvt.federation.store;

import dev.dvt.federation.error.DvtException;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.HexFormat;
import java.util.concurrent.ThreadLocalRandom;

/**
 * A run's place in the store, held by a file lock for as long as its process lives. A successful run's data goes at
 * once, a failed or killed run's after seven days, and a live run's never.
 */
public final class RunFolder implements AutoCloseable {
    private static final String RUNS = "runs";
    private static final String LOCK = "/live";
    private static final Duration KEPT = Duration.ofDays(7);
    private static final DateTimeFormatter STAMP =
            DateTimeFormatter.ofPattern("yyyyMMdd-HHmmss").withZone(ZoneOffset.UTC);

    private final Store store;
    private final String run;
    private final FileChannel lock;

    /** Creates the folder, and sweeps those that have expired. */
    public RunFolder(Store store, String run, Instant now) {
        this.store = store;
        this.run = run;
        String oldestKept = key(STAMP.format(now.minus(KEPT)));
        store.list(RUNS).stream()
                .filter(key -> key.compareTo(oldestKept) < 0 && !isLive(key))
                .forEach(store::delete);
        Path file = store.files(key(run) + LOCK);
        try {
            Files.createDirectories(file.getParent());
            lock = FileChannel.open(file, StandardOpenOption.CREATE, StandardOpenOption.WRITE);
            lock.lock();
        } catch (IOException failure) {
            throw DvtException.storage("create", file, failure);
        }
    }

    /** An id that sorts by its start. */
    public static String newId(Instant now) {
        return STAMP.format(now) + "-"
                + HexFormat.of().toHexDigits(ThreadLocalRandom.current().nextInt());
    }

    public static String key(String run) {
        return RUNS + "/" + run;
    }

    private boolean isLive(String key) {
        try (FileChannel other = FileChannel.open(store.files(key + LOCK), StandardOpenOption.WRITE)) {
            return other.tryLock() == null;
        } catch (NoSuchFileException neverLocked) {
            return false;
        } catch (IOException | OverlappingFileLockException unsure) {
            return true;
        }
    }

    public void sweep() {
        store.delete(key(run));
    }

    @Override
    public void close() {
        try {
            lock.close();
        } catch (IOException failure) {
            throw DvtException.storage("close", store.files(key(run) + LOCK), failure);
        }
    }
}
