package dev.dvt.connectors.postgres;

import dev.dvt.connectors.sql.PublicationTable;
import dev.dvt.federation.names.Naming;
import java.sql.SQLException;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The schema in which a load stages. A staging table is alive while the session that made it holds the advisory lock of
 * its name, which the server frees however that session ends.
 */
record StagingArea(Session session, Place place) {
    private static final Logger LOG = LoggerFactory.getLogger(StagingArea.class);

    private record Survey(boolean ready, List<String> leftovers) {}

    /** Creates the schema and its bookkeeping table if need be, and drops what dead loads of the relation left. */
    void prepare() throws SQLException {
        if (!sweep()) {
            createSchema();
        }
    }

    /** Drops what dead loads of the relation left, and returns whether the schema has its bookkeeping table. */
    boolean sweep() throws SQLException {
        String prefix = Naming.stagingPrefix(place.address().relation());
        Survey survey = session.query(
                        "SELECT " + Sql.oidOf(place.schema(), PublicationTable.NAME) + " IS NOT NULL, ARRAY("
                                + "SELECT relname::text FROM pg_class WHERE relkind = 'r' AND relnamespace = "
                                + schemaOid()
                                + " AND relname > '" + prefix + "' AND relname < '" + prefix + "g')",
                        row -> new Survey(row.getBoolean(1), List.of((String[])
                                row.getArray(2).getArray())))
                .getFirst();

        for (String leftover : survey.leftovers()) {
            dropIfDead(place.sibling(leftover));
        }
        return survey.ready();
    }

    /** A new qualified name for a staging table, alive until the session lets go of its advisory locks. */
    String claim() throws SQLException {
        String table = place.sibling(Naming.newStagingName(place.address().relation()));
        session.execute("SELECT pg_advisory_lock(" + Sql.lockKey(table) + ")");
        return table;
    }

    private String schemaOid() {
        return "(SELECT oid FROM pg_namespace WHERE nspname = " + Sql.literal(place.schema()) + ")";
    }

    /** IF NOT EXISTS fails when two race, and a rival such as dbt takes no lock of ours, so the loser tries again. */
    private void createSchema() throws SQLException {
        for (int attempt = 1; ; attempt++) {
            try {
                // CREATE SCHEMA needs a privilege on the database even where the schema exists.
                boolean exists =
                        session.value("SELECT " + schemaOid() + " IS NOT NULL").equals("t");
                if (!exists) {
                    session.execute("CREATE SCHEMA IF NOT EXISTS " + Sql.NAMING.quote(place.schema()));
                }
                session.execute(place.publications().createSql());
                return;
            } catch (SQLException failure) {
                if (attempt == 3 || !PostgresErrors.state(failure).matches("23505|42P06|42P07|42710")) {
                    throw failure;
                }
            }
        }
    }

    private void dropIfDead(String table) throws SQLException {
        try {
            if (session.value("BEGIN; SELECT pg_try_advisory_xact_lock(" + Sql.lockKey(table) + ")")
                    .equals("t")) {
                session.execute("SET LOCAL lock_timeout = '1s'; DROP TABLE IF EXISTS " + table);
            }
        } catch (SQLException failure) {
            LOG.debug("Leaving {} for a later load", table, failure);
        }
        session.execute("COMMIT");
    }
}
