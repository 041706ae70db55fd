package dev.dvt.connectors.mysql;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.dvt.connectors.sql.PublicationTable;
import dev.dvt.federation.connector.Publication;
import dev.dvt.federation.duck.Jdbc;
import dev.dvt.federation.names.Naming;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Where a table's {@link Publication} is kept. DDL commits, so no row can change together with a RENAME: a swapped
 * table brings its record along, as a mark at the end of its comment. A table that changes in a transaction cannot
 * change its comment: its record is a row, keyed by the table's name and mark, that overrides the mark. A row under the
 * bare name serves once the comment has been replaced.
 */
final class Publications {
    private static final Pattern MARK =
            Pattern.compile(" ?\\[dvt run=(\\S*) extracted=(-?\\d{1,19}) rows=(\\d{1,18})]");

    private Publications() {}

    /** The user's own comment, followed by the record. */
    static String comment(String oldComment, Publication publication) {
        String own = MARK.matcher(oldComment).replaceAll("");
        return own + (own.isEmpty() ? "" : " ") + "[dvt run=" + URLEncoder.encode(publication.run(), UTF_8)
                + " extracted=" + publication.extractedAt() + " rows=" + publication.rows() + "]";
    }

    static Optional<Publication> find(Session session, TableName table) throws SQLException {
        Optional<Catalog.Entry> entry = Catalog.table(session, table);
        if (entry.isEmpty()) {
            return Optional.empty();
        }
        String comment = entry.get().comment();
        Optional<Publication> row = hasRows(session, table)
                ? rows(table).find(session.connection(), session.step(), key(table, comment))
                : Optional.empty();
        return row.or(() -> mark(comment)
                .map(mark -> new Publication(
                        URLDecoder.decode(mark.group(1), UTF_8),
                        Long.parseLong(mark.group(2)),
                        Long.parseLong(mark.group(3)))));
    }

    /** Call before the transaction that records. */
    static void prepare(Session session, TableName table) throws SQLException {
        if (!hasRows(session, table)) {
            session.execute(rows(table).createSql() + " ENGINE = InnoDB DEFAULT CHARSET = utf8mb4");
        }
    }

    /** Makes this the record of the table, both while it has the given comment and once that has lost its mark. */
    static void record(Session session, TableName table, String comment, Publication publication) throws SQLException {
        for (String key : keys(table, comment)) {
            // An UPDATE that finds no row would lock a gap, and deadlock with another table's first record.
            Jdbc.update(
                    session.connection(),
                    session.step(),
                    "REPLACE INTO " + rows(table).qualifiedName()
                            + " (relation_key, run_id, extracted_at, row_count) VALUES (?, ?, ?, ?)",
                    Naming.hash(key),
                    publication.run(),
                    publication.extractedAt(),
                    publication.rows());
        }
    }

    /** Replaces the rows of a table that had the given comment with one under its bare name. */
    static void unmark(Session session, TableName table, String oldComment, Publication publication)
            throws SQLException {
        prepare(session, table);
        session.inTransaction(() -> {
            record(session, table, "", publication);
            if (mark(oldComment).isPresent()) {
                rows(table).forget(session.connection(), session.step(), key(table, oldComment));
            }
        });
    }

    static void forget(Session session, TableName table, String comment) throws SQLException {
        if (hasRows(session, table)) {
            for (String key : keys(table, comment)) {
                rows(table).forget(session.connection(), session.step(), key);
            }
        }
    }

    private static boolean hasRows(Session session, TableName table) throws SQLException {
        return Catalog.entry(session, table.sibling(PublicationTable.NAME)).isPresent();
    }

    private static PublicationTable rows(TableName table) {
        return new PublicationTable(table.sibling(PublicationTable.NAME).sql());
    }

    private static List<String> keys(TableName table, String comment) {
        return Stream.of(table.name(), key(table, comment)).distinct().toList();
    }

    private static String key(TableName table, String comment) {
        return table.name() + mark(comment).map(mark -> mark.group().strip()).orElse("");
    }

    private static Optional<MatchResult> mark(String comment) {
        return MARK.matcher(comment).results().findFirst();
    }
}
