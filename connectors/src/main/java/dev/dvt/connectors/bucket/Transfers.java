package dev.dvt.connectors.bucket;

import static java.util.Objects.requireNonNull;

import dev.dvt.federation.connector.Step;
import dev.dvt.federation.error.DvtException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import java.util.function.Function;

/** Runs a step's requests to a bucket side by side, and interrupts them when one fails or the step is cancelled. */
public final class Transfers {
    private static final int AT_ONCE = 8;

    private Transfers() {}

    /** The results are in the order of the items. No request is under way any more when it returns or fails. */
    public static <T, R> List<R> map(List<T> items, Step step, Function<T, R> request) {
        try (ExecutorService threads = Executors.newFixedThreadPool(
                AT_ONCE, Thread.ofVirtual().name("transfer").factory())) {
            List<Future<R>> pending = items.stream()
                    .map(item -> threads.submit(() -> request.apply(item)))
                    .toList();
            Runnable stop = () -> pending.reversed().forEach(future -> future.cancel(true));
            try (Step.Subscription _ = step.onCancel(stop::run)) {
                List<R> results = new ArrayList<>();
                for (Future<R> future : pending) {
                    results.add(future.get());
                }
                return results;
            } catch (ExecutionException failure) {
                throw DvtException.from(requireNonNull(failure.getCause()));
            } catch (CancellationException cancelled) {
                throw DvtException.cancelled();
            } catch (InterruptedException interrupted) {
                Thread.currentThread().interrupt();
                throw DvtException.cancelled();
            } finally {
                stop.run();
            }
        }
    }

    public static <T> void each(List<T> items, Step step, Consumer<T> request) {
        map(items, step, item -> {
            request.accept(item);
            return true;
        });
    }
}
