package dev.dvt.connectors.trino;

import static java.util.stream.Collectors.joining;

import dev.dvt.federation.connector.Landed;
import dev.dvt.federation.connector.Publication;
import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.error.ErrorCode;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One CREATE OR REPLACE TABLE, which commits rows and record together.
 *
 * <p>Trino has no locks, so the statement guards itself. It fails if the record is not the one that its author saw, or
 * if the coordinator lists another such statement for the table that has run at any time since it began. Of two that
 * overlap, at least one sees the other, and a client that freezes or dies holds nothing.
 *
 * @param seen the table that stood when its author last looked
 */
record Replacement(TableName table, Optional<Definition> seen, List<Landed.Declared> columns) {
    private static final String CONTENDED = "DVT found another publish of the table";

    /** Longer than Trino waits for a dead client. */
    private static final Duration PATIENCE = Duration.ofMinutes(6);

    private static final long LONGEST_PAUSE_MILLIS = 5_000;

    /** Repeats an attempt, which must look at the table afresh, until no other publish is in its way. */
    static <T> T inTurn(Session session, Supplier<T> attempt) {
        Instant deadline = Instant.now().plus(PATIENCE);
        for (long pause = 500; ; pause = Math.min(2 * pause, LONGEST_PAUSE_MILLIS)) {
            try {
                return attempt.get();
            } catch (DvtException failure) {
                if (!failure.getMessage().contains(CONTENDED)) {
                    throw failure;
                }
                if (Instant.now().isAfter(deadline)) {
                    throw new DvtException(
                            ErrorCode.BUSY,
                            failure.getMessage(),
                            "wait for the other run, or end its query in Trino's web UI",
                            failure);
                }
            }
            session.step().pause(Duration.ofMillis(ThreadLocalRandom.current().nextLong(pause)));
        }
    }

    /** @param query gives the columns by position, each of its declared type */
    void run(Session session, String query, String comment, @Nullable Publication publication) {
        String mark = "/* dvt publishes " + table.hash() + " ";
        String own = mark + UUID.randomUUID() + " */";
        String names =
                columns.stream().map(column -> TableName.quote(column.name())).collect(joining(", "));
        String text = Stream.of(comment, Definition.record(publication))
                .filter(part -> !part.isEmpty())
                .collect(joining("\n"));
        session.create(
                table,
                own + " CREATE OR REPLACE TABLE " + table.sql() + " (" + names + ") COMMENT " + Literals.text(text)
                        + " " + seen.map(Definition::properties).orElse("") + " AS SELECT * FROM (" + query
                        + ") UNION ALL " + guard(mark, own));
    }

    /** A query that gives no row, or fails. Those that failed by their own guard have written nothing. */
    private String guard(String mark, String own) {
        String rivals = "SELECT query_id AS cause FROM system.runtime.queries WHERE starts_with(query, "
                + Literals.text(mark) + ") AND NOT starts_with(query, " + Literals.text(own)
                + ") AND (\"end\" IS NULL OR \"end\" >= current_timestamp)"
                + " AND error_code IS DISTINCT FROM 'GENERIC_USER_ERROR'";
        String record = "coalesce(max(regexp_extract(comment, " + Literals.text(Definition.RECORD) + ")), '')";
        String changed = "SELECT " + record + " FROM system.metadata.table_comments WHERE catalog_name = "
                + Literals.text(table.catalog()) + " AND schema_name = " + Literals.text(table.schema())
                + " AND table_name = " + Literals.text(table.table()) + " HAVING " + record + " <> "
                + Literals.text(
                        Definition.record(seen.map(Definition::publication).orElse(null)));
        return "SELECT CAST(fail(" + Literals.text(CONTENDED + ": ") + " || cause) AS "
                + columns.getFirst().declaration() + ")" + ", NULL".repeat(columns.size() - 1) + " FROM (" + rivals
                + " UNION ALL " + changed + ")";
    }
}
