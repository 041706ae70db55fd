package dev.dvt.connectors.trino;

import dev.dvt.connectors.sql.Pool;
import dev.dvt.federation.connector.Rows;
import dev.dvt.federation.connector.Step;
import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.error.ErrorCode;
import dev.dvt.federation.types.Batches;
import dev.dvt.federation.types.Column;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.DateTimeException;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** The rows of one query, in one stream. */
final class TrinoRows implements Rows {
    private final Session session;
    private final String query;
    private final List<Session.Field> fields;
    private final List<Column> columns;
    private final AtomicBoolean reserved = new AtomicBoolean(true);
    private volatile boolean closed;
    private volatile @Nullable Statement statement;
    private volatile Step.@Nullable Subscription cancellation;
    private @Nullable ResultSet result;
    private boolean ended;

    /** @param query gives each field as {@link #fetch} spells it */
    TrinoRows(Session session, String query, List<Session.Field> fields) {
        this.session = session;
        this.query = query;
        this.fields = fields;
        columns = fields.stream()
                .map(field -> new Column(field.name(), field.type().read()))
                .toList();
        Pool.acquire(session.server().readers(), session.step());
    }

    /** The value in the form in which it is read. */
    static String fetch(String value, TrinoType type) {
        if (type.name().equals("timestamp" + TrinoType.ZONED)) {
            return "CAST((" + value + ") AT TIME ZONE 'UTC' AS varchar)";
        }
        return type.fetched().equals(type)
                ? value
                : "CAST(" + value + " AS " + type.fetched().sql() + ")";
    }

    @Override
    public List<Column> columns() {
        return columns;
    }

    @Override
    public List<Slice> slices() {
        return List.of(this::next);
    }

    private synchronized @Nullable VectorSchemaRoot next() {
        requireWanted();
        if (ended) {
            return null;
        }
        VectorSchemaRoot batch = VectorSchemaRoot.create(Batches.schema(columns), Batches.allocator());
        boolean handedOver = false;
        try {
            int rows = fill(batch, result == null ? start() : result);
            // The driver reports the end of a query that was closed under it.
            requireWanted();
            batch.setRowCount(rows);
            session.step().addRows(rows);
            handedOver = rows > 0;
            return handedOver ? batch : null;
        } catch (SQLException failure) {
            requireWanted();
            throw session.coded(failure);
        } finally {
            if (!handedOver) {
                batch.close();
            }
        }
    }

    private void requireWanted() {
        if (closed || session.step().isCancelled()) {
            stop();
            throw DvtException.cancelled();
        }
    }

    private ResultSet start() throws SQLException {
        Statement started = session.server().connection().createStatement();
        statement = started;
        cancellation = session.step().onCancel(started::cancel);
        result = started.executeQuery(query);
        return result;
    }

    private int fill(VectorSchemaRoot batch, ResultSet rows) throws SQLException {
        ValueWriter writer = new ValueWriter();
        int count = 0;
        for (; count < Batches.MAX_ROWS && writer.bytes() < Batches.MAX_BYTES; count++) {
            if (!rows.next()) {
                ended = true;
                break;
            }
            for (int column = 0; column < fields.size(); column++) {
                Object value = rows.getObject(column + 1);
                try {
                    writer.write(
                            batch.getVector(column), count, fields.get(column).type(), value);
                } catch (ArithmeticException | DateTimeException unfit) {
                    throw new DvtException(
                            ErrorCode.UNREADABLE_VALUE,
                            "Cannot " + session.action() + ", DuckDB cannot hold a value of column "
                                    + fields.get(column).name() + " exactly: " + writer.lastText(),
                            "leave the column out, or cast it in a view on Trino",
                            unfit);
                }
            }
        }
        return count;
    }

    @Override
    public void close() {
        closed = true;
        stop();
        if (reserved.getAndSet(false)) {
            session.server().readers().release();
        }
    }

    private void stop() {
        try (Step.Subscription _ = cancellation;
                Statement _ = statement) {
            statement = null;
        } catch (SQLException failure) {
            LoggerFactory.getLogger(TrinoRows.class).debug("Cannot end a query", failure);
        }
    }
}
