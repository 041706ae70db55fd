package dev.dvt.connectors.mysql;

import dev.dvt.federation.connector.Delta;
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
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Puts staged rows in a table's place, under its lock. One RENAME swaps the tables, and views and grants, which go by
 * name, follow. What cannot move to another table, such as a trigger, is kept by refilling the old one instead.
 */
record Publisher(Session session, Load load, TableName staging, TableName target, List<TableName> projectViews) {
    private static final Logger LOG = LoggerFactory.getLogger(Publisher.class);

    /** The errors of an index or check that does not suit its column's new type. */
    private static final Set<Integer> NO_LONGER_APPLIES =
            Set.of(1054, 1071, 1089, 1170, 1252, 1283, 1391, 1687, 3152, 3757);

    void publish(Publication publication) throws SQLException {
        Optional<Catalog.Entry> entry = Catalog.entry(session, target);
        if (load.delta() != null) {
            applyDelta(load.delta(), entry.orElseThrow(load::basisChanged), publication);
        } else if (entry.isEmpty()) {
            alterStaging(List.of(commentClause("", publication)));
            session.execute("RENAME TABLE " + staging.sql() + " TO " + target.sql());
            recordSwap("", publication);
        } else if (entry.get().isView()) {
            swap(DependentViews.brokenBy(this), List.of(commentClause("", publication)), List.of());
            recordSwap("", publication);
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
        recordSwap(entry.comment(), publication);
    }

    /** The mark has published the rows. This only lets their record outlive the comment, so it may fail. */
    private void recordSwap(String oldComment, Publication publication) {
        try {
            Publications.unmark(new Session(session.connection(), new Step()), target, oldComment, publication);
        } catch (SQLException failure) {
            LOG.debug("Cannot copy a publication's record", failure);
        }
    }

    private void applyDelta(Delta delta, Catalog.Entry entry, Publication publication) throws SQLException {
        if (!"InnoDB".equals(entry.engine())) {
            throw new DvtException(
                    ErrorCode.NOT_SUPPORTED,
                    "Cannot apply new rows to " + load.address() + ", its storage engine has no transactions: "
                            + entry.engine(),
                    "alter the table to ENGINE = InnoDB");
        }
        List<Catalog.Field> fields = Catalog.fields(session, target).stream()
                .filter(field -> load.landings().stream()
                        .anyMatch(landing -> landing.name().equals(field.name())))
                .toList();
        for (Catalog.Field field : fields) {
            if (field.type().rounds()) {
                throw Errors.unlandable(
                        field.name(), "the table declares it a float with a number of digits, and would round it");
            }
        }
        requireValues(fields.stream().filter(field -> !field.nullable()).toList());
        // A DELETE resolves its alias in the current schema.
        session.execute("USE " + TableName.quote(target.schema()));
        if (session.dialect().isMariaDb()) {
            // The cache would give one answer for all the keys that the column's collation finds equal.
            session.execute("SET optimizer_switch = 'subquery_cache=off'");
        }
        List<ForeignKey> foreignKeys =
                delta.strategy() == Delta.Strategy.DELETE_INSERT ? ForeignKey.touching(session, target) : List.of();
        changeInPlace(new TableDelta(this, fields).allStatements(), entry, foreignKeys, publication);
    }

    private boolean isKept(Catalog.Field field) {
        return !field.generated()
                && !field.type().rounds()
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
        if (Publications.comment(entry.comment(), publication).length() > Comments.MAX_ON_TABLE) {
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
        String columns = Loader.columnList(load);
        String insert =
                "INSERT INTO " + target.sql() + " (" + columns + ") SELECT " + columns + " FROM " + staging.sql();
        changeInPlace(List.of("DELETE FROM " + target.sql(), insert), entry, foreignKeys, publication);
    }

    /** @param foreignKeys those through which a DELETE must not cascade, and which are checked afterwards instead */
    private void changeInPlace(
            List<String> statements, Catalog.Entry entry, List<ForeignKey> foreignKeys, Publication publication)
            throws SQLException {
        Publications.prepare(session, target);
        session.execute("SET foreign_key_checks = " + (foreignKeys.isEmpty() ? 1 : 0));
        session.inTransaction(() -> {
            for (String sql : statements) {
                session.execute(sql);
            }
            for (ForeignKey key : foreignKeys) {
                if (key.isViolated(session)) {
                    throw rejected("the new rows violate " + key);
                }
            }
            Publications.record(session, target, entry.comment(), publication);
        });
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
        return "COMMENT = " + Comments.literal(Publications.comment(oldComment, publication));
    }

    private DvtException rejected(String reason) {
        return new DvtException(
                ErrorCode.ROWS_REJECTED,
                "Cannot publish " + load.address() + ", " + reason,
                Errors.hint(ErrorCode.ROWS_REJECTED));
    }
}
