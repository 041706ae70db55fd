package dev.dvt.connectors.sqlite;

import dev.dvt.connectors.sql.PublicationTable;
import dev.dvt.federation.connector.Landed;
import dev.dvt.federation.connector.Publication;
import dev.dvt.federation.connector.Standing;
import dev.dvt.federation.names.Naming;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;

/** What a file says of its tables. SQLite ignores the case of ASCII letters in names. */
record Catalog(Session session) {
    /** A table, view, index or trigger, with the statement that created it. */
    record Entry(String type, String name, String sql) {
        String quoted() {
            return "main." + Session.NAMING.quote(name);
        }
    }

    private static final PublicationTable PUBLICATIONS = new PublicationTable("main." + PublicationTable.NAME);

    /** The one spelling of all names that SQLite takes for the same. */
    static String fold(String name) {
        StringBuilder folded = new StringBuilder(name.length());
        name.chars()
                .forEach(
                        letter -> folded.append((char) (letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter)));
        return folded.toString();
    }

    Optional<Entry> relation(String name) throws SQLException {
        return entries("type IN ('table', 'view') AND name = ? COLLATE NOCASE", name).stream()
                .findFirst();
    }

    List<Entry> views() throws SQLException {
        return entries("type = 'view'");
    }

    /** The table's indexes or triggers, without the indexes that are part of its own definition. */
    List<Entry> attached(String type, String table) throws SQLException {
        return entries("type = ? AND tbl_name = ? COLLATE NOCASE AND sql IS NOT NULL", type, table);
    }

    private List<Entry> entries(String condition, Object... parameters) throws SQLException {
        return session.query(
                "SELECT type, name, sql FROM main.sqlite_schema WHERE " + condition,
                row -> new Entry(row.getString(1), row.getString(2), row.getString(3)),
                parameters);
    }

    /** The columns of {@code SELECT *}, which has generated columns but not a virtual table's hidden ones. */
    List<Landed.Declared> columns(String relation) throws SQLException {
        return session.query(
                "SELECT name, type FROM pragma_table_xinfo(?, 'main') WHERE hidden <> 1 ORDER BY cid",
                row -> new Landed.Declared(row.getString(1), row.getString(2)),
                relation);
    }

    Optional<Publication> publication(String table) throws SQLException {
        boolean stands =
                relation(table).filter(entry -> entry.type().equals("table")).isPresent();
        return stands && relation(PublicationTable.NAME).isPresent()
                ? PUBLICATIONS.find(session.connection(), session.step(), fold(table))
                : Optional.empty();
    }

    void record(String table, Publication publication) throws SQLException {
        session.execute(PUBLICATIONS.createSql());
        PUBLICATIONS.record(session.connection(), session.step(), fold(table), publication);
    }

    void forget(String table) throws SQLException {
        if (relation(PublicationTable.NAME).isPresent()) {
            PUBLICATIONS.forget(session.connection(), session.step(), fold(table));
        }
    }

    Optional<Standing> standing(String table) throws SQLException {
        return relation(table).filter(entry -> entry.type().equals("table")).isEmpty()
                ? Optional.empty()
                : Optional.of(new Standing(columns(table), publication(table).orElse(null)));
    }

    /** The tables and views that are neither SQLite's nor DVT's own, sorted. */
    List<String> names() throws SQLException {
        return entries("type IN ('table', 'view') ORDER BY name").stream()
                .map(Entry::name)
                .filter(name -> !name.startsWith("sqlite_") && !name.startsWith(Naming.RESERVED_PREFIX))
                .toList();
    }
}
