package dev.dvt.federation.duck;

import dev.dvt.federation.connector.Step;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;

/** Statements that a step's cancellation stops, on any JDBC connection. */
public final class Jdbc {
    public interface RowMapper<T> {
        T map(ResultSet row) throws SQLException;
    }

    private Jdbc() {}

    /** Runs a statement and returns how many rows it changed, or -1 where the driver does not say. */
    public static long execute(Connection connection, Step step, String sql) throws SQLException {
        try (Statement statement = connection.createStatement();
                Step.Subscription _ = step.onCancel(statement::cancel)) {
            statement.setEscapeProcessing(false);
            statement.execute(sql);
            return statement.getLargeUpdateCount();
        }
    }

    public static int update(Connection connection, Step step, String sql, Object... parameters) throws SQLException {
        try (PreparedStatement statement = connection.prepareStatement(sql);
                Step.Subscription _ = step.onCancel(statement::cancel)) {
            bind(statement, parameters);
            return statement.executeUpdate();
        }
    }

    /** Runs a query with a small result. */
    public static <T> List<T> query(
            Connection connection, Step step, String sql, RowMapper<T> mapper, Object... parameters)
            throws SQLException {
        try (PreparedStatement statement = connection.prepareStatement(sql);
                Step.Subscription _ = step.onCancel(statement::cancel)) {
            bind(statement, parameters);
            return mapAll(statement.executeQuery(), mapper);
        }
    }

    /** DuckDB binds a prepared statement twice if it reads a file. */
    static <T> List<T> queryUnprepared(Connection connection, Step step, String sql, RowMapper<T> mapper)
            throws SQLException {
        try (Statement statement = connection.createStatement();
                Step.Subscription _ = step.onCancel(statement::cancel)) {
            return mapAll(statement.executeQuery(sql), mapper);
        }
    }

    private static <T> List<T> mapAll(ResultSet row, RowMapper<T> mapper) throws SQLException {
        try (row) {
            List<T> mapped = new ArrayList<>();
            while (row.next()) {
                mapped.add(mapper.map(row));
            }
            return mapped;
        }
    }

    private static void bind(PreparedStatement statement, Object[] parameters) throws SQLException {
        for (int index = 0; index < parameters.length; index++) {
            statement.setObject(index + 1, parameters[index]);
        }
    }
}
