package dev.dvt.connectors.postgres;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.dvt.federation.connector.Landing;
import dev.dvt.federation.connector.Load;
import dev.dvt.federation.connector.Publication;
import dev.dvt.federation.connector.Rows;
import dev.dvt.federation.connector.Step;
import dev.dvt.federation.connector.Target;
import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.names.Address;
import dev.dvt.federation.names.Relation;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One load, from its first row until it is published or dropped. It keeps one session throughout. */
final class StagedLoad implements Target.Staged {
    private static final Logger LOG = LoggerFactory.getLogger(StagedLoad.class);

    /** Publishing waits for the disk, and so for all that was written before it. */
    private static final String BEGIN = "BEGIN; SET LOCAL synchronous_commit = off;";

    private final Place place;
    private final Load load;
    private final List<Relation> projectViews;
    private final Session session;
    private final List<String> unpublished = new ArrayList<>();

    private @Nullable StagingTable staging;

    StagedLoad(Place place, Load load, List<Relation> projectViews, Step step) throws SQLException {
        this.place = place;
        this.load = load;
        this.projectViews = projectViews;
        session = place.session(step);
    }

    void fill(Rows rows, Tuning tuning) throws SQLException {
        new StagingArea(session, place).prepare();
        Optional<Existing> existing = Existing.find(session, place, "");
        List<Landing> landings = load.landings();
        // Rows that will be copied on into the standing table need no log of their own.
        boolean logged = load.delta() == null
                && existing.filter(table -> table.staysFor(landings)).isEmpty();
        if (rows instanceof QueryRows own && own.liesIn(place)) {
            staging = insert(own, logged, existing.filter(Existing::isTable));
            return;
        }
        Optional<List<CopyFeed>> pipe =
                tuning.pipe() && rows instanceof PostgresRows own ? own.pipe(landings) : Optional.empty();
        List<Landing> encodable = landings.stream().map(Landings::encodable).toList();
        if (pipe.isEmpty() && !encodable.equals(landings)) {
            StagingTable uncast = copyFrozen(encodable, false, List.of(new EncodingFeed(load, rows)));
            staging = copyFrozen(landings, logged, List.of(writer -> castFrom(uncast, writer)));
        } else {
            staging = copyFrozen(landings, logged, pipe.orElseGet(() -> List.of(new EncodingFeed(load, rows))));
        }
    }

    /**
     * Has the server run the query. Its rows are not frozen, so after a swap a snapshot from before them would see an empty
     * table. While such a snapshot exists they refill the standing table or, if that has other columns, are frozen.
     */
    private StagingTable insert(QueryRows query, boolean logged, Optional<Existing> standing) throws SQLException {
        String table = create(load.landings(), logged);
        long rows = query.insertInto(session, table, load.landings());
        String transaction = session.value("SELECT txid_current() % 4294967296");
        keep(table);
        StagingTable filled = new StagingTable(table, rows, logged);
        if (!logged || standing.isEmpty() || isSeenByAll(transaction)) {
            return filled;
        }
        return standing.get().fits(load.landings())
                ? new StagingTable(table, rows, false)
                : copyFrozen(load.landings(), true, List.of(writer -> castFrom(filled, writer)));
    }

    private boolean isSeenByAll(String transaction) throws SQLException {
        return session.value("SELECT count(*) FROM pg_stat_activity WHERE datname = current_database()"
                        + " AND pid <> pg_backend_pid() AND age(backend_xmin) >= age('" + transaction + "'::xid)")
                .equals("0");
    }

    /** Frozen rows are visible to every snapshot, so a reader whose snapshot predates a swap sees them all. */
    private StagingTable copyFrozen(List<Landing> columns, boolean logged, List<CopyFeed> feeds) throws SQLException {
        String table = create(columns, logged);
        CopyWriter writer = new CopyWriter(session, table);
        run(feeds, writer);
        long rows = writer.finish();
        keep(table);
        return new StagingTable(table, rows, logged);
    }

