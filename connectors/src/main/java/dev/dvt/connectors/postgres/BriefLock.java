package dev.dvt.connectors.postgres;

import java.sql.SQLException;
import java.time.Duration;

/**
 * Runs work that shuts readers out. New readers queue behind a request for such a lock, so it is withdrawn after half a
 * second, which is also before the server would end a deadlock at a reader's expense, and made again later.
 */
final class BriefLock {
    /** About a minute in all. */
    static final int TRIES = 60;

    interface Work {
        void run() throws SQLException;
    }

    private BriefLock() {}

    static void run(Session session, int tries, Work work) throws SQLException {
        session.execute("SET LOCAL lock_timeout = '500ms'; SAVEPOINT brief");
        for (int attempt = 1; ; attempt++) {
            try {
                work.run();
                session.execute("RELEASE brief; SET LOCAL lock_timeout = " + Databases.LOCK_TIMEOUT);
                return;
            } catch (SQLException failure) {
                if (attempt == tries || !PostgresErrors.isLockConflict(failure)) {
                    throw failure;
                }
                session.execute("ROLLBACK TO brief");
                Session.pause(Duration.ofMillis(500));
            }
        }
    }
}
