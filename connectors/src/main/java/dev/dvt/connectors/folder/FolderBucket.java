package dev.dvt.connectors.folder;

import static java.util.Objects.requireNonNull;

import dev.dvt.connectors.bucket.LocalObjects;
import dev.dvt.connectors.files.FileVersion;
import dev.dvt.connectors.files.Scratch;
import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.error.ErrorCode;
import dev.dvt.federation.names.Naming;
import dev.dvt.federation.store.Bucket;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.DirectoryStream;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFileAttributeView;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** A folder of the local disk as a bucket. A file is staged, synced and renamed into place under the folder's lock. */
public final class FolderBucket implements Bucket {
    private interface Staging {
        void write(Path staged) throws IOException;
    }

    private final Path root;
    private final Path hidden;

    /** The first write creates the folder. */
    public FolderBucket(Path root) {
        this.root = root;
        hidden = root.resolve(LocalObjects.HIDDEN);
    }

    @Override
    public String location() {
        return root.toString();
    }

    @Override
    public Optional<Path> file(String key) {
        return Optional.of(path(key));
    }

    private Path path(String key) {
        try {
            Path path = root.resolve(key).normalize();
            if (path.startsWith(root)) {
                return path;
            }
        } catch (InvalidPathException malformed) {
            throw new DvtException(
                    ErrorCode.TABLE_NOT_FOUND,
                    "Cannot use a name that is no path: " + key,
                    "correct the name",
                    malformed);
        }
        throw new DvtException(
                ErrorCode.TABLE_NOT_FOUND,
                "Cannot use a name that leads out of " + root + ": " + key,
                "correct the name");
    }

    @Override
    public void put(String key, byte[] content) {
        write(key, staged -> Files.write(staged, content), () -> true);
    }

    @Override
    public boolean putIf(String key, byte[] content, @Nullable String version) {
        return write(key, staged -> Files.write(staged, content), () -> has(key, version));
    }

    @Override
    public void upload(String key, Path file) {
        write(key, staged -> link(file, staged), () -> true);
    }

    @Override
    public boolean uploadIf(String key, Path file, @Nullable String version, @Nullable String digest) {
        return write(key, staged -> link(file, staged), () -> has(key, version));
    }

    private static void link(Path file, Path staged) throws IOException {
        try {
            Files.createLink(staged, file);
        } catch (FileSystemException | UnsupportedOperationException noLinks) {
            Files.copy(file, staged);
        }
    }

    private boolean has(String key, @Nullable String version) {
        return find(key).map(Entry::version).equals(Optional.ofNullable(version));
    }

    private boolean write(String key, Staging staging, BooleanSupplier condition) {
        Path file = path(key);
        Path folder = requireNonNull(file.getParent());
        try (Scratch scratch = Scratch.create(hidden)) {
            Path staged = scratch.file("object");
            staging.write(staged);
            sync(staged);
            try (FolderLock _ = FolderLock.take(hidden)) {
                if (!condition.getAsBoolean()) {
                    return false;
                }
                keepPermissions(file, staged);
                Files.createDirectories(folder);
                Files.move(staged, file, StandardCopyOption.ATOMIC_MOVE);
            }
            for (Path above = folder; above != null && above.startsWith(root); above = above.getParent()) {
                syncFolder(above);
            }
            return true;
        } catch (IOException failure) {
            throw DvtException.storage("write", file, failure);
        }
    }

    /** A file's permissions are its grants. */
    private static void keepPermissions(Path file, Path staged) throws IOException {
        PosixFileAttributeView old = Files.getFileAttributeView(file, PosixFileAttributeView.class);
        if (old != null && Files.isRegularFile(file)) {
            Files.setPosixFilePermissions(staged, old.readAttributes().permissions());
        }
    }

    private static void sync(Path file) throws IOException {
        try (FileChannel channel = FileChannel.open(file, StandardOpenOption.WRITE)) {
            channel.force(true);
        }
    }

