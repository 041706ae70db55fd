package dev.dvt.connectors.postgres;

import java.sql.SQLException;
import java.util.List;

/** A foreign key that refers to a landed table, with the statements, each ending in a semicolon, to lift and restore it. */
record ForeignKey(String label, boolean own, boolean actsOnDelete, String drop, String add) {
    private static final String QUERY = """
            SELECT pg_describe_object(tableoid, oid, 0), conrelid = confrelid, confdeltype <> 'a',
                format('ALTER TABLE %s DROP CONSTRAINT %I;', conrelid::regclass, conname),
                format('ALTER TABLE %1$s ADD CONSTRAINT %2$I %3$s; COMMENT ON CONSTRAINT %2$I ON %1$s IS %4$L;',
                    conrelid::regclass, conname, pg_get_constraintdef(oid), obj_description(oid, 'pg_constraint'))
            FROM pg_constraint WHERE contype = 'f' AND conparentid = 0 AND confrelid =\s""";

    static List<ForeignKey> referringTo(Session session, Existing table) throws SQLException {
        return session.query(
                QUERY + table.oid(),
                row -> new ForeignKey(
                        row.getString(1), row.getBoolean(2), row.getBoolean(3), row.getString(4), row.getString(5)));
    }
}
