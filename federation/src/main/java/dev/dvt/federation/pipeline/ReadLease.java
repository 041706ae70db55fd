package dev.dvt.federation.pipeline;

import dev.dvt.federation.connector.Step;
import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.names.Naming;
import dev.dvt.federation.store.Store;
import java.time.Duration;
import java.util.UUID;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import org.slf4j.LoggerFactory;

/**
 * One of a source's {@code max_connections}, shared out among all workers of a store. A reader writes its claim, then
 * counts the live claims, and withdraws if there are too many. Two that race both see each other, so the limit holds.
 */
final class ReadLease implements AutoCloseable {
    /** A dead worker's claim lapses after this, which also allows for clocks that differ by a few seconds. */
    private static final Duration TERM = Duration.ofSeconds(15);

    private static final ScheduledExecutorService RENEWALS = Executors.newSingleThreadScheduledExecutor(
            Thread.ofPlatform().daemon().name("leases").factory());

    private final Store store;
    private final String claim;
    private final ScheduledFuture<?> renewal;
    private boolean released;

    /** Waits for a free place. */
    ReadLease(Store store, String connection, int limit, Step step) {
        this.store = store;
        String claims = "leases/" + Naming.hash(connection);
        claim = claims + "/" + UUID.randomUUID();
        while (!(liveClaims(claims) < limit && tryClaim(claims, limit))) {
            step.pause(Duration.ofMillis(ThreadLocalRandom.current().nextInt(50, 400)));
        }
        renewal = RENEWALS.scheduleWithFixedDelay(this::renew, 3, 3, TimeUnit.SECONDS);
    }

    private boolean tryClaim(String claims, int limit) {
        store.put(claim, expiry());
        if (liveClaims(claims) <= limit) {
            return true;
        }
        store.delete(claim);
        return false;
    }

    private int liveClaims(String claims) {
        int live = 0;
        for (String other : store.list(claims)) {
            if (store.get(other, Long.class).orElse(0L) > System.currentTimeMillis()) {
                live++;
            } else if (!other.equals(claim)) {
                store.delete(other);
            }
        }
        return live;
    }

    private static long expiry() {
        return System.currentTimeMillis() + TERM.toMillis();
    }

    private synchronized void renew() {
        try {
            if (!released) {
                store.put(claim, expiry());
            }
        } catch (DvtException failure) {
            LoggerFactory.getLogger(ReadLease.class).warn("Cannot renew a lease on a source", failure);
        }
    }

    @Override
    public synchronized void close() {
        released = true;
        renewal.cancel(false);
        store.delete(claim);
    }
}