    /** The file stands by now, and not every system can sync a folder. */
    private static void syncFolder(Path folder) {
        try (FileChannel channel = FileChannel.open(folder, StandardOpenOption.READ)) {
            channel.force(true);
        } catch (IOException failure) {
            LoggerFactory.getLogger(FolderBucket.class).debug("Cannot sync {}", folder, failure);
        }
    }

    @Override
    public Optional<Entry> find(String key) {
        Path file = path(key);
        Map<String, Object> attributes =
                Files.isRegularFile(file) ? FileVersion.of(file).attributes() : Map.of();
        return attributes.get("size") instanceof Long size
                        && attributes.get("lastModifiedTime") instanceof FileTime modified
                ? Optional.of(new Entry(key, size, new TreeMap<>(attributes).toString(), modified.toInstant(), null))
                : Optional.empty();
    }

    @Override
    public Optional<byte[]> get(String key) {
        try {
            return Optional.of(Files.readAllBytes(path(key)));
        } catch (NoSuchFileException absent) {
            return Optional.empty();
        } catch (IOException failure) {
            throw DvtException.storage("read", path(key), failure);
        }
    }

    @Override
    public Optional<byte[]> read(Entry object, long offset, int length) {
        try (FileChannel channel = FileChannel.open(path(object.key()))) {
            byte[] content = Channels.newInputStream(channel.position(offset)).readNBytes(length);
            return has(object.key(), object.version()) ? Optional.of(content) : Optional.empty();
        } catch (NoSuchFileException absent) {
            return Optional.empty();
        } catch (IOException failure) {
            throw DvtException.storage("read", path(object.key()), failure);
        }
    }

    @Override
    public Page list(String prefix, Depth depth, @Nullable String page) {
        int nameStart = prefix.lastIndexOf('/') + 1;
        List<Entry> entries = new ArrayList<>();
        collect(prefix.substring(0, nameStart), prefix.substring(nameStart), depth, entries);
        return new Page(entries, null);
    }

    private void collect(String folderKey, String nameStart, Depth depth, List<Entry> entries) {
        Path folder = path(folderKey);
        try (DirectoryStream<Path> children = Files.newDirectoryStream(folder)) {
            for (Path child : children) {
                String name = child.getFileName().toString();
                if (!name.startsWith(nameStart) || isMachinery(folder, name)) {
                    continue;
                }
                if (!Files.isDirectory(child)) {
                    find(folderKey + name).ifPresent(entries::add);
                } else if (depth == Depth.CHILDREN) {
                    entries.add(Entry.folder(folderKey + name + "/"));
                } else if (!name.startsWith(".") || Files.isReadable(child)) {
                    collect(folderKey + name + "/", "", depth, entries);
                }
            }
        } catch (NoSuchFileException | NotDirectoryException nothingThere) {
            return;
        } catch (IOException failure) {
            throw DvtException.storage("list", folder, failure);
        }
    }

    private static boolean isMachinery(Path folder, String name) {
        return folder.endsWith(LocalObjects.HIDDEN)
                && (name.equals(FolderLock.FILE) || name.startsWith(Naming.RESERVED_PREFIX));
    }

    @Override
    public void delete(List<String> keys) {
        keys.forEach(key -> delete(key, () -> true));
    }

    @Override
    public void deleteIfUnchanged(Entry object) {
        delete(object.key(), () -> has(object.key(), object.version()));
    }

    /** As in a bucket, a folder goes with its last file. */
    private void delete(String key, BooleanSupplier condition) {
        Path file = path(key);
        if (Files.notExists(file)) {
            return;
        }
        try (FolderLock _ = FolderLock.take(Files.createDirectories(hidden))) {
            if (condition.getAsBoolean() && Files.deleteIfExists(file)) {
                Path folder = file.getParent();
                while (folder != null
                        && !folder.equals(root)
                        && !Files.isSymbolicLink(folder)
                        && folder.toFile().delete()) {
                    folder = folder.getParent();
                }
            }
        } catch (IOException failure) {
            throw DvtException.storage("delete", file, failure);
        }
    }
}
