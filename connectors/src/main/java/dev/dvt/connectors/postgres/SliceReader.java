package dev.dvt.connectors.postgres;

import static java.util.Objects.requireNonNullElse;

import dev.dvt.federation.error.DvtException;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** One connection's share of a read, as COPY rows. It gives the connection back as soon as no range is left. */
final class SliceReader {
    private final SharedScan scan;
    private final Runnable onEnd;
    private volatile @Nullable Session session;
    private volatile @Nullable DvtException failure;
    private volatile boolean reading;
    private @Nullable CopyReader copy;
    private boolean ended;

    /** Without a session, it joins the scan at its first read. */
    SliceReader(SharedScan scan, @Nullable Session session, Runnable onEnd) {
        this.scan = scan;
        this.session = session;
        this.onEnd = onEnd;
    }

    /** Replaces the buffer's content with the next rows, and returns how many: 0 after the last. */
    int read(String selectList, Bytes into, int maxRows, int maxBytes) {
        reading = true;
        try {
            into.truncate(0);
            throwIfStopped();
            int rows = ended ? 0 : readOn(selectList, into, maxRows, maxBytes);
            scan.step().addRows(rows);
            return rows;
        } catch (SQLException broken) {
            throw fail(PostgresErrors.reading(scan.address(), broken, scan.step()));
        } catch (RuntimeException broken) {
            throw fail(DvtException.from(broken));
        } finally {
            reading = false;
        }
    }

    private int readOn(String selectList, Bytes into, int maxRows, int maxBytes) throws SQLException {
        if (session == null) {
            session = scan.join();
        }
        Session own = session;
        while (own != null) {
            throwIfStopped();
            int rows = copy == null ? 0 : copy.read(into, maxRows, maxBytes);
            if (rows > 0) {
                return rows;
            }
            String source = scan.nextSource();
            if (source == null) {
                own.close();
                break;
            }
            copy = new CopyReader(own, "SELECT " + selectList + source);
        }
        ended = true;
        onEnd.run();
        return 0;
    }

    private void throwIfStopped() {
        scan.step().throwIfCancelled();
        DvtException earlier = failure;
        if (earlier != null) {
            throw earlier;
        }
    }

    /** Ends the read, from any thread. Every later call fails with the first reason, which is returned. */
    synchronized DvtException fail(DvtException reason) {
        DvtException first = requireNonNullElse(failure, reason);
        failure = first;
        Session own = session;
        if (own != null) {
            if (reading) {
                own.abandon();
            }
            own.close();
        }
        return first;
    }
}
