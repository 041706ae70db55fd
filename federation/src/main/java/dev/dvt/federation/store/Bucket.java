package dev.dvt.federation.store;

import dev.dvt.federation.error.DvtException;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The objects below one prefix of a bucket, by keys relative to it. An object appears whole or not at all, and every
 * later read and listing sees it. Methods may be called from many threads, and fail with a coded error that holds no
 * credential. A write that failed may still have taken effect, even after the call has ended.
 */
public interface Bucket {
    /**
     * An object as it stood at one moment or, in a listing of children, a folder, whose key ends in a slash.
     *
     * @param version changes whenever the content does
     * @param digest what {@link #uploadIf} was given. Null in a listing, and where the bucket cannot keep it
     */
    record Entry(
            String key,
            long size,
            String version,
            Instant modified,
            @Nullable String digest) {
        public static Entry folder(String key) {
            return new Entry(key, 0, "", Instant.EPOCH, null);
        }

        public boolean isFolder() {
            return key.endsWith("/");
        }
    }

    /**
     * A part of a listing. It may be empty and still have a successor.
     *
     * @param next what asks for the following page, or null on the last
     */
    record Page(List<Entry> entries, @Nullable String next) {}

    /** The name under which a cloud keeps an {@link Entry#digest} among an object's metadata. */
    String DIGEST = "dvtsha256";

    enum Depth {
        /** Every object whose key starts with the prefix. */
        ALL,
        /** The same keys, but cut after the first slash that follows the prefix, and each only once. */
        CHILDREN
    }

    /** Where the keys start, as a URL for messages. */
    String location();

    /** Creates or replaces a small object. */
    void put(String key, byte[] content);

    /**
     * Writes a small object if the key still has that version or, for null, is free. Of writers that race, one succeeds.
     *
     * @return false if it has not, perhaps through this very call, when an answer was lost and the request repeated
     */
    boolean putIf(String key, byte[] content, @Nullable String version);

    default boolean putIfAbsent(String key, byte[] content) {
        return putIf(key, content, null);
    }

    /** Empty if the object is missing. */
    Optional<Entry> find(String key);

    /** A range, of at least one byte, that lies within the object. Empty if that version of it is gone. */
    Optional<byte[]> read(Entry object, long offset, int length);

    /** Where the object lies, or would lie, if the bucket is a folder of this machine. Such a file is only to be read. */
    default Optional<Path> file(String key) {
        return Optional.empty();
    }

    /** A small object's content. Empty if the object is missing; a missing bucket is an error. */
    Optional<byte[]> get(String key);

    /**
     * Creates or replaces an object of any size, in flat memory. The parts of a failed upload are given up.
     * The file stays, and may be deleted but not changed afterwards.
     */
    void upload(String key, Path file);

    /**
     * As {@link #upload}, on the condition of {@link #putIf}.
     *
     * @param digest the file's SHA-256 in hexadecimal, to be kept with the object
     */
    boolean uploadIf(String key, Path file, @Nullable String version, @Nullable String digest);

    /**
     * Writes an object of any size to the file, in flat memory. After a failure the file may hold a part of it.
     *
     * @return false if the object is missing, or goes meanwhile
     */
    default boolean download(String key, Path file) {
        Optional<Entry> object = find(key);
        if (object.isEmpty()) {
            return false;
        }
        int most = 8 << 20;
        try (OutputStream saved = Files.newOutputStream(file)) {
            for (long offset = 0; offset < object.get().size(); offset += most) {
                Optional<byte[]> piece = read(
                        object.get(), offset, (int) Math.min(most, object.get().size() - offset));
                if (piece.isEmpty()) {
                    return false;
                }
                saved.write(piece.get());
            }
            return true;
        } catch (IOException failure) {
            throw DvtException.storage("write", file, failure);
        }
    }

    /**
     * One page of keys, in no promised order. The prefix is plain text: {@code a/1} also finds {@code a/10}.
     *
     * @param page null for the first page, then {@link Page#next}
     */
    Page list(String prefix, Depth depth, @Nullable String page);

    /** The entries of all pages. */
    default List<Entry> entries(String prefix, Depth depth) {
        List<Entry> entries = new ArrayList<>();
        String next = null;
        do {
            Page page = list(prefix, depth, next);
            entries.addAll(page.entries());
            next = page.next();
        } while (next != null);
        return entries;
    }

    /** The keys of all pages. */
    default List<String> list(String prefix, Depth depth) {
        return entries(prefix, depth).stream().map(Entry::key).toList();
    }

    /** Removes any number of objects, in no promised order. A missing one is no error; one that stays is. */
    void delete(List<String> keys);

    /** Removes the object unless it has been replaced since. */
    void deleteIfUnchanged(Entry object);
}
