package dev.dvt.connectors.mysql;

import dev.dvt.connectors.sql.Refusals;
import dev.dvt.federation.names.Address;
import dev.dvt.federation.names.Naming;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Drops tables, and what loads leave beside them. */
record Removal(Session session, Address address, TableName table) {
    private static final Logger LOG = LoggerFactory.getLogger(Removal.class);

    /** Call under the table's lock. Says whether anything stood there. */
    boolean drop() throws SQLException {
        Optional<Catalog.Entry> entry = Catalog.entry(session, table);
        if (entry.isPresent()) {
            requireUnneeded();
            session.execute(dropSql(entry.get().isView(), table));
        }
        Publications.forget(session, table, entry.map(Catalog.Entry::comment).orElse(""));
        sweep("");
        return entry.isPresent();
    }

    /** The server itself would leave a view broken. */
    private void requireUnneeded() throws SQLException {
        List<String> dependents = new ArrayList<>();
        DependentViews.on(session, table).forEach(view -> dependents.add("view " + view));
        for (ForeignKey key : ForeignKey.touching(session, table)) {
            if (!Catalog.isTable(session, table).test(key.child())) {
                dependents.add(key.toString());
            }
        }
        if (!dependents.isEmpty()) {
            throw Refusals.stillNeeded(address, String.join(", ", dependents));
        }
    }

    /** Drops the named load's tables and those of dead loads. One that cannot be dropped now is left for the next load. */
    void sweep(String ownStaging) throws SQLException {
        List<String> drops = session.query(
                """
                SELECT TABLE_NAME, TABLE_TYPE FROM information_schema.TABLES
                WHERE TABLE_SCHEMA = ? AND TABLE_NAME LIKE ?
                  AND (REPLACE(TABLE_NAME, ?, '') = ? OR IS_FREE_LOCK(REPLACE(TABLE_NAME, ?, '')))""",
                row -> dropSql(row.getString(2).equals("VIEW"), table.sibling(row.getString(1))),
                table.schema(),
                Naming.stagingPrefix(address.relation()).replace("_", "\\_") + "%",
                StagedTable.REPLACED,
                ownStaging,
                StagedTable.REPLACED);
        for (String drop : drops) {
            try {
                session.execute(drop);
            } catch (SQLException failure) {
                LOG.debug("Cannot drop a staging table", failure);
            }
        }
    }

    private static String dropSql(boolean view, TableName name) {
        return (view ? "DROP VIEW" : "DROP TABLE") + " IF EXISTS " + name.sql();
    }
}
