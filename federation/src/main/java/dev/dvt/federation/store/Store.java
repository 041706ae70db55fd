package dev.dvt.federation.store;

import dev.dvt.federation.error.DvtException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Function;
import java.util.stream.Stream;
import org.slf4j.LoggerFactory;

/**
 * The folder where steps leave their results, under keys such as {@code runs/<run>/<model>/extract-0}. A step works in
 * a folder with an attempt's name and marks itself done by renaming it, which only the first attempt can do. So a step
 * that is retried, resumed or run twice at once has exactly one result.
 */
public final class Store {
    private static final String MARK = "done.json";

    private final Path root;

    public Store(Path root) {
        this.root = root;
    }

    /**
     * The step's mark. Unless it has one already, the work runs now, may write files into the folder that it is given,
     * and returns the mark.
     */
    public <T> T once(String key, Class<T> type, Function<Path, T> work) {
        Optional<T> earlier = mark(key, type);
        if (earlier.isPresent()) {
            return earlier.get();
        }
        Path attempt = attemptPath(key);
        try {
            Files.createDirectories(attempt);
            T mark = work.apply(attempt);
            Files.writeString(attempt.resolve(MARK), Json.write(mark));
            try {
                Files.move(attempt, path(key), StandardCopyOption.ATOMIC_MOVE);
                return mark;
            } catch (FileSystemException taken) {
                return mark(key, type).orElseThrow(() -> taken);
            }
        } catch (IOException failure) {
            throw DvtException.storage("write", attempt, failure);
        } finally {
            deleteTree(attempt);
        }
    }

    public <T> Optional<T> mark(String key, Class<T> type) {
        return get(key + "/" + MARK, type);
    }

    /** Where a done step's files, or a document, lie. */
    public Path path(String key) {
        return root.resolve(key);
    }

    /** Replaces a document in one step. */
    public void put(String key, Object document) {
        Path attempt = attemptPath(key);
        try {
            Files.createDirectories(attempt.getParent());
            Files.writeString(attempt, Json.write(document));
            Files.move(attempt, path(key), StandardCopyOption.ATOMIC_MOVE);
        } catch (IOException failure) {
            throw DvtException.storage("write", path(key), failure);
        }
    }

    public <T> Optional<T> get(String key, Class<T> type) {
        try {
            return Optional.of(Json.read(Files.readString(path(key)), type));
        } catch (NoSuchFileException absent) {
            return Optional.empty();
        } catch (IOException failure) {
            throw DvtException.storage("read", path(key), failure);
        }
    }

    /** The keys directly below this one, sorted, without unfinished attempts. */
    public List<String> list(String key) {
        try (Stream<Path> children = Files.list(path(key))) {
            return children.map(child -> child.getFileName().toString())
                    .filter(name -> !name.startsWith("."))
                    .sorted()
                    .map(name -> key + "/" + name)
                    .toList();
        } catch (NoSuchFileException absent) {
            return List.of();
        } catch (IOException failure) {
            throw DvtException.storage("list", path(key), failure);
        }
    }

    /** Removes the key and all below it, as far as it can. */
    public void delete(String key) {
        deleteTree(path(key));
    }

    private Path attemptPath(String key) {
        Path done = path(key);
        return done.resolveSibling("." + done.getFileName() + "-"
                + Long.toHexString(ThreadLocalRandom.current().nextLong()));
    }

    private static void deleteTree(Path top) {
        if (!Files.exists(top)) {
            return;
        }
        try (Stream<Path> paths = Files.walk(top)) {
            for (Path path : paths.sorted(Comparator.reverseOrder()).toList()) {
                Files.deleteIfExists(path);
            }
        } catch (IOException | UncheckedIOException failure) {
            LoggerFactory.getLogger(Store.class).debug("Cannot remove {}", top, failure);
        }
    }
}