    /** Has the server cast the columns. Doing so within the table would thaw its rows, so they go round once more. */
    private void castFrom(StagingTable uncast, CopyWriter writer) throws SQLException {
        String casts = load.landings().stream()
                .map(landing -> Sql.NAMING.quote(landing.name()) + "::" + castType(landing))
                .collect(joining(", "));
        try (Session reader = place.session(session.step())) {
            CopyReader copy = new CopyReader(reader, "SELECT " + casts + " FROM " + uncast.name());
            for (Bytes chunk = new Bytes();
                    copy.read(chunk, Integer.MAX_VALUE, Tuning.CHUNK_BYTES) > 0;
                    chunk.truncate(0)) {
                writer.write(chunk);
            }
        }
    }

    /** A cast to a sized bit string would pad or cut a value, where COPY refuses it. */
    private static String castType(Landing landing) {
        return landing.declaration().matches("bit( varying)?\\(\\d+\\)") ? "varbit" : landing.declaration();
    }

    private String create(List<Landing> columns, boolean logged) throws SQLException {
        String table = new StagingArea(session, place).claim();
        session.execute(BEGIN
                + (logged ? "CREATE TABLE " : "CREATE UNLOGGED TABLE ")
                + table
                + columns.stream()
                        .map(column -> Sql.NAMING.quote(column.name()) + " " + column.declaration())
                        .collect(joining(", ", " (", ")")));
        return table;
    }

    private void keep(String table) throws SQLException {
        unpublished.add(table);
        session.commit();
    }

    /** Returns when all feeds have ended, or one has failed. The others then fail on their closed sessions. */
    private void run(List<CopyFeed> feeds, CopyWriter writer) throws SQLException {
        CompletableFuture<Void> outcome = new CompletableFuture<>();
        AtomicInteger unfinished = new AtomicInteger(feeds.size());
        for (CopyFeed feed : feeds) {
            Thread.ofPlatform().daemon().name("copy").start(() -> {
                try {
                    feed.into(writer);
                    if (unfinished.decrementAndGet() == 0) {
                        outcome.complete(null);
                    }
                } catch (Throwable failure) {
                    outcome.completeExceptionally(failure);
                }
            });
        }
        try (Step.Subscription _ =
                session.step().onCancel(() -> outcome.completeExceptionally(DvtException.cancelled()))) {
            outcome.get();
        } catch (ExecutionException failure) {
            if (failure.getCause() instanceof SQLException refusal) {
                throw refusal;
            }
            throw DvtException.from(requireNonNullElse(failure.getCause(), failure));
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
            throw DvtException.cancelled();
        }
    }

    @Override
    public Address address() {
        String qualified = requireNonNull(staging).name();
        String name = qualified.substring(place.sibling("").length() - 1, qualified.length() - 1);
        return new Address(load.address().connection(), new Relation(place.database(), place.schema(), name));
    }

    @Override
    public Publication publish() {
        try {
            Publisher publisher = new Publisher(session, place, load, requireNonNull(staging), projectViews);
            Publication publication = publisher.publish();
            if (publisher.consumedStaging()) {
                unpublished.remove(staging.name());
            }
            return publication;
        } catch (SQLException | RuntimeException failure) {
            // Lets go of the relation's locks at once.
            close();
            throw failure instanceof SQLException refusal
                    ? PostgresErrors.classify("publish " + load.address(), refusal, session.step())
                    : DvtException.from(failure);
        }
    }

    @Override
    public void close() {

        session.release("SELECT pg_advisory_unlock_all()");
        if (unpublished.isEmpty()) {
            return;
        }
        try (Session cleaner = place.session(new Step())) {
            cleaner.execute(BEGIN + "SET LOCAL lock_timeout = '5s'; DROP TABLE IF EXISTS "
                    + String.join(", ", unpublished) + "; COMMIT");
        } catch (SQLException failure) {
            LOG.debug("Leaving {} for the next load", unpublished, failure);
        }
        unpublished.clear();
    }
}
