package dev.dvt.connectors.postgres;

import java.io.IOException;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.sql.SQLException;
import org.postgresql.copy.CopyOut;
import org.postgresql.core.PGStream;
import org.postgresql.core.QueryExecutorBase;

/**
 * The rows of one binary COPY TO, without its header and trailer. The server sends a message for each row, for which
 * the driver would take a lock and allocate an array. So data messages are taken straight from the driver's stream, and
 * only the others (notices, errors and the end) are left to it.
 */
final class CopyReader {
    private static final int HEADER_BYTES = 19;
    private static final VarHandle STREAM = driverStream();

    private final Session session;
    private final CopyOut copy;
    private final PGStream stream;
    private boolean started;
    private boolean ended;

    CopyReader(Session session, String query) throws SQLException {
        this.session = session;
        stream = (PGStream) STREAM.get((QueryExecutorBase) session.driver().getQueryExecutor());
        session.copyStarts();
        copy = session.driver().getCopyAPI().copyOut("COPY (" + query + ") TO STDOUT (FORMAT binary)");
    }

    private static VarHandle driverStream() {
        try {
            return MethodHandles.privateLookupIn(QueryExecutorBase.class, MethodHandles.lookup())
                    .findVarHandle(QueryExecutorBase.class, "pgStream", PGStream.class);
        } catch (ReflectiveOperationException changed) {
            throw new LinkageError("The PostgreSQL driver no longer has the expected stream", changed);
        }
    }

    /** Appends whole rows until a limit is reached, and returns how many: 0 once the server has confirmed the end. */
    int read(Bytes into, int maxRows, int maxBytes) throws SQLException {
        int rows = 0;
        while (!ended && rows < maxRows && into.size() < maxBytes) {
            int start = into.size();
            if (!receive(into)) {
                ended = true;
                session.copyEnded();
                break;
            }
            if (!started) {
                started = true;
                byte[] bytes = into.array();
                System.arraycopy(bytes, start + HEADER_BYTES, bytes, start, into.size() - start - HEADER_BYTES);
                into.truncate(into.size() - HEADER_BYTES);
            }
            if (into.size() - start > Short.BYTES) {
                rows++;
            } else {
                into.truncate(start);
            }
        }
        return rows;
    }

    private boolean receive(Bytes into) throws SQLException {
        try {
            if (stream.peekChar() == 'd') {
                stream.receiveChar();
                int length = stream.receiveInteger4() - Integer.BYTES;
                int at = into.extend(length);
                stream.receive(into.array(), at, length);
                return true;
            }
        } catch (IOException broken) {
            throw new SQLException("the connection broke during COPY (" + broken + ")", "08006", broken);
        }
        byte[] message = copy.readFromCopy();
        if (message != null) {
            into.put(message, 0, message.length);
        }
        return message != null;
    }
}
