package dev.dvt.connectors.duckdb;

import static java.util.Objects.requireNonNull;

import dev.dvt.connectors.files.Scratch;
import dev.dvt.federation.connector.Step;
import dev.dvt.federation.duck.Duck;
import dev.dvt.federation.duck.DuckSession;
import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.error.ErrorCode;
import dev.dvt.federation.model.Model;
import dev.dvt.federation.names.Naming;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The database files attached to one DuckDB. A file is attached only while some step holds a lease on it, because
 * DuckDB's lock shuts out every other process, dbt among them.
 */
final class Attachments {
    enum Need {
        READ_TABLE,
        /** A view may name its own file's catalog, so the file must be attached under that name. */
        READ_VIEW,
        WRITE,
        /** A user's SQL may name the catalog too. */
        RUN_SQL;

        boolean writes() {
            return this == WRITE || this == RUN_SQL;
        }
    }

    /** One step's hold on an attached file. */
    final class Lease implements AutoCloseable {
        private final Attached attached;
        private final Duck duck;
        private final Step step;
        private final String stagingName =
                STAGING_PREFIX + Long.toHexString(ThreadLocalRandom.current().nextLong());

        private Lease(Attached attached, Duck duck, Step step) {
            this.attached = attached;
            this.duck = duck;
            this.step = step;
        }

        String catalog() {
            return attached.catalog;
        }

        /** A table name for this lease's own use. */
        String stagingName() {
            return stagingName;
        }

        /** No other process has the file open, so a staging table that no lease here owns is a dead load's. */
        boolean isLeftover(String table) {
            return table.startsWith(STAGING_PREFIX)
                    && attached.leases.stream().noneMatch(lease -> lease.stagingName.equals(table));
        }

        /** Runs one change to the catalog at a time, since DuckDB fails rather than waits when two conflict. */
        <T> T exclusively(Supplier<T> change) {
            synchronized (attached.catalogLock) {
                return change.get();
            }
        }

        @Override
        public void close() {
            release(this);
        }
    }

    private static final class Attached {
        private final Path path;
        private final String catalog;
        private final boolean writable;
        private final Set<Lease> leases = ConcurrentHashMap.newKeySet();
        private final Object catalogLock = new Object();

        Attached(Path path, String catalog, boolean writable) {
            this.path = path;
            this.catalog = catalog;
            this.writable = writable;
        }
    }

    private static final Logger LOG = LoggerFactory.getLogger(Attachments.class);
    private static final String STAGING_PREFIX = Naming.RESERVED_PREFIX + "stage_";
    private static final Set<String> RESERVED_CATALOGS =
            Set.of("", "main", "memory", "system", "temp", Model.INPUT_CATALOG);

    /** Long enough for another process's short use of the file. BUSY is retried, which covers longer ones. */
    private static final Duration PATIENCE = Duration.ofSeconds(10);

    private static final long POLL_MILLIS = 50;

    private final Map<Path, Attached> attachedFiles = new HashMap<>();
    private final Set<Path> lent = ConcurrentHashMap.newKeySet();
    private final Set<Path> targets = ConcurrentHashMap.newKeySet();

    /** From now on even reads attach the file for writing, so that a load never has to wait for them to end. */
    void expectWrites(DatabaseFile file) {
        targets.add(DatabaseFile.realPath(file.path()));
    }

    synchronized Lease lease(DatabaseFile file, Need need, Duck duck, Step step) {
        Path path = DatabaseFile.realPath(file.path());
        long start = System.nanoTime();
        while (true) {
            step.throwIfCancelled();
            Attached attached = attachedFiles.get(path);
            String ownName = file.catalog();
            boolean named = (need == Need.READ_VIEW || need == Need.RUN_SQL)
                    && !RESERVED_CATALOGS.contains(ownName.toLowerCase(Locale.ROOT));
            String obstacle = "this run is reading it, or another file of the same name";
            // Other steps of this run will end, unless they wait in turn for a file that this step holds.
            boolean bounded = holdsLease(step);
            if (attached == null && !lent.contains(path) && (!named || isFree(ownName))) {
                try {
                    attached = attach(file, path, need, duck);
                } catch (DvtException failure) {
                    if (!failure.getMessage().contains("Could not set lock")) {
                        throw failure;
                    }
                    obstacle = "another process has it open";
                    bounded = true;
                }
            }
            if (attached != null
                    && (attached.writable || !need.writes())
                    && (!named || attached.catalog.equalsIgnoreCase(ownName))) {
                Lease lease = new Lease(attached, duck, step);
                attached.leases.add(lease);
                return lease;
            }
            if (bounded && System.nanoTime() - start > PATIENCE.toNanos()) {
                throw new DvtException(
                        ErrorCode.BUSY,
                        "Cannot open a DuckDB file, " + obstacle + ": " + path,
                        "close the program that uses the file, or let its run end");
            }
            try {
                wait(POLL_MILLIS);
            } catch (InterruptedException interrupted) {
                Thread.currentThread().interrupt();
                throw DvtException.cancelled();
            }
        }
    }

