package dev.dvt.connectors.bucket;

import dev.dvt.federation.connector.Step;
import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.error.ErrorCode;
import dev.dvt.federation.store.Bucket.Entry;
import java.util.ConcurrentModificationException;
import java.util.List;
import java.util.function.Supplier;

/** Gives work that opens files more than once the view of a single moment, without holding up their writers. */
final class Unchanged {
    private static final int ATTEMPTS = 20;

    private Unchanged() {}

    static DvtException changed(String url) {
        return new DvtException(
                ErrorCode.BUSY,
                "Cannot read a file that keeps being replaced: " + url,
                "run the model again once it is written",
                new ConcurrentModificationException());
    }

    /** Repeats the work, which lists its files anew, until it does not fail as {@link #changed}. */
    static <T> T repeat(Step step, Supplier<T> work) {
        for (int attempt = 1; ; attempt++) {
            step.throwIfCancelled();
            try {
                return work.get();
            } catch (DvtException failure) {
                if (attempt == ATTEMPTS || !(failure.getCause() instanceof ConcurrentModificationException)) {
                    throw failure;
                }
            }
        }
    }

    /** Fails as {@link #changed} if the work was done on a local file that changed. Copies of other objects cannot. */
    static <T> T reading(Shelf shelf, List<Entry> files, Supplier<T> work) {
        Runnable check = () -> files.stream()
                .filter(file -> shelf.bucket().file(file.key()).isPresent())
                .forEach(file -> require(shelf, file));
        T result;
        try {
            result = work.get();
        } catch (RuntimeException failure) {
            check.run();
            throw failure;
        }
        check.run();
        return result;
    }

    /** Gives the object as a request for it alone describes it. */
    static Entry require(Shelf shelf, Entry object) {
        return shelf.bucket()
                .find(object.key())
                .filter(now -> now.version().equals(object.version()))
                .orElseThrow(() -> changed(shelf.local().url(object.key())));
    }
}
