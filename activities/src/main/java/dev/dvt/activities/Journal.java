package dev.dvt.activities;

import static java.util.Objects.requireNonNull;

import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.names.Naming;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.slf4j.LoggerFactory;

/** A submitted run's events in the store: workers write them, and any number of consoles read them. */
public final class Journal {
    private static final long PROGRESS_INTERVAL_MILLIS = 1000;

    private final RunLedger ledger;
    private final String writer = Naming.hash(UUID.randomUUID().toString());
    private final Set<String> seen = new HashSet<>();
    private final Map<String, RunEvent.Progress> shown = new HashMap<>();
    private final Map<String, Long> progressWrittenAt = new ConcurrentHashMap<>();
    private final AtomicLong lastStamp = new AtomicLong();

    public Journal(RunLedger ledger) {
        this.ledger = ledger;
    }

    /** A run does not fail for want of its console's lines. */
    public void write(RunEvent event) {
        try {
            if (event instanceof RunEvent.Progress progress) {
                writeProgress(progress);
            } else {
                long now = ChronoUnit.MICROS.between(Instant.EPOCH, Instant.now());
                long stamp = lastStamp.updateAndGet(last -> Math.max(last + 1, now));
                // The selection comes first whatever the workers' clocks say, since the other events refer to it.
                ledger.store()
                        .put(
                                ledger.key(
                                        "events/" + (event instanceof RunEvent.Selected ? "0" : stamp + "-" + writer)),
                                event);
            }
        } catch (DvtException failure) {
            LoggerFactory.getLogger(Journal.class).warn("Cannot write an event", failure);
        }
    }

    private void writeProgress(RunEvent.Progress progress) {
        String key = ledger.key("progress/" + Naming.hash(progress.id() + progress.step()));
        long now = System.currentTimeMillis();
        long last = progressWrittenAt.computeIfAbsent(key, _ -> now);
        if (progress.ended()) {
            progressWrittenAt.remove(key);
            ledger.store().delete(key);
        } else if (now - last >= PROGRESS_INTERVAL_MILLIS) {
            progressWrittenAt.put(key, now);
            ledger.store().put(key, progress);
        }
    }

    /** Gives the events that this journal has not given yet, in the order of their time. */
    public void readNew(Consumer<RunEvent> listener) {
        for (String key : ledger.store().list(ledger.key("events"))) {
            if (!seen.contains(key)) {
                ledger.store().get(key, RunEvent.class).ifPresent(listener);
                seen.add(key);
            }
        }
    }

    /** Gives the progress of each step that runs now, and the end of each that has stopped since the last call. */
    public void readProgress(boolean runEnded, Consumer<RunEvent> listener) {
        List<String> running = runEnded ? List.of() : ledger.store().list(ledger.key("progress"));
        for (String key : List.copyOf(shown.keySet())) {
            if (!running.contains(key)) {
                RunEvent.Progress last = requireNonNull(shown.remove(key));
                listener.accept(new RunEvent.Progress(last.id(), last.step(), last.rows(), last.seconds(), true));
            }
        }
        running.forEach(key -> ledger.store().get(key, RunEvent.Progress.class).ifPresent(progress -> {
            shown.put(key, progress);
            listener.accept(progress);
        }));
    }
}
