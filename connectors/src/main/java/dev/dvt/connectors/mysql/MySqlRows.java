package dev.dvt.connectors.mysql;

import dev.dvt.connectors.sql.Pool;
import dev.dvt.federation.connector.Rows;
import dev.dvt.federation.connector.Step;
import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.error.ErrorCode;
import dev.dvt.federation.types.Column;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The rows of one statement, or of several in one transaction, as one stream. It sees one snapshot and locks no row. */
final class MySqlRows implements Rows, Rows.Slice {
    enum Source {
        SCAN,
        /** One whose filter computes, so that a warning may mean a wrong row. */
        COMPUTING_SCAN,
        QUERY
    }

    private static final Logger LOG = LoggerFactory.getLogger(MySqlRows.class);

    private final MySqlTable table;
    private final List<MySqlTable> tables;
    private final Deque<String> statements;
    private final boolean inTransaction;
    private final Source source;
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

    MySqlRows(List<MySqlTable> tables, List<String> statements, List<Column> columns, Source source, Step step) {
        this.tables = tables;
        this.statements = new ArrayDeque<>(statements);
        this.source = source;
        table = tables.getFirst();
        inTransaction = statements.size() > 1;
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
                return readBatch();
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
        while (!finished) {
            throwIfStopped();
            BatchReader current = reader == null ? start() : reader;
            int rows = current.fill();
            if (current.isExhausted()) {
                end(current);
            }
            step.addRows(rows);
            if (rows > 0) {
                return current.take();
            }
        }
        return null;
    }

    private BatchReader start() throws SQLException {
        Session own = session;
        if (own == null) {
            own = connect();
            requireUnchanged(own);
            if (inTransaction) {
                own.execute("START TRANSACTION WITH CONSISTENT SNAPSHOT, READ ONLY");
            }
        }
        reader = new BatchReader(table.address(), columns, BinaryResult.open(own, statements.removeFirst()));
        return reader;
    }

    private void end(BatchReader exhausted) throws SQLException {
        if (source != Source.SCAN && exhausted.warned()) {
            throw new SQLException("The server warns that it has changed a value", "01000");
        }
        reader = null;
        if (statements.isEmpty()) {
            Session own = session;
            if (inTransaction && own != null) {
                own.execute("COMMIT");
            }
            finished = true;
            giveBack();
        }
    }

    private void requireUnchanged(Session own) throws SQLException {
        for (MySqlTable read : tables) {
            read.requireUnchanged(own);
        }
    }

    /** The statement, if a load on this server can run it instead. */
    Optional<String> queryOn(Server server, Session loading) throws SQLException {
        if (source != Source.QUERY || !table.server().equals(server)) {
            return Optional.empty();
        }
        requireUnchanged(loading);
        return Optional.of(statements.getFirst());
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
