package dev.dvt.connectors.postgres;

import static java.util.stream.Collectors.joining;

import dev.dvt.federation.connector.Landed;
import dev.dvt.federation.connector.Landing;
import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.error.ErrorCode;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.Stream;

/**
 * Replaces the rows of a standing table, which so keeps all that hangs on it. It deletes where TRUNCATE would be
 * quicker, because that blocks readers until the commit and shows an empty table to older snapshots.
 */
record TableRefill(Session session, Place place, Existing table, List<Landing> landings, StagingTable staging) {
    /** Whether dropping columns and adding others at the end gives the model's columns. */
    boolean canReshape() {
        List<Landed.Declared> wanted = Existing.declared(landings);
        List<String> names = landings.stream().map(Landing::name).toList();
        List<Landed.Declared> kept = table.columns().stream()
                .filter(column -> names.contains(column.name()))
                .toList();
        return table.isTable() && wanted.subList(0, kept.size()).equals(kept);
    }

    void run() throws SQLException {
        // Their ON DELETE actions would change or refuse rows of other tables that are about to be valid again.
        List<ForeignKey> acting = ForeignKey.referringTo(session, table).stream()
                .filter(ForeignKey::actsOnDelete)
                .toList();
        String changes = acting.stream().map(ForeignKey::drop).collect(joining()) + reshaping();
        if (!changes.isEmpty()) {
            BriefLock.run(session, BriefLock.TRIES, () -> session.execute(changes));
        }
        // In one statement, so that other foreign keys are checked against the new rows. The count makes DELETE go
        // first.
        session.execute("WITH gone AS (DELETE FROM " + (table.kind().equals("p") ? "" : "ONLY ") + place.qualified()
                + " RETURNING 1) INSERT INTO " + place.qualified() + " OVERRIDING SYSTEM VALUE SELECT * FROM "
                + staging.name() + " WHERE (SELECT count(*) FROM gone) >= 0; SET CONSTRAINTS ALL IMMEDIATE;"
                + acting.stream().map(ForeignKey::add).collect(joining()));
        requireOnlyNewRows();
    }

    private String reshaping() {
        List<Landed.Declared> wanted = Existing.declared(landings);
        String alter = "ALTER TABLE " + place.qualified();
        return Stream.concat(
                        table.columns().stream()
                                .filter(column -> !wanted.contains(column))
                                .map(column -> alter + " DROP COLUMN " + Sql.NAMING.quote(column.name()) + ";"),
                        wanted.stream()
                                .filter(column -> !table.columns().contains(column))
                                .map(column -> alter + " ADD COLUMN " + Sql.NAMING.quote(column.name()) + " "
                                        + column.declaration() + ";"))
                .collect(joining());
    }

    /** Turning row security off makes a policy that would hide rows an error. */
    private void requireOnlyNewRows() throws SQLException {
        long rows = Long.parseLong(session.value("SET LOCAL row_security = off; SELECT count(*) FROM "
                + place.qualified() + "; SET LOCAL row_security = DEFAULT"));
        if (rows != staging.rows()) {
            throw new DvtException(
                    ErrorCode.ROWS_REJECTED,
                    "Cannot publish " + place.address() + ", a trigger or child table leaves it with other than the "
                            + staging.rows() + " rows loaded: " + rows,
                    "drop the trigger, or detach the child table");
        }
    }
}
