package dev.dvt.connectors.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.store.Store;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Phaser;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.Gatherers;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What every store does. */
abstract class StoreContract {
    @TempDir
    Path folder;

    /** The test's store as one more process sees it. Whatever it keeps locally lies below {@link #folder}. */
    abstract Store open();

    /** The names of all that is stored, hidden or not. */
    abstract List<String> stored();

    @Test
    void ofTwoAttemptsOnlyTheFirstToFinishCounts() {
        Store store = open();
        String kept = store.once("step", String.class, attempt -> {
            open().once("step", String.class, writing("quick"));
            return writing("slow").apply(attempt);
        });
        assertThat(kept).isEqualTo("quick");
        assertThat(store.files("step").resolve("quick")).hasContent("quick");
        assertThat(stored()).noneMatch(name -> name.endsWith("slow"));
        assertThat(localFiles()).noneMatch(name -> name.endsWith("slow"));
    }

    @Test
    void aFailedAttemptLeavesNothing() {
        Store store = open();
        assertThatThrownBy(() ->
                        store.once("step", String.class, writing("half").andThen(_ -> {
                            throw DvtException.cancelled();
                        })))
                .isInstanceOf(DvtException.class);
        assertThat(stored()).isEmpty();
        assertThat(localFiles()).isEmpty();
    }

    @Test
    void aDoneStepDoesNotRunAgain() {
        assertThat(open().mark("a/step", String.class)).isEmpty();
        open().once("a/step", String.class, _ -> "first");
        assertThat(open().once("a/step", String.class, _ -> {
                    throw new AssertionError("ran again");
                }))
                .isEqualTo("first");
        assertThat(open().mark("a/step", String.class)).contains("first");
        assertThat(open().files("a/step")).isDirectory();
    }

    @Test
    void attemptsThatFinishTogetherAgreeOnOne() {
        List<Store> stores = Stream.generate(this::open).limit(6).toList();
        for (int round = 0; round < 10; round++) {
            String key = "step-" + round;
            Phaser finishing = new Phaser(stores.size());
            List<String> marks = together(
                    stores.size(),
                    racer -> stores.get(racer)
                            .once(key, String.class, writing("racer-" + racer).andThen(mark -> {
                                finishing.arriveAndAwaitAdvance();
                                return mark;
                            })));
            assertThat(marks).containsOnly(marks.getFirst());
            assertThat(stores)
                    .allSatisfy(store -> assertThat(store.files(key).resolve(marks.getFirst()))
                            .exists());
        }
        assertThat(stored()).filteredOn(name -> name.contains("racer-")).hasSize(10);
    }

    @Test
    void anotherProcessGetsTheWholeTreeInEveryThread() {
        List<String> names = List.of("a b+c%20&.sql", "models/ü/😀.sql", ".hidden", "x/.done");
        open().once("step", String.class, attempt -> {
            names.forEach(name -> write(attempt, name));
            return String.valueOf(attempt.resolve("empty").toFile().mkdir());
        });
        Store reader = open();
        List<Path> folders = together(6, _ -> {
            Path files = reader.files("step");
            names.forEach(name -> assertThat(files.resolve(name)).hasContent(name));
            assertThat(files.resolve("empty")).isEmptyDirectory();
            return files;
        });
        assertThat(folders).containsOnly(folders.getFirst());
    }

    @Test
    void aStepThatWasDeletedAndDoneAgainElsewhereIsNotStale() {
        Store store = open();
        Store other = open();
        store.once("step", String.class, writing("old"));
        other.delete("step");
        assertThat(store.mark("step", String.class)).isEmpty();
        other.once("step", String.class, writing("new"));
        assertThat(store.files("step").resolve("new")).hasContent("new");
        assertThat(localFiles()).noneMatch(name -> name.endsWith("old"));
    }

    @Test
    void aDocumentIsReplaced() {
        Store store = open();
        assertThat(store.get("a/document", String.class)).isEmpty();
        store.put("a/document", "old");
        store.put("a/document", "né");
        assertThat(open().get("a/document", String.class)).contains("né");
    }

    @Test
    void aListingShowsChildrenInOrderAndNoAttempt() {
        Store store = open();
        assertThat(store.list("a")).isEmpty();
        store.put("a/b-c", 1);
        store.put("a/b/deep/er", 1);
        store.put("ab/other", 1);
        store.once("a/step", String.class, attempt -> {
            assertThat(store.list("a")).containsExactly("a/b", "a/b-c");
            return writing("file").apply(attempt);
        });
        assertThat(store.list("a")).containsExactly("a/b", "a/b-c", "a/step");
    }

    @Test
    void deletingSparesKeysThatOnlyStartAlike() {
        Store store = open();
        store.once("a/extract-1", String.class, writing("one"));
        store.once("a/extract-10", String.class, writing("ten"));
        store.put("a/extract-11", 11);
        store.put("a/extract", 0);
        store.delete("a/extract-1");
        store.delete("a/extract");
        store.delete("a/missing");
        assertThat(store.list("a")).containsExactly("a/extract-10", "a/extract-11");
        assertThat(stored()).noneMatch(name -> name.endsWith("/one"));
        assertThat(localFiles()).noneMatch(name -> name.endsWith("/one")).anyMatch(name -> name.endsWith("ten"));
        assertThat(open().files("a/extract-10").resolve("ten")).hasContent("ten");
    }

    @Test
    void deletingRemovesAllBelow() {
        Store store = open();
        store.once("a/b/step", String.class, writing("file"));
        store.put("a/document", 1);
        store.delete("a");
        assertThat(stored()).isEmpty();
        assertThat(localFiles()).isEmpty();
    }

    /** Work whose file's name, file's content and mark are all the text. */
    static Function<Path, String> writing(String text) {
        return attempt -> write(attempt, text);
    }

    private static String write(Path attempt, String text) {
        try {
            Files.createDirectories(attempt.resolve(text).getParent());
            Files.writeString(attempt.resolve(text), text);
            return text;
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    final List<String> localFiles() {
        try (Stream<Path> paths = Files.walk(folder)) {
            return paths.filter(Files::isRegularFile).map(Path::toString).toList();
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    private static <T> List<T> together(int threads, IntFunction<T> work) {
        return IntStream.range(0, threads)
                .boxed()
                .gather(Gatherers.mapConcurrent(threads, work::apply))
                .toList();
    }
}
