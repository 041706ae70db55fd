package dev.dvt.federation.duck;

import static java.util.stream.Collectors.joining;

import dev.dvt.federation.connector.Rows;
import dev.dvt.federation.connector.Step;
import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.types.Batches;
import dev.dvt.federation.types.Column;
import java.io.IOException;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.util.TransferPair;
import org.duckdb.DuckDBResultSet;
import org.jspecify.annotations.Nullable;

/** The rows of a query that any session of the process's DuckDB can run. */
public final class DuckRows implements Rows {
    private final Duck duck;
    private final String action;
    private final Supplier<String> query;
    private final List<Column> columns;
    private final Step step;
    private final Deque<AutoCloseable> resources = new ConcurrentLinkedDeque<>();
    private @Nullable ArrowReader reader;
    private boolean closed;

    /**
     * Starts nothing until the rows are read.
     *
     * @param action completes "Cannot ..." if the query fails
     * @param query gives the columns by position, each of a type that casts to the column's carrier without loss
     * @param release runs when the rows are closed
     */
    public DuckRows(Duck duck, String action, String query, List<Column> columns, Step step, Runnable release) {
        this(duck, action, () -> query, columns, step, release);
    }

    /** @param query is asked whenever the query is about to run, and no earlier */
    public DuckRows(
            Duck duck, String action, Supplier<String> query, List<Column> columns, Step step, Runnable release) {
        this.duck = duck;
        this.action = action;
        this.query = query;
        this.columns = columns;
        this.step = step;
        resources.push(release::run);
    }

    /** The query with its columns as they travel. */
    String carrierQuery() {
        return IntStream.range(0, columns.size())
                .mapToObj(index -> "CAST(#" + (index + 1) + " AS "
                        + columns.get(index).type().carrierSql() + ") AS " + Batches.fieldName(index))
                .collect(joining(", ", "SELECT ", " FROM (" + query.get() + "\n)"));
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
        step.throwIfCancelled();
        if (closed) {
            throw DvtException.cancelled();
        }
        try {
            if (reader == null) {
                reader = open();
            }
            if (!reader.loadNextBatch()) {
                return null;
            }
            VectorSchemaRoot batch = reader.getVectorSchemaRoot();
            step.addRows(batch.getRowCount());
            return takeOver(batch);
        } catch (SQLException | IOException failure) {
            if (String.valueOf(failure.getMessage()).endsWith("Invalid result set")) {
                reproduceError();
            }
            throw DuckErrors.classify(action, failure, step);
        }
    }

    private ArrowReader open() throws SQLException {
        DuckSession session = duck.session(step);
        resources.push(session);
        session.execute(action, "SET SESSION jdbc_stream_results = true");
        Statement statement = session.connection().createStatement();
        resources.push(statement);
        resources.push(step.onCancel(statement::cancel));
        DuckDBResultSet result = (DuckDBResultSet) statement.executeQuery(carrierQuery());
        ArrowReader opened = (ArrowReader) result.arrowExportStream(Batches.allocator(), Batches.MAX_ROWS);
        resources.push(opened);
        return opened;
    }

    /** Runs the query again without streaming, so that it throws the error that the driver lost. */
    private void reproduceError() {
        try (DuckSession session = duck.session(step)) {
            session.execute(action, "SELECT max(hash(COLUMNS(*))) FROM (" + carrierQuery() + ")");
        }
    }

    /** Moves the buffers out of the reader's own vectors, which its next batch overwrites. */
    private static VectorSchemaRoot takeOver(VectorSchemaRoot batch) {
        List<FieldVector> vectors = new ArrayList<>();
        for (FieldVector vector : batch.getFieldVectors()) {
            TransferPair pair = vector.getTransferPair(Batches.allocator());
            pair.transfer();
            vectors.add((FieldVector) pair.getTo());
        }
        return new VectorSchemaRoot(batch.getSchema(), vectors, batch.getRowCount());
    }

    @Override
    public synchronized void close() {
        closed = true;
        while (!resources.isEmpty()) {
            DuckSession.closeQuietly(resources.pop());
        }
    }
}
