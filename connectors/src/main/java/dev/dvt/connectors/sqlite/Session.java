package dev.dvt.connectors.sqlite;

import dev.dvt.federation.connector.Step;
import dev.dvt.federation.duck.Jdbc;
import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.names.Naming;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.sqlite.BusyHandler;
import org.sqlite.ProgressHandler;
import org.sqlite.SQLiteConfig;
import org.sqlite.SQLiteOpenMode;

/**
 * One connection to one file, tied to a step. It waits for a lock for as long as other sessions of this process are
 * getting on with the file, so models take turns however long each takes, and a stuck holder still ends in an error.
 */
final class Session implements AutoCloseable {
    /** Backticks, because SQLite takes an unknown name in double quotes for a string. */
    static final Naming NAMING = new Naming('`', _ -> true);

    private static final Logger LOG = LoggerFactory.getLogger(Session.class);
    private static final long PATIENCE_NANOS = TimeUnit.MINUTES.toNanos(1);
    private static final int INSTRUCTIONS_PER_TICK = 10_000;
    private static final Map<Path, AtomicLong> LAST_PROGRESS = new ConcurrentHashMap<>();

    private final Connection connection;
    private final Step step;
    private final AtomicLong lastProgress;
    private volatile boolean abandoned;

    private Session(Path file, SQLiteConfig config, Step step) throws SQLException {
        this.step = step;
        lastProgress = LAST_PROGRESS.computeIfAbsent(file, _ -> new AtomicLong(System.nanoTime()));
        config.setGetGeneratedKeys(false);
        config.setOpenMode(SQLiteOpenMode.NOMUTEX);
        config.setTempStore(SQLiteConfig.TempStore.FILE);
        connection = config.createConnection("jdbc:sqlite:" + file.toUri());
        BusyHandler.setHandler(connection, new Waiting());
        ProgressHandler.setHandler(connection, INSTRUCTIONS_PER_TICK, new Working());
    }

    /**
     * Sees one snapshot of an existing file and cannot change its data. SQLite's read-only mode would not do: it cannot
     * roll back the journal that a killed writer leaves, and so could not read the file at all.
     */
    static Session forReading(Path file, Step step) throws SQLException {
        SQLiteConfig config = new SQLiteConfig();
        config.resetOpenMode(SQLiteOpenMode.CREATE);
        Session session = new Session(file, config, step);
        try {
            session.execute("PRAGMA query_only = ON");
            session.execute("BEGIN");
            return session;
        } catch (SQLException | RuntimeException failure) {
            session.close();
            throw failure;
        }
    }

    /** Creates the file if need be, and takes no lock yet. */
    static Session forWriting(Path file, Step step) throws SQLException {
        Path folder = file.resolveSibling("");
        try {
            Files.createDirectories(folder);
        } catch (IOException failure) {
            throw DvtException.storage("create", folder, failure);
        }
        return new Session(file, new SQLiteConfig(), step);
    }

    Connection connection() {
        return connection;
    }

    Step step() {
        return step;
    }

    void execute(String sql) throws SQLException {
        Jdbc.execute(connection, step, sql);
    }

    <T> List<T> query(String sql, Jdbc.RowMapper<T> mapper, Object... parameters) throws SQLException {
        return Jdbc.query(connection, step, sql, mapper, parameters);
    }

    /** Cannot be cancelled once it has begun. */
    void commit() throws SQLException {
        step.throwIfCancelled();
        Jdbc.execute(connection, new Step(), "COMMIT");
    }

    boolean storesUtf8() throws SQLException {
        return query("PRAGMA encoding", row -> row.getString(1)).contains("UTF-8");
    }

    /** Makes a statement that another thread is running fail soon. */
    void abandon() {
        abandoned = true;
    }

    private boolean isStopped() {
        return abandoned || step.isCancelled();
    }

    /** Rolls back what is not committed, and deletes the session's temporary tables. */
    @Override
    public void close() {
        try {
            connection.close();
        } catch (SQLException failure) {
            LOG.debug("Cannot close a SQLite file", failure);
        }
    }

    private final class Working extends ProgressHandler {
        @Override
        protected int progress() {
            lastProgress.set(System.nanoTime());
            return isStopped() ? 1 : 0;
        }
    }

    private final class Waiting extends BusyHandler {
        private long since;

        @Override
        protected int callback(int earlierCalls) {
            long now = System.nanoTime();
            if (earlierCalls == 0) {
                since = now;
            }
            if (isStopped() || Math.min(now - since, now - lastProgress.get()) > PATIENCE_NANOS) {
                return 0;
            }
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(Math.min(earlierCalls + 1, 20)));
            return 1;
        }
    }
}
