package dev.dvt.connectors.bucket;

import dev.dvt.connectors.files.Copies;
import dev.dvt.connectors.files.Scratch;
import dev.dvt.federation.connector.Output;
import dev.dvt.federation.connector.Step;
import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.names.Naming;
import dev.dvt.federation.store.Bucket;
import dev.dvt.federation.store.Bucket.Entry;
import dev.dvt.federation.store.LocalFiles;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.channels.FileChannel;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A bucket's objects as files of this machine. A folder's are its own files. Any other's are copies in a cache that
 * processes share: one folder for each object and version, whose files appear whole and never change.
 */
public final class LocalObjects {
    /** Holds staged files, records and the lock of a bucket, none with the extension of a data file. */
    public static final String HIDDEN = ".dvt_loads";

    /** Bytes of an object. */
    public record Range(long offset, long length) {}

    record Held(List<Path> files, Runnable release) {}

    private record Piece(Entry object, Path file, long offset, int length) {}

    private static final String WHOLE = "whole";
    private static final int PIECE_BYTES = 8 << 20;
    private static final int PIECES_AT_ONCE = 8;

    /** The cache is trimmed before its first use, and then whenever this much has been fetched. */
    private static final long TRIM_BYTES = 256L << 20;

    private final Bucket bucket;
    private final Copies temporary = new Copies();
    private final Instant opened = Instant.now();
    private final AtomicLong untrimmedBytes = new AtomicLong(TRIM_BYTES);
    private final Semaphore inMemory = new Semaphore(PIECES_AT_ONCE);
    private @Nullable Path cache;

    public LocalObjects(Bucket bucket, Path cache) {
        this.bucket = bucket;
        this.cache = cache;
    }

    /** With the project's cache. A worker that does not share the project's folder keeps its copies until it is closed. */
    static LocalObjects of(Bucket bucket, Path project) {
        return Files.isWritable(project)
                ? new LocalObjects(bucket, project.resolve(Output.OBJECT_CACHE))
                : new LocalObjects(bucket);
    }

    private LocalObjects(Bucket bucket) {
        this.bucket = bucket;
    }

    private synchronized Path cache() {
        if (cache == null) {
            cache = temporary.newFile();
        }
        return cache;
    }

    void close() {
        temporary.close();
    }

    /** A folder for files that are about to be uploaded. The caller closes it. */
    public Scratch scratch() {
        return Scratch.create(bucket.file(HIDDEN).orElseGet(this::cache));
    }

    /**
     * The objects as files, in the order given, to be read and not changed.
     *
     * @throws DvtException BUSY, if one has been replaced or deleted since it was listed
     */
    public List<Path> fetch(List<Entry> objects, Step step) {
        return Transfers.map(objects, step, object -> fetch(object, step));
    }

    public Path fetch(Entry object, Step step) {
        return bucket.file(object.key())
                .orElseGet(() ->
                        derive(object, WHOLE, file -> copy(object, List.of(new Range(0, object.size())), file, step)));
    }

    /** The whole object, if it can be had without a request. */
    public Optional<Path> atHand(Entry object) {
        return bucket.file(object.key())
                .or(() -> Optional.of(folder(object).resolve(WHOLE)).filter(Files::exists));
    }

    /** A file that the writer makes of this version of an object, unless the cache has one of that name. */
    public Path derive(Entry object, String name, Consumer<Path> writer) {
        Path file = folder(object).resolve(name);
        if (Files.exists(file)) {
            return file;
        }
        try (Scratch scratch = scratch()) {
            Path draft = Files.createFile(scratch.file(name));
            writer.accept(draft);
            try (FileChannel written = FileChannel.open(draft, StandardOpenOption.WRITE)) {
                written.force(false);
            }
            // A rename would replace a rival's file, which its readers would take for a change.
            Files.move(draft, file);
        } catch (FileAlreadyExistsException fetchedMeanwhile) {
            return file;
        } catch (IOException failure) {
            throw DvtException.storage("write", file, failure);
        }
        return file;
    }

    /** How many files the cache has of this version of an object. */
    public int derivedCount(Entry object) {
        return LocalFiles.children(folder(object)).size();
    }

    /** Writes each range into the file at its own offset, in flat memory. */
    public void copy(Entry object, List<Range> ranges, Path file, Step step) {
        List<Piece> pieces = new ArrayList<>();
        for (Range range : ranges) {
            for (long done = 0; done < range.length(); done += PIECE_BYTES) {
                pieces.add(new Piece(
                        object, file, range.offset() + done, (int) Math.min(PIECE_BYTES, range.length() - done)));
            }
        }
        Transfers.each(pieces, step, this::copy);
    }

    private void copy(Piece piece) {
        inMemory.acquireUninterruptibly();
        try (RandomAccessFile file = new RandomAccessFile(piece.file().toFile(), "rw")) {
            file.seek(piece.offset());
            file.write(read(piece.object(), piece.offset(), piece.length()));
            untrimmedBytes.addAndGet(piece.length());
        } catch (IOException failure) {
            throw DvtException.storage("write", piece.file(), failure);
        } finally {
            inMemory.release();
        }
    }

    /** As {@link Bucket#read}, and fails as {@link #fetch} does. */
    public byte[] read(Entry object, long offset, int length) {
        return bucket.read(object, offset, length).orElseThrow(() -> Unchanged.changed(url(object.key())));
    }

    /** Keeps a folder's own files readable while a rebuild deletes them, by links, where this user may make those. */
    Held hold(List<Entry> objects, List<Path> files) {
        if (bucket.file(HIDDEN).filter(Files::isWritable).isEmpty()) {
            return new Held(files, () -> {});
        }
        Scratch scratch = scratch();
        List<Path> links = new ArrayList<>();
        try {
            for (Path file : files) {
                links.add(Files.createLink(scratch.file(String.valueOf(links.size())), file));
            }
            return new Held(links, scratch::close);
        } catch (NoSuchFileException deleted) {
            scratch.close();
            throw Unchanged.changed(url(objects.get(links.size()).key()));
        } catch (IOException | UnsupportedOperationException noLinks) {
            scratch.close();
            return new Held(files, () -> {});
        }
    }

    /** For messages. */
    public String url(String key) {
        return bucket.location() + "/" + key;
    }

    /** Marks the version as used, by the time of its folder. */
    private Path folder(Entry object) {
        Path versions = cache().resolve(Naming.hash(url(object.key())));
        Path folder = versions.resolve(Naming.hash(
                object.version() + " " + object.size() + " " + object.modified().getEpochSecond()));
        try {
            if (untrimmedBytes.getAndUpdate(bytes -> bytes < TRIM_BYTES ? bytes : 0) >= TRIM_BYTES) {
                ObjectCache.trim(cache(), cache().toFile().getUsableSpace() / 4, opened);
            }
            Files.setLastModifiedTime(Files.createDirectories(folder), FileTime.from(Instant.now()));
            ObjectCache.dropOutdated(versions);
            return folder;
        } catch (IOException failure) {
            throw DvtException.storage("write", folder, failure);
        }
    }
}