    /** Keeps the file detached while another DuckDB of this process uses it, which the system's lock would not notice. */
    <T> T lend(DatabaseFile file, Step step, Supplier<T> borrower) {
        Path path = DatabaseFile.realPath(file.path());
        while (!tryLend(path)) {
            step.pause(Duration.ofMillis(POLL_MILLIS));
        }
        try {
            return borrower.get();
        } finally {
            lent.remove(path);
        }
    }

    private synchronized boolean tryLend(Path path) {
        return !attachedFiles.containsKey(path) && lent.add(path);
    }

    private boolean holdsLease(Step step) {
        return attachedFiles.values().stream()
                .flatMap(attached -> attached.leases.stream())
                .anyMatch(lease -> lease.step.equals(step));
    }

    private boolean isFree(String catalog) {
        return !RESERVED_CATALOGS.contains(catalog.toLowerCase(Locale.ROOT))
                && attachedFiles.values().stream().noneMatch(attached -> attached.catalog.equalsIgnoreCase(catalog));
    }

    /** Cannot be cancelled, which could leave a file attached that no lease accounts for. */
    private Attached attach(DatabaseFile file, Path path, Need need, Duck duck) {
        boolean exists = Files.exists(path);
        if (!exists && !need.writes()) {
            throw new DvtException(
                    ErrorCode.TABLE_NOT_FOUND,
                    "Cannot read from a DuckDB file that does not exist: " + path,
                    "correct path in profiles.yml, or build what creates the file first");
        }
        boolean writable = need.writes() || (targets.contains(path) && Files.isWritable(path));
        String catalog =
                isFree(file.catalog()) ? file.catalog() : Naming.RESERVED_PREFIX + Naming.hash(path.toString());
        try (DuckSession session = duck.session(new Step())) {
            if (!exists) {
                create(file, path, session);
            }
            session.execute("open " + path, attachSql(path, catalog, writable ? "READ_WRITE" : "READ_ONLY"));
        }
        Attached attached = new Attached(path, catalog, writable);
        attachedFiles.put(path, attached);
        return attached;
    }

    /** Made aside and moved into place, since DuckDB cannot open a file whose creation was cut short. */
    private static void create(DatabaseFile file, Path path, DuckSession session) {
        try (Scratch scratch = Scratch.create(requireNonNull(path.getParent()))) {
            Path empty = scratch.file("empty");
            String catalog = Naming.RESERVED_PREFIX + "new";
            session.execute(
                    "create " + path,
                    attachSql(empty, catalog, "STORAGE_VERSION " + Duck.literal(file.storageVersion())) + "; DETACH "
                            + catalog);
            placeIfAbsent(empty, path);
        } catch (FileAlreadyExistsException createdMeanwhile) {
            LOG.debug("Another process has created {}", path);
        } catch (IOException failure) {
            throw DvtException.storage("create", path, failure);
        }
    }

    /** A link never replaces a file, while a move first looks and then replaces. Not every disk has links. */
    private static void placeIfAbsent(Path file, Path path) throws IOException {
        try {
            Files.createLink(path, file);
        } catch (IOException | UnsupportedOperationException noLink) {
            Files.move(file, path);
        }
    }

    private static String attachSql(Path path, String catalog, String option) {
        return "ATTACH " + Duck.literal(path.toString()) + " AS " + Naming.DUCKDB.quote(catalog) + " (TYPE duckdb, "
                + option + ")";
    }

    private synchronized void release(Lease lease) {
        Attached attached = lease.attached;
        if (!attached.leases.remove(lease) || !attached.leases.isEmpty()) {
            return;
        }
        attachedFiles.remove(attached.path);
        try (DuckSession session = lease.duck.session(new Step())) {
            session.execute(
                    "close " + attached.path, "DETACH DATABASE IF EXISTS " + Naming.DUCKDB.quote(attached.catalog));
        } catch (DvtException failure) {
            LOG.warn(failure.getMessage());
        }
    }
}
