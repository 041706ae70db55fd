package dev.dvt.federation.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.partitioningBy;

import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.error.ErrorCode;
import dev.dvt.federation.store.Bucket.Depth;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.function.Predicate;
import org.slf4j.LoggerFactory;

/**
 * A store in a bucket. An attempt works in the scratch folder, uploads its files under its own name, and then creates
 * the mark that names them, unless there is one. Marks are read anew each time, as another process may delete them;
 * files are kept locally by attempt, and so are never stale.
 */
public final class BucketStore implements Store {
    private static final String MARK = "/.done";
    private static final int DELETE_ROUNDS = 3;
    private static final Duration BETWEEN_PRUNINGS = Duration.ofSeconds(30);

    private final Bucket bucket;
    private final Path scratch;
    private final Map<String, LocalCopy> copiesByAttempt = new ConcurrentHashMap<>();
    private final AtomicLong prunedAt = new AtomicLong(System.nanoTime());

    /** Writes to the bucket, to prove that it can serve as a store. The caller removes the scratch folder at its end. */
    public BucketStore(Bucket bucket, Path scratch) {
        this.bucket = bucket;
        this.scratch = scratch;
        requireConditionalWrites();
    }

    private void requireConditionalWrites() {
        String probe = ".probe-" + UUID.randomUUID();
        bucket.put(probe, encode(1));
        try {
            if (bucket.putIfAbsent(probe, encode(2))) {
                throw new DvtException(
                        ErrorCode.NOT_SUPPORTED,
                        "Cannot use the bucket as a store, its server ignores conditional writes: " + bucket.location(),
                        "use a server that honours If-None-Match, or a shared folder");
            }
        } finally {
            asFarAsPossible(() -> bucket.delete(List.of(probe)));
        }
    }

    @Override
    public <T> T once(String key, Class<T> type, Function<Path, T> work) {
        Optional<T> earlier = mark(key, type);
        if (earlier.isPresent()) {
            return earlier.get();
        }
        pruneIfDue();
        String id = UUID.randomUUID().toString();
        Path folder = scratch.resolve(id);
        boolean kept = false;
        try {
            Files.createDirectories(folder);
            T result = work.apply(folder);
            Attempt attempt = Attempt.of(id, Json.write(result), folder);
            Attempt winner = finish(key, attempt, folder);
            if (!winner.id().equals(id)) {
                return Json.read(winner.result(), type);
            }
            kept = !attempt.files().isEmpty()
                    && copiesByAttempt.putIfAbsent(id, new LocalCopy(key, folder, true)) == null;
            return result;
        } catch (IOException failure) {
            throw DvtException.storage("create", folder, failure);
        } finally {
            if (!kept) {
                LocalFiles.deleteTree(folder);
            }
        }
    }

    /** Returns the attempt that counts. If the mark's write fails, the files stay, since the mark may yet appear. */
    private Attempt finish(String key, Attempt attempt, Path folder) {
        try {
            attempt.upload(bucket, key, folder);
        } catch (RuntimeException failure) {
            discard(key, attempt);
            throw failure;
        }
        Optional<Attempt> winner = bucket.putIfAbsent(key + MARK, encode(attempt)) ? Optional.of(attempt) : winner(key);
        if (winner.isEmpty()) {
            discard(key, attempt);
            throw deleted(key);
        }
        if (!winner.get().id().equals(attempt.id())) {
            discard(key, attempt);
        } else if (!attempt.isWhole(bucket, key)) {
            bucket.delete(List.of(key + MARK));
            discard(key, attempt);
            throw deleted(key);
        }
        return winner.get();
    }

    private void discard(String key, Attempt attempt) {
        asFarAsPossible(() -> bucket.delete(attempt.objects(key)));
    }

    @Override
    public <T> Optional<T> mark(String key, Class<T> type) {
        return winner(key).map(attempt -> Json.read(attempt.result(), type));
    }

    private Optional<Attempt> winner(String key) {
        return get(key + MARK, Attempt.class);
    }

