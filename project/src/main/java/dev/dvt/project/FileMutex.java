package dev.dvt.project;

import dev.dvt.federation.error.DvtException;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** A lock among processes and threads, which the system lifts when its holder dies. */
final class FileMutex implements AutoCloseable {
    /** Closing any channel to a file lifts all of a process's locks on it, so none is opened twice. */
    private static final Set<Path> HELD = ConcurrentHashMap.newKeySet();

    private final Path file;
    private final FileChannel channel;

    private FileMutex(Path file, FileChannel channel) {
        this.file = file;
        this.channel = channel;
    }

    static Optional<FileMutex> tryLock(Path file) {
        if (!HELD.add(file)) {
            return Optional.empty();
        }
        try {
            Disk.createParent(file);
            FileMutex mutex =
                    new FileMutex(file, FileChannel.open(file, StandardOpenOption.CREATE, StandardOpenOption.WRITE));
            if (mutex.channel.tryLock() != null) {
                return Optional.of(mutex);
            }
            mutex.close();
            return Optional.empty();
        } catch (IOException failure) {
            HELD.remove(file);
            throw DvtException.storage("lock", file, failure);
        }
    }

    @Override
    public synchronized void close() {
        if (channel.isOpen()) {
            try {
                Disk.attempt("unlock", file, channel::close);
            } finally {
                HELD.remove(file);
            }
        }
    }
}
