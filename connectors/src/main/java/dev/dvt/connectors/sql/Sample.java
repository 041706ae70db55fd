package dev.dvt.connectors.sql;

import java.sql.ResultSet;
import java.sql.SQLException;

/**
 * A column's first rows, which tell about how many values it has where the engine keeps no statistics.
 *
 * @param early how many different values the first half has
 */
public record Sample(long rows, long distinct, long early) {
    public static final int ROWS = 4000;

    /** Gives one row for {@link #of}. */
    public static String query(String column, String table) {
        String first = "(SELECT " + column + " AS v FROM " + table + " LIMIT ";
        return "SELECT count(*), count(DISTINCT v), (SELECT count(DISTINCT v) FROM " + first + ROWS / 2 + ") h) FROM "
                + first + ROWS + ") s";
    }

    public static Sample of(ResultSet row) throws SQLException {
        return new Sample(row.getLong(1), row.getLong(2), row.getLong(3));
    }

    /** Values that come in runs grow with the rows. For others, the number of repeats tells how many there are to draw from. */
    public long distinctAmong(long tableRows) {
        if (rows < ROWS || tableRows <= rows) {
            return distinct;
        }
        if (distinct == rows || (distinct < 0.8 * rows && distinct > 1.9 * early)) {
            return Math.round((double) tableRows * distinct / rows);
        }
        double values = Math.max(1, distinct);
        while (values < tableRows && values * -Math.expm1(-rows / values) < distinct - 0.5) {
            values *= 1.1;
        }
        return Math.min(tableRows, Math.round(values));
    }
}
