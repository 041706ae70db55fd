package dev.dvt.connectors.mysql;

import dev.dvt.federation.connector.Annotations;
import dev.dvt.federation.connector.Publication;
import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.error.ErrorCode;
import dev.dvt.federation.names.Address;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Sets the comments of a table and its columns, under its lock. */
record Comments(Session session, Address address, TableName table) {
    static final int MAX_ON_TABLE = 2048;
    private static final int MAX_ON_COLUMN = 1024;

    static String literal(String text) {
        return "'" + text.replace("\\", "\\\\").replace("'", "''") + "'";
    }

    void apply(Annotations annotations, Catalog.Entry entry) throws SQLException {
        List<String> clauses = new ArrayList<>();
        if (!annotations.columnComments().isEmpty()) {
            Definition definition = Definition.of(session, table);
            annotations
                    .columnComments()
                    .forEach((column, text) -> definition
                            .commentClause(column, storable("column " + column, text, MAX_ON_COLUMN))
                            .ifPresent(clauses::add));
        }
        String comment = annotations.comment();
        Optional<Publication> displaced = Optional.empty();
        if (comment != null && !comment.equals(entry.comment())) {
            clauses.add("COMMENT = " + storable("the table", comment, MAX_ON_TABLE));
            displaced = Publications.find(session, table);
        }
        if (displaced.isPresent()) {
            // The new comment has no mark, so the record must first stand without one.
            Publications.prepare(session, table);
            Publication publication = displaced.get();
            session.inTransaction(() -> Publications.record(session, table, "", publication));
        }
        if (!clauses.isEmpty()) {
            session.execute("ALTER TABLE " + table.sql() + " " + String.join(", ", clauses));
        }
        if (displaced.isPresent()) {
            Publications.unmark(session, table, entry.comment(), displaced.get());
        }
    }

    /** The catalog holds three bytes for a character. */
    private String storable(String owner, String text, int limit) {
        if (text.length() > limit || !text.codePoints().allMatch(Character::isBmpCodePoint)) {
            throw new DvtException(
                    ErrorCode.INVALID_MODEL_SETTING,
                    "Cannot set the comments of " + address + ", the server holds at most " + limit
                            + " characters, and no emoji or other beyond U+FFFF: the description of " + owner,
                    "edit the description, or turn persist_docs off");
        }
        return literal(text);
    }
}
