package dev.dvt.connectors.files;

import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What was learned by reading whole files, kept for as long as each is unchanged. */
public final class FileCache<T> {
    private final class Entry {
        private @Nullable FileVersion version;
        private @Nullable T value;

        synchronized T get(Path file, Supplier<T> reader) {
            FileVersion now = FileVersion.of(file);
            if (value == null || !now.equals(version)) {
                value = reader.get();
                version = now;
            }
            return value;
        }
    }

    private final Map<Path, Entry> entries = new ConcurrentHashMap<>();

    /** Threads that ask for one file at once share one reading. */
    public T get(Path file, Supplier<T> reader) {
        return entries.computeIfAbsent(file, _ -> new Entry()).get(file, reader);
    }
}
