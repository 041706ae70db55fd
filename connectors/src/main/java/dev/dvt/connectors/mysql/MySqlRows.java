package dev.dvt.connectors.mysql;

import dev.dvt.connectors.sql.Pool;
import dev.dvt.federation.connector.Rows;
import dev.dvt.federation.connector.Step;
import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.error.ErrorCode;
import dev.dvt.federation.types.Column;
import java.sql.SQLException;
import java.util.List;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A query's rows in one stream: a single statement sees one snapshot and locks no row. */
final class MySqlRows implements Rows, Rows.Slice {
    private static final Logger LOG = LoggerFactory.getLogger(MySqlRows.class);

    private final MySqlTable table;
    private final String sql;
    private final List<Column> columns;
    private final Step step;

    // Shared with whoever closes the rows.
    private Pool.@Nullable Reservation reservation;
    private @Nullable Session session;
    private Step.@Nullable Subscription subscription;
    private volatile boolean closed;

    private @Nullable BatchReader reader;
    private @Nullable DvtException failure;
    private boolean finished;

    MySqlRows(MySqlTable table, String sql, List<Column> columns, Step step) {
        this.table = table;
        this.sql = sql;
        this.columns = columns;
        this.step = step;
    }

    @Override
    public List<Column> columns() {
        return columns;
    }

    @Override
    public List<Slice> slices() {
        return List.of(this);
    }

    @Override
    public @Nullable VectorSchemaRoot next() {
        if (failure == null) {
            try {
                return finished ? null : readBatch();
            } catch (SQLException refusal) {
                failure = closed ? DvtException.cancelled() : readFailure(refusal);
            } catch (RuntimeException other) {
                failure = DvtException.from(other);
            }
            close();
        }
        throw failure;
    }

    private DvtException readFailure(SQLException refusal) {
        String action = "read " + table.address();
        return Errors.code(refusal) == ErrorCode.UNLANDABLE_VALUE
                ? Errors.coded(ErrorCode.ENGINE_FAILED, action, refusal)
                : Errors.of(action, refusal, step);
    }

    private @Nullable VectorSchemaRoot readBatch() throws SQLException {
        throwIfStopped();
        if (reader == null) {
            Session started = connect();
            table.requireUnchanged(started);
            reader = new BatchReader(table.address(), columns, BinaryResult.open(started, sql));
        }
        int rows = reader.fill();
        if (reader.isExhausted()) {
            finished = true;
            giveBack();
        }
        step.addRows(rows);
        return rows == 0 ? null : reader.take();
    }

    private void throwIfStopped() {
        if (closed || step.isCancelled()) {
            throw DvtException.cancelled();
        }
    }

    private Session connect() throws SQLException {
        Pool.Reservation reserved = table.server().pool().reserve(1, step);
        synchronized (this) {
            reservation = reserved;
            throwIfStopped();
            session = new Session(table.server().borrow(step), step);
            subscription = step.onCancel(session.driver()::cancelCurrentQuery);
            return session;
        }
    }

    private synchronized void giveBack() throws SQLException {
        Session done = session;
        session = null;
        close();
        if (done != null) {
            done.connection().close();
        }
    }

    /** A connection in the middle of a result can only be dropped, and its query must be told to stop. */
    @Override
    public synchronized void close() {
        closed = true;
        if (subscription != null) {
            subscription.close();
        }
        if (session != null) {
            try {
                session.driver().cancelCurrentQuery();
            } catch (SQLException unreachable) {
                LOG.debug("Cannot stop a query", unreachable);
            }
            table.server().pool().discard(session.connection());
            session = null;
        }
        if (reservation != null) {
            reservation.close();
        }
    }
}
