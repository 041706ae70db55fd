package dev.dvt.federation.connector;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Objects;

/**
 * An index or a constraint of a table.
 *
 * @param columns its columns' names between commas; empty for a constraint that has no index
 */
public record Index(String name, boolean primary, boolean unique, String columns) {
    /** From a catalog query's four values, in this order. */
    public static Index of(ResultSet row) throws SQLException {
        return new Index(
                row.getString(1),
                row.getBoolean(2),
                row.getBoolean(3),
                Objects.requireNonNullElse(row.getString(4), ""));
    }
}
