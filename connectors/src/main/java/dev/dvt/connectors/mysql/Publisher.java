package dev.dvt.connectors.mysql;

import dev.dvt.federation.connector.Landing;
import dev.dvt.federation.connector.Load;
import dev.dvt.federation.connector.Publication;
import dev.dvt.federation.connector.Step;
import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.error.ErrorCode;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Puts staged rows in a table's place, under its lock. One RENAME swaps the tables, and views and grants, which go by
 * name, follow. What cannot move to another table, such as a trigger, is kept by refilling the old one instead.
 */
record Publisher(Session session, Load load, TableName staging, TableName target, List<TableName> projectViews) {
    private static final int MAX_COMMENT = 2048;

    /** The errors of an index or check that does not suit its column's new type. */
    private static final Set<Integer> NO_LONGER_APPLIES =
            Set.of(1054, 1071, 1089, 1170, 1252, 1283, 1391, 1687, 3152, 3757);

    void publish(Publication publication) throws SQLException {
        Optional<Catalog.Entry> entry = Catalog.entry(session, target);
        if (entry.isEmpty()) {
            alterStaging(List.of(commentClause("", publication)));
            session.execute("RENAME TABLE " + staging.sql() + " TO " + target.sql());
        } else if (entry.get().isView()) {
            swap(DependentViews.brokenBy(this), List.of(commentClause("", publication)), List.of());
        } else {
            rebuild(entry.get(), publication);
        }
    }

    private void rebuild(Catalog.Entry entry, Publication publication) throws SQLException {
        List<Catalog.Field> fields = Catalog.fields(session, target);
        List<Catalog.Field> kept = fields.stream().filter(this::isKept).toList();
        List<String> names = load.landings().stream().map(Landing::name).toList();
        boolean sameColumns = fields.size() == kept.size()
                && names.equals(kept.stream().map(Catalog.Field::name).toList());
        Definition old = Definition.of(session, target);
        List<ForeignKey> foreignKeys = ForeignKey.touching(session, target);
        List<String> anchors = anchors(entry, foreignKeys, publication);
        requireValues(kept.stream().filter(field -> !field.nullable()).toList());

        boolean refillable = sameColumns && "InnoDB".equals(entry.engine());
        if (refillable && (!anchors.isEmpty() || old.hasChecks() || old.partitioned())) {
            refill(entry, foreignKeys, publication);
            return;
        }
        if (!anchors.isEmpty()) {
            throw new DvtException(
                    ErrorCode.DEPENDENT_OBJECT,
                    "Cannot " + (sameColumns ? "refill the non-transactional table " : "change the columns of ")
                            + load.address() + " and keep " + String.join(", ", anchors),
                    "remove that first, or alter the table to match the model");
        }
        if (old.partitioned()) {
            session.step().note("The new " + load.address() + " is not partitioned");
        }
        boolean losesColumns = !fields.stream().map(Catalog.Field::name).allMatch(names::contains);
        List<String> clauses = new ArrayList<>(old.columnClauses(kept, Definition.of(session, staging)));
        clauses.add(commentClause(entry.comment(), publication));
        swap(losesColumns ? DependentViews.brokenBy(this) : List.of(), clauses, old.indexClauses(names));
    }

    private boolean isKept(Catalog.Field field) {
        return !field.generated()
                && load.landings().stream()
                        .anyMatch(landing -> landing.name().equals(field.name())
                                && landing.declaration().equals(field.type().text()));
    }

    /** What a swap would destroy, or leave attached to the replaced table. */
    private List<String> anchors(Catalog.Entry entry, List<ForeignKey> foreignKeys, Publication publication)
            throws SQLException {
        List<String> anchors = new ArrayList<>(session.query(
                "SELECT TRIGGER_NAME FROM information_schema.TRIGGERS WHERE EVENT_OBJECT_SCHEMA = ? AND EVENT_OBJECT_TABLE = ?",
                row -> "trigger " + row.getString(1),
                target.schema(),
                target.name()));
        foreignKeys.forEach(key -> anchors.add(key.toString()));
        if (entry.type().equals("SYSTEM VERSIONED")) {
            anchors.add("its system versioning");
        }
        if (Publications.comment(entry.comment(), publication).length() > MAX_COMMENT) {
            anchors.add("its long comment");
        }
        return anchors;
    }

