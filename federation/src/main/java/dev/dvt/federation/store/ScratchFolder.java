package dev.dvt.federation.store;

import dev.dvt.federation.error.DvtException;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;

/**
 * A local folder that one process has to itself, held by a file lock. It goes when the process closes it, or, if the
 * process was killed, when the next one starts beside it.
 */
public final class ScratchFolder implements AutoCloseable {
    private static final String LOCK = ".lock";

    /** Closing any channel to a file lifts this process's lock on it, as does collecting one, so none is opened twice. */
    private static final Map<Path, FileChannel> HELD = new HashMap<>();

    private final Path path;
    private final FileChannel lock;

    private ScratchFolder(Path path, FileChannel lock) {
        this.path = path;
        this.lock = lock;
    }

    /** Empty if a live process holds a folder of that name. */
    public static Optional<ScratchFolder> take(Path parent, String name) {
        try {
            Files.createDirectories(parent);
            sweep(parent);
            Optional<ScratchFolder> own = tryLock(parent.resolve(name));
            if (own.isPresent()) {
                Files.createDirectories(own.get().path);
            }
            return own;
        } catch (IOException failure) {
            throw DvtException.storage("create a folder in", parent, failure);
        }
    }

    /** Takes over the folder of a process that was killed, with nothing in it but the one entry, or else a new one. */
    public static ScratchFolder inherit(Path parent, String kept) {
        try {
            for (Path sibling : LocalFiles.children(parent)) {
                Optional<ScratchFolder> dead =
                        Files.isDirectory(sibling.resolve(kept)) ? tryLock(sibling) : Optional.empty();
                if (dead.isPresent()) {
                    LocalFiles.children(sibling).stream()
                            .filter(entry -> !entry.endsWith(kept))
                            .forEach(LocalFiles::deleteTree);
                    Files.createDirectories(sibling);
                    sweep(parent);
                    return dead.get();
                }
            }
        } catch (IOException failure) {
            throw DvtException.storage("take over a folder in", parent, failure);
        }
        return take(parent, UUID.randomUUID().toString()).orElseThrow();
    }

    private static void sweep(Path parent) throws IOException {
        for (Path sibling : LocalFiles.children(parent)) {
            if (Files.isDirectory(sibling)) {
                tryLock(sibling).ifPresent(ScratchFolder::close);
            }
        }
    }

    public static boolean isHeld(Path parent, String name) {
        if (!Files.isDirectory(parent.resolve(name))) {
            return false;
        }
        try {
            Optional<ScratchFolder> dead = tryLock(parent.resolve(name));
            dead.ifPresent(ScratchFolder::close);
            return dead.isEmpty();
        } catch (IOException failure) {
            throw DvtException.storage("read", parent.resolve(name), failure);
        }
    }

    private static Optional<ScratchFolder> tryLock(Path folder) throws IOException {
        Path real = folder.toAbsolutePath().resolveSibling(".").toRealPath().resolve(folder.getFileName());
        synchronized (HELD) {
            if (HELD.containsKey(real)) {
                return Optional.empty();
            }
            FileChannel channel =
                    FileChannel.open(lockFile(folder), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
            if (channel.tryLock() == null) {
                channel.close();
                return Optional.empty();
            }
            HELD.put(real, channel);
            return Optional.of(new ScratchFolder(folder, channel));
        }
    }

    private static Path lockFile(Path folder) {
        return folder.resolveSibling(folder.getFileName() + LOCK);
    }

    public Path path() {
        return path;
    }

    @Override
    public void close() {
        LocalFiles.deleteTree(path);
        LocalFiles.deleteTree(lockFile(path));
        try {
            lock.close();
        } catch (IOException failure) {
            throw DvtException.storage("unlock", path, failure);
        } finally {
            synchronized (HELD) {
                HELD.values().remove(lock);
            }
        }
    }
}
