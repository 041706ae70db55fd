package dev.dvt.connectors.mysql;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.dvt.connectors.sql.PublicationTable;
import dev.dvt.federation.connector.Publication;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.sql.SQLException;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/**
 * Where a table's {@link Publication} is kept. DDL commits, so no row can change together with a RENAME: a swapped
 * table brings its record along, as a mark at the end of its comment. A table that is refilled in a transaction cannot
 * change its comment: its record is a row, keyed by the table's name and mark, that overrides the mark.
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
        Optional<Catalog.Entry> entry = Catalog.entry(session, table).filter(found -> !found.isView());
        if (entry.isEmpty()) {
            return Optional.empty();
        }
        Optional<Publication> refilled =
                Catalog.entry(session, table.sibling(PublicationTable.NAME)).isPresent()
                        ? rows(table).find(session.connection(), session.step(), key(table, entry.get()))
                        : Optional.empty();
        return refilled.or(() -> mark(entry.get())
                .map(mark -> new Publication(
                        URLDecoder.decode(mark.group(1), UTF_8),
                        Long.parseLong(mark.group(2)),
                        Long.parseLong(mark.group(3)))));
    }

    /** Call before the transaction that records a refill. */
    static void prepareForRefill(Session session, TableName table) throws SQLException {
        session.execute(rows(table).createSql() + " ENGINE = InnoDB DEFAULT CHARSET = utf8mb4");
    }

    static void recordRefill(Session session, TableName table, Catalog.Entry entry, Publication publication)
            throws SQLException {
        rows(table).record(session.connection(), session.step(), key(table, entry), publication);
    }

    private static PublicationTable rows(TableName table) {
        return new PublicationTable(table.sibling(PublicationTable.NAME).sql());
    }

    private static String key(TableName table, Catalog.Entry entry) {
        return table.name() + mark(entry).map(mark -> mark.group().strip()).orElse("");
    }

    private static Optional<MatchResult> mark(Catalog.Entry entry) {
        return MARK.matcher(entry.comment()).results().findFirst();
    }
}
