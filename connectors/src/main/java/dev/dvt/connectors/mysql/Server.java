package dev.dvt.connectors.mysql;

import static java.util.Objects.requireNonNullElse;

import dev.dvt.connectors.sql.Pool;
import dev.dvt.federation.connector.Output;
import dev.dvt.federation.connector.Step;
import dev.dvt.federation.names.Address;
import dev.dvt.federation.names.Relation;
import java.sql.Connection;
import java.sql.SQLException;

/** One output's connections. */
final class Server {
    interface Work<T> {
        T on(Session session) throws SQLException;
    }

    /**
     * Overrides every global setting that would change a result. The net timeouts are long because a stream waits for
     * whatever is at its other end; the lock timeouts are short because a waiting RENAME holds up the table's readers.
     */
    private static final String SESSION_SQL = """
            SET time_zone = '+00:00', sql_mode = 'STRICT_ALL_TABLES,NO_ENGINE_SUBSTITUTION,NO_AUTO_VALUE_ON_ZERO',
            sql_auto_is_null = 0, sql_safe_updates = 0, sql_select_limit = 18446744073709551615, sql_big_selects = 1,
            sql_notes = 1, sql_quote_show_create = 1, lock_wait_timeout = 30, innodb_lock_wait_timeout = 30,
            net_read_timeout = 86400, net_write_timeout = 86400, wait_timeout = 28800,
            max_sort_length = CAST(GREATEST(@@max_sort_length, 1024) AS UNSIGNED)"""
            // MariaDB would give a subquery's answer for 'a' again for 'A', whatever collation the subquery compares
            // by.
            + " /*M! , optimizer_switch = 'subquery_cache=off' */";

    private final String name;
    private final String schema;
    private final Login login;
    private final Pool pool;

    Server(Output output, String schema) {
        this.name = output.name();
        this.schema = schema;
        login = new Login(output);
        pool = new Pool(output, login, SESSION_SQL);
    }

    String name() {
        return name;
    }

    String schema() {
        return schema;
    }

    Pool pool() {
        return pool;
    }

    TableName tableName(Address address) {
        return tableName(address.relation());
    }

    TableName tableName(Relation relation) {
        return new TableName(
                requireNonNullElse(relation.schema(), requireNonNullElse(relation.database(), schema)),
                relation.name());
    }

    /** Works on a pooled connection. The action completes "Cannot" in an error. */
    <T> T call(String action, Step step, Work<T> work) {
        try (Connection connection = borrow(step)) {
            return work.on(new Session(connection, step));
        } catch (SQLException failure) {
            throw Errors.of(action, failure, step);
        }
    }

    Connection borrow(Step step) {
        step.throwIfCancelled();
        try {
            return pool.connection();
        } catch (SQLException failure) {
            throw Errors.ofLogin(name, failure, login.hasSucceeded());
        }
    }

    /** Works on a connection of its own. */
    <T> T callAlone(String action, Login.Purpose purpose, Step step, Work<T> work) {
        step.throwIfCancelled();
        try (Connection connection = open(purpose)) {
            return work.on(new Session(connection, step));
        } catch (SQLException failure) {
            throw Errors.of(action, failure, step);
        }
    }

    /** A connection outside the pool, so that its locks and settings end with it. Users' SQL gets the server's settings. */
    Connection open(Login.Purpose purpose) {
        try {
            Connection connection = login.open(purpose);
            try {
                if (purpose != Login.Purpose.USERS_SQL) {
                    new Session(connection, new Step()).execute(SESSION_SQL);
                }
                return connection;
            } catch (SQLException failure) {
                connection.close();
                throw failure;
            }
        } catch (SQLException failure) {
            throw Errors.ofLogin(name, failure, login.hasSucceeded());
        }
    }
}
