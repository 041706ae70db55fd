package dev.dvt.connectors.postgres;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.error.ErrorCode;
import dev.dvt.federation.names.Naming;
import dev.dvt.federation.names.Relation;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Puts the staging table in the place of the standing relation, with whatever of that still applies. */
record TableSwap(Session session, Place place, Existing old, StagingTable staging, List<Relation> projectViews) {
    /** A view follows a table through a rename, so its definition is run again to bind it to the successor. */
    private record View(long oid, Relation relation, String kind, String redefinition) {}

    private static final String VIEWS = """
            SELECT DISTINCT v.oid, nspname, relname, relkind, format('CREATE OR REPLACE VIEW %I.%I %s AS %s', nspname,
                relname, 'WITH (' || array_to_string(reloptions, ',') || ')', rtrim(pg_get_viewdef(v.oid), ';'))
            FROM pg_depend d JOIN pg_rewrite r ON r.oid = d.objid JOIN pg_class v ON v.oid = r.ev_class
                JOIN pg_namespace n ON n.oid = v.relnamespace
            WHERE d.classid = 'pg_rewrite'::regclass AND d.refclassid = 'pg_class'::regclass AND r.ev_type = '1'
                AND v.oid <> d.refobjid AND d.refobjid =\s""";

    static String logging(StagingTable staging) {
        return staging.logged() ? "" : "ALTER TABLE " + staging.name() + " SET LOGGED;";
    }

    static String renaming(StagingTable staging, Place place) {
        return "ALTER TABLE " + staging.name() + " RENAME TO " + Sql.NAMING.quote(place.name()) + ";";
    }

    void run(int lockTries) throws SQLException {
        if (old.anchored()) {
            throw inTheWay("its partitions, inheritance, rules or publication");
        }
        if (!staging.logged()) {
            session.execute(logging(staging));
        }
        List<String> notes = new ArrayList<>();
        List<Attachment> built = new ArrayList<>();
        for (Attachment attachment : Attachment.of(session, old, staging)) {
            if (apply(attachment, attachment.early(), notes)) {
                built.add(attachment);
            }
        }
        int settled = notes.size();
        BriefLock.run(session, lockTries, () -> {
            notes.subList(settled, notes.size()).clear();
            exchange(built, notes);
        });
        notes.forEach(session.step()::note);
    }

    private void exchange(List<Attachment> attachments, List<String> notes) throws SQLException {
        List<View> views = old.adorned() ? viewsOn(old.oid()) : List.of();
        List<ForeignKey> keys = old.adorned() ? ForeignKey.referringTo(session, old) : List.of();
        String retired = Naming.newStagingName(place.address().relation());
        session.execute(keys.stream().map(ForeignKey::drop).collect(joining()) + "ALTER TABLE " + place.qualified()
                + " RENAME TO " + Sql.NAMING.quote(retired) + ";" + renaming(staging, place));
        Set<Long> dropped = new HashSet<>();
        for (View view : views) {
            if (!dropped.contains(view.oid()) && !rebind(view)) {
                drop(view, dropped, notes);
            }
        }
        session.execute("DROP " + Existing.noun(old.kind()) + " " + place.sibling(retired));
        for (Attachment attachment : attachments) {
            apply(attachment, attachment.late(), notes);
        }
        for (ForeignKey key : keys) {
            apply(new Attachment(key.label(), "", key.add(), !key.own()), key.add(), notes);
        }
    }

    private List<View> viewsOn(long oid) throws SQLException {
        return session.query(
                VIEWS + oid,
                row -> new View(
                        row.getLong(1),
                        new Relation(place.database(), row.getString(2), row.getString(3)),
                        row.getString(4),
                        row.getString(5)));
    }

    /** Only a plain view can be redefined, and only by its owner. */
    private boolean rebind(View view) throws SQLException {
        try {
            return view.kind().equals("v") && attempt(view.redefinition());
        } catch (SQLException failure) {
            if (!PostgresErrors.isDenied(failure)) {
                throw failure;
            }
            throw inTheWay("view " + view.relation() + ", which another role owns");
        }
    }

    /** Without CASCADE, so that nothing goes that has not been judged. */
    private void drop(View view, Set<Long> dropped, List<String> notes) throws SQLException {
        if (!dropped.add(view.oid())) {
            return;
        }
        if (!projectViews.contains(view.relation())) {
            throw inTheWay("view " + view.relation());
        }
        for (View dependent : viewsOn(view.oid())) {
            drop(dependent, dropped, notes);
        }
        session.execute("DROP " + Existing.noun(view.kind()) + " "
                + Sql.NAMING.qualify(
                        requireNonNull(view.relation().schema()),
                        view.relation().name()));
        notes.add("Dropped view " + view.relation() + ", which the new columns of " + place.address() + " break");
    }

    private boolean apply(Attachment attachment, String sql, List<String> notes) throws SQLException {
        try {
            if (sql.isEmpty() || attempt(sql)) {
                return true;
            }
        } catch (SQLException failure) {
            if (!PostgresErrors.state(failure).startsWith("23")) {
                throw failure;
            }
            throw PostgresErrors.classify(
                    "keep " + attachment.label() + " of " + place.address(), failure, session.step());
        }
        if (attachment.required()) {
            throw inTheWay(attachment.label());
        }
        notes.add("Dropped " + attachment.label() + ", which does not fit the new columns of " + place.address());
        return false;
    }

    /** Returns false, with nothing changed, if the statements do not fit the new columns. */
    private boolean attempt(String sql) throws SQLException {
        try {
            session.execute("SAVEPOINT attempt;" + sql + "; RELEASE attempt");
            return true;
        } catch (SQLException failure) {
            if (!PostgresErrors.isMisfit(failure)) {
                throw failure;
            }
            session.execute("ROLLBACK TO attempt; RELEASE attempt");
            return false;
        }
    }

    private DvtException inTheWay(String what) {
        return new DvtException(
                ErrorCode.DEPENDENT_OBJECT,
                "Cannot give " + place.address() + " the model's columns, that would break: " + what,
                "drop it and run again, or keep the columns that it uses");
    }
}
