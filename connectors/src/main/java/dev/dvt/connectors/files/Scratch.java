package dev.dvt.connectors.files;

import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.names.Naming;
import dev.dvt.federation.store.LocalFiles;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.HashSet;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A folder for files in the making, which is removed when closed, or by a later {@link #create} if its process died.
 * The owner shows that it lives by a lock on a file of its own: the system drops all of a process's locks on a file
 * as soon as any of its threads closes that file, so a file that DuckDB also opens would not do.
 */
public final class Scratch implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Scratch.class);
    private static final String PREFIX = Naming.RESERVED_PREFIX + "scratch_";
    private static final String LOCK = ".lock";
    private static final Set<Path> OWN_LOCKS = new HashSet<>();

    private final Path lockFile;
    private final FileChannel lock;

    private Scratch(Path lockFile, FileChannel lock) {
        this.lockFile = lockFile;
        this.lock = lock;
    }

    public static synchronized Scratch create(Path parent) {
        try {
            Path home = Files.createDirectories(parent).toRealPath();
            sweep(home);
            while (true) {
                Path lockFile = Files.createTempFile(home, PREFIX, LOCK);
                FileChannel lock = FileChannel.open(lockFile, StandardOpenOption.CREATE, StandardOpenOption.WRITE);
                // Another process may have swept the new file before it was locked.
                if (lock.tryLock() != null && Files.exists(lockFile)) {
                    OWN_LOCKS.add(lockFile);
                    Files.createDirectory(folderOf(lockFile), ownerOnly(home));
                    return new Scratch(lockFile, lock);
                }
                lock.close();
            }
        } catch (IOException failure) {
            throw DvtException.storage("create a scratch folder in", parent, failure);
        }
    }

    private static FileAttribute<?>[] ownerOnly(Path home) {
        return home.getFileSystem().supportedFileAttributeViews().contains("posix")
                ? new FileAttribute<?>[] {
                    PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------"))
                }
                : new FileAttribute<?>[0];
    }

    private static void sweep(Path home) throws IOException {
        try (DirectoryStream<Path> lockFiles = Files.newDirectoryStream(home, PREFIX + "*" + LOCK)) {
            for (Path lockFile : lockFiles) {
                if (OWN_LOCKS.contains(lockFile)) {
                    continue;
                }
                try (FileChannel lock = FileChannel.open(lockFile, StandardOpenOption.WRITE)) {
                    if (lock.tryLock() != null) {
                        remove(lockFile);
                    }
                } catch (IOException notOurs) {
                    LOG.debug("Cannot sweep {}", lockFile, notOurs);
                }
            }
        }
    }

    private static void remove(Path lockFile) throws IOException {
        LocalFiles.deleteTree(folderOf(lockFile));
        Files.deleteIfExists(lockFile);
    }

    private static Path folderOf(Path lockFile) {
        return lockFile.resolveSibling(lockFile.getFileName().toString().replace(LOCK, ""));
    }

    public Path file(String name) {
        return folderOf(lockFile).resolve(name);
    }

    @Override
    public void close() {
        try (lock) {
            remove(lockFile);
        } catch (IOException failure) {
            LOG.debug("Cannot remove {}", lockFile, failure);
        }
        synchronized (Scratch.class) {
            OWN_LOCKS.remove(lockFile);
        }
    }
}
