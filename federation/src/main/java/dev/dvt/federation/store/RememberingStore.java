package dev.dvt.federation.store;

import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.Function;

/** Spares a process from reading back the marks of its own steps. It suits only keys that no other process deletes. */
public final class RememberingStore implements Store {
    private final Store store;
    private final NavigableMap<String, Object> marks = new ConcurrentSkipListMap<>();

    public RememberingStore(Store store) {
        this.store = store;
    }

    @Override
    public <T> T once(String key, Class<T> type, Function<Path, T> work) {
        T mark = remembered(key, type).orElseGet(() -> store.once(key, type, work));
        marks.put(key, mark);
        return mark;
    }

    @Override
    public <T> Optional<T> mark(String key, Class<T> type) {
        return remembered(key, type).or(() -> store.mark(key, type));
    }

    private <T> Optional<T> remembered(String key, Class<T> type) {
        return Optional.ofNullable(marks.get(key)).filter(type::isInstance).map(type::cast);
    }

    @Override
    public void delete(String key) {
        marks.remove(key);
        marks.subMap(key + '/', key + (char) ('/' + 1)).clear();
        store.delete(key);
    }

    @Override
    public Path files(String key) {
        return store.files(key);
    }

    @Override
    public void put(String key, Object document) {
        store.put(key, document);
    }

    @Override
    public <T> Optional<T> get(String key, Class<T> type) {
        return store.get(key, type);
    }

    @Override
    public List<String> list(String key) {
        return store.list(key);
    }

    @Override
    public void deleteUnfinished(String key, Instant before) {
        store.deleteUnfinished(key, before);
    }
}
