package dev.dvt.federation.connector;

import dev.dvt.federation.error.DvtException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One attempt at a step, as the code that does its work sees it: progress and notes go out, cancellation comes in. */
public final class Step {
    /** Ends a subscription to cancellation. */
    public interface Subscription extends AutoCloseable {
        @Override
        void close();
    }

    /** Stops work that is under way, as {@code Statement.cancel} does. */
    public interface Interrupter {
        void interrupt() throws Exception;
    }

    private static final Logger LOG = LoggerFactory.getLogger(Step.class);

    private final List<Interrupter> interrupters = new CopyOnWriteArrayList<>();
    private final List<String> notes = new CopyOnWriteArrayList<>();
    private final List<Exception> survived = new CopyOnWriteArrayList<>();
    private final AtomicLong rows = new AtomicLong();
    private final AtomicLong bytes = new AtomicLong();
    private volatile boolean cancelled;

    /**
     * Calls the interrupter from another thread if the step is cancelled before the subscription is closed.
     *
     * @throws DvtException if the step is cancelled already
     */
    public Subscription onCancel(Interrupter interrupter) {
        interrupters.add(interrupter);
        throwIfCancelled();
        return () -> interrupters.remove(interrupter);
    }

    /** May be called again and again, since an interrupt that arrives just before a statement starts is lost. */
    public void cancel() {
        cancelled = true;
        for (Interrupter interrupter : interrupters) {
            try {
                interrupter.interrupt();
            } catch (Exception failure) {
                LOG.debug("Cannot interrupt a step", failure);
            }
        }
    }

    public boolean isCancelled() {
        return cancelled;
    }

    public void throwIfCancelled() {
        if (cancelled) {
            throw DvtException.cancelled();
        }
    }

    /** Waits, unless the step is cancelled first. */
    public void pause(Duration time) {
        CountDownLatch interrupted = new CountDownLatch(1);
        try (Subscription _ = onCancel(interrupted::countDown)) {
            if (interrupted.await(time.toMillis(), TimeUnit.MILLISECONDS)) {
                throw DvtException.cancelled();
            }
        } catch (InterruptedException stopping) {
            Thread.currentThread().interrupt();
            throw DvtException.cancelled();
        }
    }

    /** Counts the bytes of the files that the step leaves in the store. */
    public void addBytes(long count) {
        bytes.addAndGet(count);
    }

    public long bytes() {
        return bytes.get();
    }

    /** Counts rows as a source gives them out. Targets do not call this. */
    public void addRows(long count) {
        rows.addAndGet(count);
    }

    public long rows() {
        return rows.get();
    }

    /** Tells the user something that is no failure, such as why a slower way was taken. */
    public void note(String text) {
        notes.add(text);
    }

    /** Logs a failure that costs only speed, as there is another way. */
    public void survive(String what, Exception failure) {
        LOG.info(what, failure);
        survived.add(failure);
    }

    public List<Exception> survived() {
        return List.copyOf(survived);
    }

    public List<String> notes() {
        return List.copyOf(notes);
    }
}
