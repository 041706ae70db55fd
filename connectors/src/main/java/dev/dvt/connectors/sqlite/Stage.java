package dev.dvt.connectors.sqlite;

import static java.util.stream.Collectors.joining;

import dev.dvt.federation.connector.Load;
import dev.dvt.federation.connector.Publication;
import dev.dvt.federation.connector.Rows;
import dev.dvt.federation.connector.Step;
import dev.dvt.federation.connector.Target;
import dev.dvt.federation.duck.Jdbc;
import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.names.Naming;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.Optional;

/**
 * Rows in a temporary table. That lives in a file of its own, which vanishes with the session however the process ends.
 * Filling it takes no lock on the target, so loads run side by side and none holds a lock while it waits for another.
 */
final class Stage implements Target.Staged {
    static final String TABLE = "temp." + Naming.RESERVED_PREFIX + "stage";

    private final Path file;
    private final Load load;
    private final Session session;
    private final long rowCount;

    private Stage(Path file, Load load, Session session, long rowCount) {
        this.file = file;
        this.load = load;
        this.session = session;
        this.rowCount = rowCount;
    }

    static Stage fill(Path file, Load load, Rows rows, Step step) {
        Path folder = file.resolveSibling("");
        try {
            Files.createDirectories(folder);
            Session session = Session.forWriting(file, step);
            try {
                session.execute(createSql(TABLE, load));
                return new Stage(file, load, session, Inserter.insertAll(session, load, rows));
            } catch (Throwable failure) {
                session.close();
                throw failure;
            }
        } catch (IOException failure) {
            throw DvtException.storage("create", folder, failure);
        } catch (SQLException failure) {
            throw SqliteErrors.classify("load " + load.address(), file, failure, step);
        }
    }

    static String createSql(String table, Load load) {
        return load.landings().stream()
                .map(landing -> Session.NAMING.quote(landing.name()) + " " + landing.declaration())
                .collect(joining(", ", "CREATE TABLE " + table + " (", ")"));
    }

    @Override
    public Publication publish() {
        String table = load.address().relation().name();
        Catalog catalog = new Catalog(session);
        // Closing commits nothing, and frees the file at once whatever the outcome.
        try (session) {
            // The whole lock at once: a writer that got it in steps could be refused it after all its work.
            session.execute("BEGIN EXCLUSIVE");
            Optional<Publication> last = catalog.publication(table);
            if (!load.isDue(last)) {
                return last.orElseThrow();
            }
            new Replacement(catalog, load).run();
            Publication publication = load.publication(rowCount);
            catalog.record(table, publication);
            session.step().throwIfCancelled();
            Jdbc.execute(session.connection(), new Step(), "COMMIT");
            return publication;
        } catch (SQLException failure) {
            throw SqliteErrors.classify("publish " + load.address(), file, failure, session.step());
        }
    }

    @Override
    public void close() {
        session.close();
    }
}
