package dev.dvt.connectors.folder;

import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.error.ErrorCode;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** Lets one thread of one process publish to a folder. The system frees the lock of a process that dies. */
final class FolderLock implements AutoCloseable {
    static final String FILE = "lock";

    /** A publish holds the lock for a few renames, so a longer wait means that its holder is stuck. */
    private static final Duration PATIENCE = Duration.ofSeconds(30);

    private static final long POLL_MILLIS = 10;

    /** The system's locks belong to a whole process, and closing any channel to the file frees them. */
    private static final Set<Path> HELD = ConcurrentHashMap.newKeySet();

    private final Path file;
    private final FileChannel channel;

    private FolderLock(Path file, FileChannel channel) {
        this.file = file;
        this.channel = channel;
    }

    static FolderLock take(Path hiddenFolder) throws IOException {
        Path file = hiddenFolder.toRealPath().resolve(FILE);
        long start = System.nanoTime();
        while (System.nanoTime() - start < PATIENCE.toNanos()) {
            if (Thread.currentThread().isInterrupted()) {
                throw DvtException.cancelled();
            }
            FolderLock lock = tryTake(file);
            if (lock != null) {
                return lock;
            }
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(POLL_MILLIS));
        }
        throw new DvtException(
                ErrorCode.BUSY, "Cannot publish, another run holds the folder's lock: " + file, "let that run end");
    }

    private static @Nullable FolderLock tryTake(Path file) throws IOException {
        if (!HELD.add(file)) {
            return null;
        }
        FileChannel channel = null;
        boolean taken = false;
        try {
            channel = FileChannel.open(file, StandardOpenOption.CREATE, StandardOpenOption.WRITE);
            taken = channel.tryLock() != null;
            return taken ? new FolderLock(file, channel) : null;
        } finally {
            if (!taken) {
                release(file, channel);
            }
        }
    }

    private static void release(Path file, @Nullable FileChannel channel) throws IOException {
        try {
            if (channel != null) {
                channel.close();
            }
        } finally {
            HELD.remove(file);
        }
    }

    @Override
    public void close() throws IOException {
        release(file, channel);
    }
}
