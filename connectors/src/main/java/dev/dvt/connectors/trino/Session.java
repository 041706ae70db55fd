package dev.dvt.connectors.trino;

import dev.dvt.federation.connector.Step;
import dev.dvt.federation.duck.Jdbc;
import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.types.Column;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;

/** Statements for one action of one step. Each commits by itself, and each failure is coded. */
record Session(Server server, String action, Step step) {
    record Field(String name, TrinoType type) {
        Column column() {
            return new Column(name, type.read());
        }
    }

    /** For tidying up, which must work after the step is cancelled. */
    Session detached() {
        return new Session(server, action, new Step());
    }

    /** Returns how many rows it wrote. */
    long execute(String sql) {
        try {
            return Jdbc.execute(server.connection(), step, sql);
        } catch (SQLException failure) {
            throw coded(failure);
        }
    }

    /** Runs a statement that creates a table, and first its schema if that turns out to be missing. */
    long create(TableName table, String sql) {
        try {
            return execute(sql);
        } catch (DvtException failure) {
            if (!Errors.isMissingSchema(failure)) {
                throw failure;
            }
        }
        createSchema(table);
        return execute(sql);
    }

    private void createSchema(TableName table) {
        String sql = "CREATE SCHEMA IF NOT EXISTS " + table.schemaSql();
        try {
            execute(sql);
        } catch (DvtException perhapsRaced) {
            execute(sql);
        }
    }

    <T> List<T> query(String sql, Jdbc.RowMapper<T> mapper) {
        try {
            return read(server.connection(), sql, result -> {
                List<T> rows = new ArrayList<>();
                while (result.next()) {
                    rows.add(mapper.map(result));
                }
                return rows;
            });
        } catch (SQLException failure) {
            throw coded(failure);
        }
    }

    List<String> texts(String sql) {
        return query(sql, row -> row.getString(1));
    }

    /** A query's columns. No row is read. */
    List<Field> describe(String query) {
        try {
            return describe(server.connection(), query);
        } catch (SQLException failure) {
            throw coded(failure);
        }
    }

    List<Field> describe(Connection connection, String query) throws SQLException {
        return read(connection, query + " LIMIT 0", result -> {
            ResultSetMetaData columns = result.getMetaData();
            List<Field> fields = new ArrayList<>();
            for (int column = 1; column <= columns.getColumnCount(); column++) {
                fields.add(new Field(
                        columns.getColumnLabel(column), TrinoType.ofColumn(columns.getColumnTypeName(column))));
            }
            // Closing a query that has not ended would cancel it.
            result.next();
            return fields;
        });
    }

    /** The tables and views in the table's schema. */
    List<String> tablesBeside(TableName table) {
        return texts("SELECT table_name FROM " + TableName.quote(table.catalog())
                + ".information_schema.tables WHERE table_schema = " + Literals.text(table.schema()));
    }

    private <T> T read(Connection connection, String sql, Jdbc.RowMapper<T> reader) throws SQLException {
        try (Statement statement = connection.createStatement();
                Step.Subscription _ = step.onCancel(statement::cancel);
                ResultSet result = statement.executeQuery(sql)) {
            server.noteAnswer();
            T value = reader.map(result);
            step.throwIfCancelled();
            return value;
        }
    }

    DvtException coded(SQLException failure) {
        return step.isCancelled() ? DvtException.cancelled() : Errors.of(action, failure, server.hasAnswered());
    }
}
