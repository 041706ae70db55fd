package dev.dvt.connectors.postgres;

import java.sql.SQLException;
import java.util.Arrays;
import org.postgresql.copy.CopyIn;

/** One binary COPY FROM, which any number of threads may feed. Closing its session aborts it. */
final class CopyWriter {
    private static final byte[] HEADER =
            Arrays.copyOf(new byte[] {'P', 'G', 'C', 'O', 'P', 'Y', '\n', -1, '\r', '\n'}, 19);
    private static final byte[] TRAILER = {-1, -1};

    private final Session session;
    private final CopyIn copy;

    /** Freezing needs the table to have been created in the session's open transaction. */
    CopyWriter(Session session, String table) throws SQLException {
        this.session = session;
        session.copyStarts();
        copy = session.driver().getCopyAPI().copyIn("COPY " + table + " FROM STDIN (FORMAT binary, FREEZE)");
        copy.writeToCopy(HEADER, 0, HEADER.length);
    }

    /** The chunk holds whole rows. */
    synchronized void write(Bytes chunk) throws SQLException {
        copy.writeToCopy(chunk.array(), 0, chunk.size());
    }

    /** Returns how many rows the server took. Only now does the driver report one that it refused. */
    long finish() throws SQLException {
        copy.writeToCopy(TRAILER, 0, TRAILER.length);
        long rows = copy.endCopy();
        session.copyEnded();
        return rows;
    }
}
