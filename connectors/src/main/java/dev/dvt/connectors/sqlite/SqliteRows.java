package dev.dvt.connectors.sqlite;

import dev.dvt.federation.connector.Rows;
import dev.dvt.federation.connector.Step;
import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.error.ErrorCode;
import dev.dvt.federation.names.Address;
import dev.dvt.federation.types.Batches;
import dev.dvt.federation.types.Column;
import dev.dvt.federation.types.Kind;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.jspecify.annotations.Nullable;

/** One query's rows in one stream. The file is locked from the first batch to the last, and no longer. */
final class SqliteRows implements Rows {
    interface Query {
        Cursor open(Session session) throws SQLException;
    }

    private final Address address;
    private final Path file;
    private final List<SqliteTable.Typed> columns;
    private final Step step;
    private final Query query;
    private volatile @Nullable Session session;
    private volatile boolean closed;
    private @Nullable Cursor cursor;
    private @Nullable DvtException failure;
    private boolean finished;

    SqliteRows(Address address, Path file, List<SqliteTable.Typed> columns, Step step, Query query) {
        this.address = address;
        this.file = file;
        this.columns = columns;
        this.step = step;
        this.query = query;
    }

    @Override
    public List<Column> columns() {
        return columns.stream().map(SqliteTable.Typed::column).toList();
    }

    @Override
    public List<Slice> slices() {
        return List.of(this::next);
    }

    private synchronized @Nullable VectorSchemaRoot next() {
        if (closed || step.isCancelled()) {
            throw DvtException.cancelled();
        }
        if (failure != null) {
            throw failure;
        }
        if (finished) {
            return null;
        }
        VectorSchemaRoot batch = VectorSchemaRoot.create(Batches.schema(columns()), Batches.allocator());
        try {
            if (cursor == null) {
                Session opened = Session.forReading(file, step);
                session = opened;
                cursor = query.open(opened);
            }
            fill(batch, cursor);
        } catch (SQLException | RuntimeException broken) {
            batch.close();
            release();
            failure = broken instanceof SQLException refusal
                    ? SqliteErrors.classify("read " + address, file, refusal, step)
                    : DvtException.from(broken);
            throw failure;
        }
        if (finished) {
            release();
        }
        if (batch.getRowCount() == 0) {
            batch.close();
            return null;
        }
        step.addRows(batch.getRowCount());
        return batch;
    }

    private void fill(VectorSchemaRoot batch, Cursor cells) throws SQLException {
        FieldVector[] vectors = batch.getFieldVectors().toArray(FieldVector[]::new);
        Reading.Decoder[] decoders =
                columns.stream().map(column -> column.reading().decoder()).toArray(Reading.Decoder[]::new);
        long byteLimit = cells.bytesRead() + Batches.MAX_BYTES;
        int row = 0;
        for (; row < Batches.MAX_ROWS && cells.bytesRead() < byteLimit; row++) {
            if (!cells.nextRow()) {
                finished = true;
                break;
            }
            for (int index = 0; index < vectors.length; index++) {
                if (cells.moveTo(index) && !decoders[index].copy(cells, vectors[index], row)) {
                    throw unreadable(columns.get(index).column(), cells);
                }
            }
        }
        batch.setRowCount(row);
    }

    private DvtException unreadable(Column column, Cursor cell) throws SQLException {
        boolean badText = cell.isText() && !Readings.isUtf8(cell.bytes());
        if (!badText && column.type().kind() != Kind.BLOB) {
            return SqliteTable.changed(
                    address,
                    column.name(),
                    "it now holds a value that is no " + column.type().sql() + ": " + cell.shown());
        }
        String reason = badText ? "it holds text that is not UTF-8: " : "it holds both blobs and numbers: ";
        return new DvtException(
                ErrorCode.UNREADABLE_VALUE,
                "Cannot read column " + column.name() + " of " + address + ", " + reason + cell.shown(),
                "mend the value, or read a view that casts the column to BLOB");
    }

    /** Closing the session also finalizes the cursor's statement. */
    private synchronized void release() {
        Session open = session;
        session = null;
        if (open != null) {
            open.close();
        }
    }

    @Override
    public void close() {
        closed = true;
        Session open = session;
        if (open != null) {
            open.abandon();
        }
        release();
    }
}