    /** The server would replace a NULL in an AUTO_INCREMENT or TIMESTAMP column instead of rejecting it. */
    private void requireValues(List<Catalog.Field> required) throws SQLException {
        if (required.isEmpty()) {
            return;
        }
        List<String> tests = required.stream()
                .map(field -> TableName.quote(field.name()) + " IS NULL")
                .toList();
        List<Integer> found = session.query(
                "SELECT FIELD(1, " + String.join(", ", tests) + ") FROM " + staging.sql() + " WHERE "
                        + String.join(" OR ", tests) + " LIMIT 1",
                row -> row.getInt(1));
        if (!found.isEmpty()) {
            throw rejected("a NOT NULL column would hold NULL: "
                    + required.get(found.getFirst() - 1).name());
        }
    }

    private void refill(Catalog.Entry entry, List<ForeignKey> foreignKeys, Publication publication)
            throws SQLException {
        Publications.prepareForRefill(session, target);
        String columns = Loader.columnList(load);
        // The DELETE must not cascade to other tables, so the keys are checked afterwards.
        session.execute("SET foreign_key_checks = " + (foreignKeys.isEmpty() ? 1 : 0));
        session.execute("START TRANSACTION");
        try {
            session.execute("DELETE FROM " + target.sql());
            session.execute(
                    "INSERT INTO " + target.sql() + " (" + columns + ") SELECT " + columns + " FROM " + staging.sql());
            for (ForeignKey key : foreignKeys) {
                if (key.isViolated(session)) {
                    throw rejected("the new rows violate " + key);
                }
            }
            Publications.recordRefill(session, target, entry, publication);
            session.execute("COMMIT");
        } catch (SQLException | RuntimeException failure) {
            rollBack(failure);
            throw failure;
        }
    }

    /** Any later DDL would commit an open transaction, so the connection is given up if it may still have one. */
    private void rollBack(Exception cause) throws SQLException {
        try {
            new Session(session.connection(), new Step()).execute("ROLLBACK");
        } catch (SQLException failure) {
            cause.addSuppressed(failure);
            session.connection().close();
        }
    }

    /** Indexes are built after the load, where it is quicker and a duplicate is an error, not a skipped row. */
    private void swap(List<TableName> brokenViews, List<String> clauses, List<String> indexes) throws SQLException {
        if (!alterIfItApplies(Stream.concat(clauses.stream(), indexes.stream()).toList())) {
            for (String index : indexes) {
                if (!alterIfItApplies(List.of(index))) {
                    session.step().note("The new columns of " + load.address() + " do not allow " + index);
                }
            }
            alterStaging(clauses);
        }
        TableName replaced = staging.sibling(staging.name() + StagedTable.REPLACED);
        session.execute("RENAME TABLE " + target.sql() + " TO " + replaced.sql() + ", " + staging.sql() + " TO "
                + target.sql());
        DependentViews.drop(session, brokenViews);
    }

    private boolean alterIfItApplies(List<String> clauses) throws SQLException {
        try {
            alterStaging(clauses);
            return true;
        } catch (SQLException failure) {
            if (NO_LONGER_APPLIES.contains(failure.getErrorCode())) {
                return false;
            }
            throw failure;
        }
    }

    private void alterStaging(List<String> clauses) throws SQLException {
        session.execute("ALTER TABLE " + staging.sql() + " " + String.join(", ", clauses));
    }

    private static String commentClause(String oldComment, Publication publication) {
        return "COMMENT = '"
                + Publications.comment(oldComment, publication)
                        .replace("\\", "\\\\")
                        .replace("'", "''") + "'";
    }

    private DvtException rejected(String reason) {
        return new DvtException(
                ErrorCode.ROWS_REJECTED,
                "Cannot publish " + load.address() + ", " + reason,
                Errors.hint(ErrorCode.ROWS_REJECTED));
    }
}
