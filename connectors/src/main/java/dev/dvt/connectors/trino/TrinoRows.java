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
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** The rows of one query, in one stream. A target on the same output may run the query itself instead. */
final class TrinoRows implements Rows {
    private final Session session;
    private final String query;
    private final List<TrinoType> types;
    private final List<TrinoTable> tables;
    private final List<Column> columns;
    private final AtomicBoolean reserved = new AtomicBoolean();
    private volatile boolean closed;
    private volatile @Nullable Statement statement;
    private volatile Step.@Nullable Subscription cancellation;
    private @Nullable ResultSet result;
    private boolean ended;

    /**
     * @param types those of the query's columns, but for what {@link #fetch} casts
     * @param tables those of a rendered query, whose columns are named by position; otherwise none
     */
    TrinoRows(Session session, String query, List<Column> columns, List<TrinoType> types, List<TrinoTable> tables) {
        this.session = session;
        this.query = query;
        this.columns = columns;
        this.types = types;
        this.tables = tables;
    }

    /** @param query gives each field as {@link #fetch} spells it */
    static TrinoRows fetched(Session session, String query, List<Session.Field> fields) {
        return new TrinoRows(
                session,
                query,
                fields.stream().map(Session.Field::column).toList(),
                fields.stream().map(Session.Field::type).toList(),
                List.of());
    }

    /** The value in the form in which it is read. */
    static String fetch(String value, TrinoType type) {
        if (type.name().equals("timestamp" + TrinoType.ZONED)) {
            return "at_timezone(" + value + ", 'UTC')";
        }
        return isCast(type) ? "CAST(" + value + " AS " + type.fetched().sql() + ")" : value;
    }

    /** The driver gives the server's own text for a whole column, but not within an array, map or row. */
    private static boolean isCast(TrinoType type) {
        return type.known().isEmpty()
                || type.members().stream()
                        .map(TrinoType.Member::type)
                        .anyMatch(member -> isCast(member) || member.isFetchedAsText());
    }

    /** The query, if it is a rendered one that this server can run. */
    Optional<String> queryOn(Server server) {
        if (tables.isEmpty() || !session.server().equals(server)) {
            return Optional.empty();
        }
        tables.forEach(table -> table.requireUnchanged(session.step()));
        return Optional.of(query);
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
        Pool.acquire(session.server().readers(), session.step());
        reserved.set(true);
        requireWanted();
        tables.forEach(table -> table.requireUnchanged(session.step()));
        Statement started = session.server().connection().createStatement();
        statement = started;
        cancellation = session.step().onCancel(started::cancel);
        ResultSet opened = started.executeQuery(query);
        for (int column = 0; column < types.size(); column++) {
            TrinoType found = TrinoType.ofColumn(opened.getMetaData().getColumnTypeName(column + 1));
            if (tables.isEmpty() && !isCast(types.get(column)) && !found.equals(types.get(column))) {
                throw Errors.sourceChanged(session.action());
            }
        }
        result = opened;
        return opened;
    }

    private int fill(VectorSchemaRoot batch, ResultSet rows) throws SQLException {
        ValueWriter writer = new ValueWriter();
        boolean[] asText = new boolean[types.size()];
        IntStream.range(0, asText.length)
                .forEach(column -> asText[column] = types.get(column).isFetchedAsText());
        int count = 0;
        for (; count < Batches.MAX_ROWS && writer.bytes() < Batches.MAX_BYTES; count++) {
            if (!rows.next()) {
                ended = true;
                stop();
                break;
            }
            for (int column = 0; column < types.size(); column++) {
                Object value = asText[column] ? rows.getString(column + 1) : rows.getObject(column + 1);
                try {
                    writer.write(batch.getVector(column), count, types.get(column), value);
                } catch (ArithmeticException | DateTimeException unfit) {
                    throw new DvtException(
                            ErrorCode.UNREADABLE_VALUE,
                            "Cannot " + session.action() + ", DuckDB cannot hold a value of column "
                                    + columns.get(column).name() + " exactly: " + writer.lastText(),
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
    }

    private void stop() {
        if (reserved.getAndSet(false)) {
            session.server().readers().release();
        }
        try (Step.Subscription _ = cancellation;
                Statement _ = statement) {
            statement = null;
        } catch (SQLException failure) {
            LoggerFactory.getLogger(TrinoRows.class).debug("Cannot end a query", failure);
        }
    }
}
