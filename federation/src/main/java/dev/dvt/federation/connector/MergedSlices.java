package dev.dvt.federation.connector;

import dev.dvt.federation.error.DvtException;
import java.util.List;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.jspecify.annotations.Nullable;

/**
 * Reads every slice on a thread of its own and hands the batches to one consumer, so that reading overlaps with
 * whatever the consumer does. A single slice keeps its order.
 */
public final class MergedSlices implements Rows.Slice, AutoCloseable {
    /** A batch, or the end of a slice with the failure that caused it, if any. */
    private record Item(
            @Nullable VectorSchemaRoot batch, @Nullable Throwable failure) {}

    private final BlockingQueue<Item> queue = new ArrayBlockingQueue<>(4);
    private volatile boolean closed;
    private @Nullable Item failed;
    private int unfinished;

    /** Whoever opened the rows still closes them, which also ends any read that is under way here. */
    public MergedSlices(Rows rows) {
        List<Rows.Slice> slices = rows.slices();
        unfinished = slices.size();
        slices.forEach(slice -> Thread.ofPlatform().daemon().name("slice").start(() -> pump(slice)));
    }

    private void pump(Rows.Slice slice) {
        try {
            VectorSchemaRoot batch;
            do {
                batch = slice.next();
                offer(new Item(batch, null));
            } while (batch != null && !closed);
        } catch (Throwable failure) {
            offer(new Item(null, failure));
        }
    }

    private void offer(Item item) {
        try {
            queue.put(item);
        } catch (InterruptedException unexpected) {
            throw new IllegalStateException(unexpected);
        }
        if (closed) {
            discardQueued();
        }
    }

    @Override
    public @Nullable VectorSchemaRoot next() {
        try {
            while (unfinished > 0) {
                // A failure stays, so that a further call fails too and never reports the end.
                Item item = failed == null ? queue.take() : failed;
                if (item.failure() != null) {
                    failed = item;
                    throw DvtException.from(item.failure());
                }
                if (item.batch() != null) {
                    return item.batch();
                }
                unfinished--;
            }
            return null;
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
            throw DvtException.cancelled();
        }
    }

    private void discardQueued() {
        for (Item item = queue.poll(); item != null; item = queue.poll()) {
            if (item.batch() != null) {
                item.batch().close();
            }
        }
    }

    @Override
    public void close() {
        closed = true;
        discardQueued();
    }
}
