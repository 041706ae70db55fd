package dev.dvt.connectors.sqlite;

import static java.util.stream.Collectors.joining;

import dev.dvt.federation.connector.Landed;
import dev.dvt.federation.connector.Load;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * Gives a table the staged rows, within the publishing transaction. Its triggers are set aside meanwhile, since they
 * could change or drop rows.
 */
final class Replacement {
    private static final Pattern CONSTRAINT =
            Pattern.compile("(?i)\\b(PRIMARY KEY|UNIQUE|NOT NULL|CHECK|REFERENCES)[\\s(,)]");

    private final Catalog catalog;
    private final Session session;
    private final Load load;
    private final String name;
    private final String table;

    Replacement(Catalog catalog, Load load) {
        this.catalog = catalog;
        this.load = load;
        session = catalog.session();
        name = load.address().relation().name();
        table = "main." + Session.NAMING.quote(name);
    }

    void run() throws SQLException {
        Optional<Catalog.Entry> old = catalog.relation(name);
        if (old.isEmpty()) {
            create();
        } else if (hasSameShape(old.get())) {
            refill();
        } else {
            rebuild(old.get());
        }
    }

    private boolean hasSameShape(Catalog.Entry old) throws SQLException {
        List<Landed.Declared> wanted = load.landings().stream()
                .map(landing -> new Landed.Declared(landing.name(), Catalog.fold(landing.declaration())))
                .toList();
        List<Landed.Declared> stored = session.query(
                "SELECT name, lower(type) FROM pragma_table_xinfo(?, 'main') ORDER BY cid",
                row -> new Landed.Declared(row.getString(1), row.getString(2)),
                name);
        return old.sql().startsWith("CREATE TABLE") && old.name().equals(name) && stored.equals(wanted);
    }

    private void create() throws SQLException {
        session.execute(Stage.createSql(table, load));
        copyRows();
    }

    /** OR ABORT overrides a constraint that would ignore or replace rows. */
    private void copyRows() throws SQLException {
        session.execute("INSERT OR ABORT INTO " + table + " SELECT * FROM " + Stage.TABLE);
    }

    private void refill() throws SQLException {
        Stage.requirePrimaryKeys(session, load);
        List<Catalog.Entry> triggers = catalog.attached("trigger", name);
        for (Catalog.Entry trigger : triggers) {
            session.execute("DROP TRIGGER " + trigger.quoted());
        }
        session.execute("DELETE FROM " + table);
        copyRows();
        for (Catalog.Entry trigger : triggers) {
            session.execute(trigger.sql());
        }
    }

    private void rebuild(Catalog.Entry old) throws SQLException {
        boolean wasTable = old.type().equals("table");
        Set<String> removed = new HashSet<>();
        if (wasTable) {
            catalog.columns(name).forEach(column -> removed.add(Catalog.fold(column.name())));
        }
        load.landings().forEach(landing -> removed.remove(Catalog.fold(landing.name())));

        DependentViews views = new DependentViews(catalog, old);
        List<Catalog.Entry> indexes = new ArrayList<>();
        for (Catalog.Entry index : catalog.attached("index", name)) {
            List<String> keys = session.query(
                    "SELECT name FROM pragma_index_info(?, 'main') WHERE name IS NOT NULL",
                    row -> Catalog.fold(row.getString(1)),
                    index.name());
            if (Collections.disjoint(keys, removed)) {
                indexes.add(index);
            } else {
                noteDropped(index);
            }
        }
        List<Catalog.Entry> triggers = wasTable ? catalog.attached("trigger", name) : List.of();
        if (wasTable && CONSTRAINT.matcher(old.sql()).find()) {
            session.step()
                    .note("The constraints declared in " + load.address()
                            + " are dropped, because its columns changed");
        }

        session.execute("DROP " + old.type() + " " + table);
        create();
        for (Catalog.Entry index : indexes) {
            restoreIndex(index);
        }
        for (Catalog.Entry trigger : triggers) {
            restoreTrigger(trigger);
        }
        views.settle(load, removed);
    }

    /** An index's expressions and condition may use a removed column, which only SQLite can tell. */
    private void restoreIndex(Catalog.Entry index) throws SQLException {
        try {
            session.execute(index.sql());
        } catch (SQLException failure) {
            if (!SqliteErrors.lacksColumn(failure)) {
                throw failure;
            }
            noteDropped(index);
        }
    }

    private void noteDropped(Catalog.Entry index) {
        session.step().note("Index " + index.name() + " of " + load.address() + " is dropped with its column");
    }

    /** SQLite checks a trigger only when it compiles a statement that would fire it. */
    private void restoreTrigger(Catalog.Entry trigger) throws SQLException {
        session.execute(trigger.sql());
        String assignments = load.landings().stream()
                .map(landing -> Session.NAMING.quote(landing.name()) + " = NULL")
                .collect(joining(", "));
        for (String firing : List.of(
                "INSERT INTO " + table + " DEFAULT VALUES",
                "UPDATE " + table + " SET " + assignments,
                "DELETE FROM " + table)) {
            try {
                session.connection().prepareStatement(firing).close();
            } catch (SQLException failure) {
                if (SqliteErrors.lacksColumn(failure)) {
                    throw DependentViews.broken(load, trigger);
                }
            }
        }
    }
}
