package dev.dvt.connectors.mysql;

import dev.dvt.federation.connector.Step;
import dev.dvt.federation.duck.Jdbc;
import java.io.InputStream;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.mariadb.jdbc.client.Completion;
import org.mariadb.jdbc.export.Prepare;
import org.mariadb.jdbc.message.ClientMessage;
import org.mariadb.jdbc.message.client.PreparePacket;
import org.mariadb.jdbc.message.client.QueryPacket;
import org.mariadb.jdbc.message.server.OkPacket;

/** A connection at work for a step, whose cancellation kills the running statement on the server. */
record Session(Connection connection, Step step) {
    interface Changes {
        void make() throws SQLException;
    }

    org.mariadb.jdbc.Connection driver() throws SQLException {
        return connection.unwrap(org.mariadb.jdbc.Connection.class);
    }

    Dialect dialect() throws SQLException {
        return new Dialect(driver().getContext().getVersion());
    }

    /**
     * Runs a statement that gives no rows, and returns how many it changed. Should the server ask for a local file it
     * gets an empty stream, as the driver opens files only for statements that have none.
     */
    long execute(String sql) throws SQLException {
        return execute(new QueryPacket(sql, InputStream.nullInputStream()));
    }

    long execute(ClientMessage statement) throws SQLException {
        return ((OkPacket) send(statement)).getAffectedRows();
    }

    void inTransaction(Changes changes) throws SQLException {
        execute("START TRANSACTION");
        try {
            changes.make();
            execute("COMMIT");
        } catch (SQLException | RuntimeException failure) {
            rollBack(failure);
            throw failure;
        }
    }

    /** Any later DDL would commit an open transaction, so the connection is given up if it may still have one. */
    private void rollBack(Exception cause) throws SQLException {
        try {
            new Session(connection, new Step()).execute("ROLLBACK");
        } catch (SQLException failure) {
            cause.addSuppressed(failure);
            connection.close();
        }
    }

    Completion send(ClientMessage message) throws SQLException {
        org.mariadb.jdbc.Connection driver = driver();
        try (Step.Subscription _ = step.onCancel(driver::cancelCurrentQuery)) {
            return driver.getClient().execute(message, false).getFirst();
        }
    }

    /** Has the server resolve a query without running it. Release the result with {@link #release}. */
    Prepare prepare(String sql) throws SQLException {
        return (Prepare) send(new PreparePacket(sql));
    }

    void release(Prepare prepared) throws SQLException {
        driver().getClient().closePrepare(prepared);
    }

    <T> List<T> query(String sql, Jdbc.RowMapper<T> mapper, Object... parameters) throws SQLException {
        return Jdbc.query(connection, step, sql, mapper, parameters);
    }

    List<String> texts(String sql, Object... parameters) throws SQLException {
        return query(sql, row -> row.getString(1), parameters);
    }

    long number(String sql, Object... parameters) throws SQLException {
        return query(sql, row -> row.getLong(1), parameters).getFirst();
    }
}
