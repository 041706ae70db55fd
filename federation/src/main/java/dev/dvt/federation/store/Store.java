package dev.dvt.federation.store;

import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/**
 * Where steps leave their results, under keys such as {@code runs/<run>/models/<model>/extract-0}. A step works under
 * an attempt's name and then marks itself done, which only one attempt can. So a step that is retried, resumed or run
 * twice at once has exactly one result. No part of a key starts with a dot.
 */
public interface Store {
    /**
     * The step's mark. Unless it has one already, the work runs now, may write files into the local folder that it is
     * given, and returns the mark.
     */
    <T> T once(String key, Class<T> type, Function<Path, T> work);

    <T> Optional<T> mark(String key, Class<T> type);

    /** A local folder with the files of a step that is done. They are not to be changed. */
    Path files(String key);

    /** Replaces a document in one step. */
    void put(String key, Object document);

    <T> Optional<T> get(String key, Class<T> type);

    /** The keys directly below this one, sorted. */
    List<String> list(String key);

    /** Removes the key and all below it, with unfinished attempts below it, as far as it can. It never fails. */
    void delete(String key);

    /**
     * Removes what killed processes began below the key and last wrote to before the time. It never fails. A store that
     * cannot tell leaves that to {@link #delete}.
     */
    default void deleteUnfinished(String key, Instant before) {}
}
