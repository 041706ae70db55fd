package dev.dvt.connectors.mysql;

import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.error.ErrorCode;
import dev.dvt.federation.names.Naming;
import java.sql.SQLException;
import java.util.Locale;

/** The server's named locks, which outlast DDL and end with their connection. */
final class Locks {
    /** How long a session waits for a rival, and how long a frozen one can hold others up. */
    private static final int WAIT_SECONDS = 60;

    private Locks() {}

    /** Keeps every other publish, annotation and drop away from the table, and returns the lock's name. */
    static String takeTable(Session session, TableName table) throws SQLException {
        // Names may ignore case on this server, and a lock too many does no harm.
        String name = Naming.RESERVED_PREFIX + Naming.hash(table.sql().toLowerCase(Locale.ROOT));
        session.execute("SET wait_timeout = " + WAIT_SECONDS);
        take(session, name, table);
        return name;
    }

    static void take(Session session, String name, TableName table) throws SQLException {
        if (session.number("SELECT GET_LOCK(?, ?)", name, WAIT_SECONDS) != 1) {
            session.step().throwIfCancelled();
            throw new DvtException(
                    ErrorCode.BUSY,
                    "Cannot change " + table + ", another load holds its lock",
                    "run it again once the other has ended");
        }
    }
}
