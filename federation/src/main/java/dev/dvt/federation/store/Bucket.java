package dev.dvt.federation.store;

import java.nio.file.Path;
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
     * A part of a listing. It may be empty and still have a successor.
     *
     * @param next what asks for the following page, or null on the last
     */
    record Page(List<String> keys, @Nullable String next) {}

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
     * Creates a small object unless the key is taken. Of writers that race, one succeeds.
     *
     * @return false if the key was taken, perhaps by this very call, when an answer was lost and the request repeated
     */
    boolean putIfAbsent(String key, byte[] content);

    /** A small object's content. Empty if the object is missing; a missing bucket is an error. */
    Optional<byte[]> get(String key);

    /** Creates or replaces an object of any size, in flat memory. The parts of a failed upload are given up. */
    void upload(String key, Path file);

    /**
     * Writes an object of any size to the file, in flat memory. After a failure the file may hold a part of it.
     *
     * @return false if the object is missing
     */
    boolean download(String key, Path file);

    /**
     * One page of keys, in no promised order. The prefix is plain text: {@code a/1} also finds {@code a/10}.
     *
     * @param page null for the first page, then {@link Page#next}
     */
    Page list(String prefix, Depth depth, @Nullable String page);

    /** The keys of all pages. */
    default List<String> list(String prefix, Depth depth) {
        List<String> keys = new ArrayList<>();
        String next = null;
        do {
            Page page = list(prefix, depth, next);
            keys.addAll(page.keys());
            next = page.next();
        } while (next != null);
        return keys;
    }

    /** Removes any number of objects, in no promised order. A missing one is no error; one that stays is. */
    void delete(List<String> keys);
}
