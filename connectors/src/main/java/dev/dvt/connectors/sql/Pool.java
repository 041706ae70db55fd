package dev.dvt.connectors.sql;

import static java.util.Objects.requireNonNull;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import com.zaxxer.hikari.pool.HikariPool;
import dev.dvt.federation.connector.Output;
import dev.dvt.federation.connector.Step;
import dev.dvt.federation.error.DvtException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/**
 * The connections to one server. Only reads count against {@code max_connections}, and a read reserves all that it
 * needs at once, so no step waits for a connection while it holds another.
 */
public final class Pool implements AutoCloseable {
    /** Leave for a read to hold this many connections. */
    public final class Reservation implements AutoCloseable {
        private final int connections;
        private final AtomicBoolean released = new AtomicBoolean();

        private Reservation(int connections) {
            this.connections = connections;
        }

        public int connections() {
            return connections;
        }

        @Override
        public void close() {
            if (!released.getAndSet(true)) {
                readers.release(connections);
            }
        }
    }

    private static final int DEFAULT_READERS = 16;

    private final HikariConfig config = new HikariConfig();
    private final Semaphore readers;
    private @Nullable HikariDataSource pool;

    /** The session SQL runs once on each new connection. */
    public Pool(Output output, DataSource server, String sessionSql) {
        readers = readers(output);
        config.setPoolName(output.name());
        config.setDataSource(server);
        config.setConnectionInitSql(sessionSql);
        config.setMinimumIdle(1);
        config.setMaximumPoolSize(1024);
    }

    /** One permit for each read that the output allows at a time. */
    public static Semaphore readers(Output output) {
        int limit = output.integer("max_connections").orElse(DEFAULT_READERS);
        if (limit < 1) {
            throw output.invalid("max_connections is below 1: " + limit, "raise max_connections");
        }
        return new Semaphore(limit);
    }

    /** Waits for a permit, unless the step is cancelled first. */
    public static void acquire(Semaphore readers, Step step) {
        try {
            while (!readers.tryAcquire(100, TimeUnit.MILLISECONDS)) {
                step.throwIfCancelled();
            }
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
            throw DvtException.cancelled();
        }
    }

    /** A connection in auto-commit mode. Closing it rolls back and returns it to the pool. */
    public Connection connection() throws SQLException {
        return started().getConnection();
    }

    /** Closes the connection for good, where its session is in no state to be used again. */
    public synchronized void discard(Connection connection) {
        requireNonNull(pool).evictConnection(connection);
    }

    /** Waits until one connection may read, and takes as many more as are free, up to the number wanted. */
    public Reservation reserve(int wanted, Step step) {
        acquire(readers, step);
        int taken = 1;
        while (taken < wanted && readers.tryAcquire()) {
            taken++;
        }
        return new Reservation(taken);
    }

    private synchronized HikariDataSource started() throws SQLException {
        if (pool == null) {
            try {
                pool = new HikariDataSource(config);
            } catch (HikariPool.PoolInitializationException failure) {
                throw failure.getCause() instanceof SQLException refusal ? refusal : new SQLException(failure);
            }
        }
        return pool;
    }

    @Override
    public synchronized void close() {
        if (pool != null) {
            pool.close();
        }
    }
}
