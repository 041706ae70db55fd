package dev.dvt.activities;

import dev.dvt.federation.store.Store;
import dev.dvt.workflows.RunRef;

/** The process that activities run in: a worker with many runs, or a command with one. */
public interface Host {
    /** A session that stays open until this is closed. */
    record Lease(RunSession session, Runnable release) implements AutoCloseable {
        @Override
        public void close() {
            release.run();
        }
    }

    /** @param failure the error's code; empty after success */
    record StepReport(String step, double seconds, long rows, long bytes, String failure) {}

    Lease session(RunRef run);

    /** The store that a run names, unless this host knows it by another location. */
    Store store(String location);

    /** Whether steps must give up now, and be tried again on another worker. */
    default boolean isStopping() {
        return false;
    }

    /** The attempt has ended, so nothing more of it will come. */
    default void concluded(RunRef run) {}

    default void stepEnded(StepReport report) {}
}
