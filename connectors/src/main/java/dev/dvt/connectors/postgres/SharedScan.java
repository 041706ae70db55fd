package dev.dvt.connectors.postgres;

import dev.dvt.federation.connector.Step;
import dev.dvt.federation.duck.Jdbc;
import dev.dvt.federation.names.Address;
import java.sql.SQLException;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The ranges of one read, which its connections take in turn. The first connection holds the snapshot until none is
 * left, so the others are only a help: one that cannot join costs time and no rows.
 */
final class SharedScan {
    static final String BEGIN = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY;";

    private static final Logger LOG = LoggerFactory.getLogger(SharedScan.class);

    private final Place place;
    private final Step step;
    private final Queue<String> sources;
    private final String snapshot;

    /** Each source is a FROM clause with its WHERE. */
    SharedScan(Place place, Step step, List<String> sources, String snapshot) {
        this.place = place;
        this.step = step;
        this.sources = new ConcurrentLinkedQueue<>(sources);
        this.snapshot = snapshot;
    }

    Address address() {
        return place.address();
    }

    Step step() {
        return step;
    }

    @Nullable
    String nextSource() {
        return sources.poll();
    }

    /**
     * A further session in the same snapshot, or null. It does not wait for its lock: that would queue behind a writer
     * who waits for the first connection, a deadlock that the server cannot see.
     */
    @Nullable
    Session join() {
        if (sources.isEmpty()) {
            return null;
        }
        Session session = null;
        try {
            session = place.session(step);
            Jdbc.execute(
                    session.connection(),
                    new Step(),
                    BEGIN + "SET TRANSACTION SNAPSHOT " + Sql.literal(snapshot) + "; SET LOCAL lock_timeout = '100ms';"
                            + "SELECT FROM " + place.qualified() + " LIMIT 0; SET LOCAL lock_timeout = "
                            + Databases.LOCK_TIMEOUT);
            return session;
        } catch (SQLException failure) {
            LOG.debug("Reading {} with one connection fewer", place.address(), failure);
            if (session != null) {
                session.close();
            }
            return null;
        }
    }
}