    @Override
    public Path files(String key) {
        pruneIfDue();
        Attempt winner = winnerWithoutStaleCopies(key).orElseThrow(() -> deleted(key));
        return copiesByAttempt
                .computeIfAbsent(
                        winner.id(), _ -> new LocalCopy(key, scratch.resolve("copy-" + UUID.randomUUID()), false))
                .folder(folder -> {
                    if (!winner.download(bucket, key, folder)) {
                        throw deleted(key);
                    }
                });
    }

    /** The copies are noted before the mark is read, so that none of a newer attempt is taken for stale. */
    private Optional<Attempt> winnerWithoutStaleCopies(String key) {
        List<String> stale = new ArrayList<>(copiedAttempts(key::equals));
        Optional<Attempt> winner = winner(key);
        winner.ifPresent(attempt -> stale.remove(attempt.id()));
        removeCopies(stale);
        return winner;
    }

    /** Removes the local copies of steps that another process has deleted. A store in use does so by itself. */
    public void prune() {
        copiesByAttempt.values().stream().map(LocalCopy::key).distinct().forEach(this::winnerWithoutStaleCopies);
    }

    private void pruneIfDue() {
        long last = prunedAt.get();
        long now = System.nanoTime();
        if (now - last > BETWEEN_PRUNINGS.toNanos() && prunedAt.compareAndSet(last, now)) {
            asFarAsPossible(this::prune);
        }
    }

    private List<String> copiedAttempts(Predicate<String> ofKey) {
        return copiesByAttempt.entrySet().stream()
                .filter(copy -> ofKey.test(copy.getValue().key()))
                .map(Map.Entry::getKey)
                .toList();
    }

    private void removeCopies(List<String> attempts) {
        attempts.stream().map(copiesByAttempt::remove).filter(Objects::nonNull).forEach(LocalCopy::remove);
    }

    @Override
    public void put(String key, Object document) {
        bucket.put(key, encode(document));
    }

    @Override
    public <T> Optional<T> get(String key, Class<T> type) {
        return bucket.get(key).map(content -> Json.read(new String(content, UTF_8), type));
    }

    @Override
    public List<String> list(String key) {
        return bucket.list(key + "/", Depth.CHILDREN).stream()
                .filter(child -> !child.equals(key + "/") && !child.startsWith(key + "/."))
                .map(child -> child.endsWith("/") ? child.substring(0, child.length() - 1) : child)
                .distinct()
                .sorted()
                .toList();
    }

    /**
     * Marks go before files. An attempt that finishes meanwhile checks its files after writing its mark, and this looks
     * for marks again after removing files, so one of the two notices a mark whose files are gone.
     */
    @Override
    public void delete(String key) {
        asFarAsPossible(() -> {
            for (int round = 0; round < DELETE_ROUNDS; round++) {
                List<String> objects = new ArrayList<>(bucket.list(key + "/", Depth.ALL));
                objects.addAll(bucket.list(Attempt.prefixOfAll(key), Depth.ALL));
                if (objects.isEmpty()) {
                    break;
                }
                Map<Boolean, List<String>> byIsMark =
                        objects.stream().collect(partitioningBy(object -> object.endsWith(MARK)));
                bucket.delete(byIsMark.getOrDefault(true, List.of()));
                bucket.delete(byIsMark.getOrDefault(false, List.of()));
            }
            bucket.delete(List.of(key));
        });
        removeCopies(copiedAttempts(copied -> copied.equals(key) || copied.startsWith(key + "/")));
    }

    private DvtException deleted(String key) {
        return new DvtException(
                ErrorCode.STORAGE_FAILED,
                "Cannot use a step's result, it is not in the store: " + bucket.location() + "/" + key,
                "check that nothing else deletes from the store, and run the model again");
    }

    private static byte[] encode(Object document) {
        return Json.write(document).getBytes(UTF_8);
    }

    private void asFarAsPossible(Runnable cleaning) {
        try {
            cleaning.run();
        } catch (RuntimeException failure) {
            LoggerFactory.getLogger(BucketStore.class).debug("Cannot clean up in {}", bucket.location(), failure);
        }
    }
}
