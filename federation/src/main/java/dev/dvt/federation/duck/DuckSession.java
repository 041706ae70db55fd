package dev.dvt.federation.duck;

import dev.dvt.federation.connector.Rows;
import dev.dvt.federation.connector.Step;
import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.names.Naming;
import dev.dvt.federation.names.Relation;
import dev.dvt.federation.types.Batches;
import dev.dvt.federation.types.Column;
import dev.dvt.federation.types.DataType;
import java.sql.SQLException;
import java.util.List;
import java.util.function.UnaryOperator;
import org.apache.arrow.c.ArrowArrayStream;
import org.apache.arrow.c.Data;
import org.duckdb.DuckDBConnection;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One connection to DuckDB, tied to a step. Failures are coded by {@link DuckErrors}, with DuckDB's own as the cause. */
public final class DuckSession implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(DuckSession.class);

    private final DuckDBConnection connection;
    private final Step step;

    DuckSession(DuckDBConnection connection, Step step) {
        this.connection = connection;
        this.step = step;
    }

    public DuckDBConnection connection() {
        return connection;
    }

    /** Runs statements and returns the rows that the last one wrote. The action completes "Cannot ...". */
    public long execute(String action, String sql) {
        try {
            return Jdbc.execute(connection, step, sql);
        } catch (SQLException failure) {
            throw DuckErrors.classify(action, failure, step);
        }
    }

    public <T> List<T> query(String action, String sql, Jdbc.RowMapper<T> mapper, Object... parameters) {
        try {
            return parameters.length == 0
                    ? Jdbc.queryUnprepared(connection, step, sql, mapper)
                    : Jdbc.query(connection, step, sql, mapper, parameters);
        } catch (SQLException failure) {
            throw DuckErrors.classify(action, failure, step);
        }
    }

    /** The columns of a query, without running it. */
    public List<Column> describe(String action, String query) {
        return query(
                action, "DESCRIBE " + query, row -> new Column(row.getString(1), DataType.parse(row.getString(2))));
    }

    /**
     * Runs one statement over rows from any source, and returns how many rows it wrote. A failure of the source is
     * thrown as the source coded it.
     *
     * @param statement makes the statement from a query that it must read once, whose columns are named as by
     *     {@link Batches#fieldName} and have their carrier types
     */
    public long consume(String action, Rows rows, UnaryOperator<String> statement) {
        if (rows instanceof DuckRows local) {
            long written = execute(action, statement.apply(local.carrierQuery()));
            step.addRows(Math.max(written, 0));
            return written;
        }
        String name = Naming.newStagingName(new Relation(null, null, "stream"));
        try (MergedReader reader = new MergedReader(rows);
                ArrowArrayStream stream = ArrowArrayStream.allocateNew(Batches.allocator())) {
            Data.exportArrayStream(Batches.allocator(), reader, stream);
            connection.registerArrowStream(name, stream);
            try {
                return execute(action, statement.apply("SELECT * FROM " + name));
            } catch (DvtException failure) {
                throw reader.failure().orElse(failure);
            } finally {
                dropView(name);
            }
        }
    }

    private void dropView(String name) {
        try {
            Jdbc.execute(connection, new Step(), "DROP VIEW IF EXISTS " + name);
        } catch (SQLException abortedTransaction) {
            LOG.debug("Cannot drop the view of a stream", abortedTransaction);
        }
    }

    static void closeQuietly(AutoCloseable resource) {
        try {
            resource.close();
        } catch (Exception failure) {
            LOG.debug("Cannot close a DuckDB resource", failure);
        }
    }

    @Override
    public void close() {
        closeQuietly(connection);
    }

    /** Whether the query gives a row. */
    public boolean finds(String action, String sql) {
        return !query(action, "SELECT 1 FROM (" + sql + ") LIMIT 1", _ -> true).isEmpty();
    }
}
