package dev.dvt.connectors.sqlite;

import dev.dvt.connectors.sql.Refusals;
import dev.dvt.federation.names.Address;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Drops a table or view with its record, unless that breaks a view or a foreign key. */
record Removal(Catalog catalog, Address address) {
    boolean run() throws SQLException {
        Session session = catalog.session();
        session.execute("BEGIN EXCLUSIVE");
        Optional<Catalog.Entry> found = catalog.relation(address.relation().name());
        if (found.isEmpty()) {
            return false;
        }
        Catalog.Entry entry = found.get();
        DependentViews views = new DependentViews(catalog, entry);
        session.execute("DROP " + entry.type() + " " + entry.quoted());
        List<String> dependents = new ArrayList<>(session.query(
                "SELECT 'table ' || t.name FROM main.sqlite_schema t, pragma_foreign_key_list(t.name, 'main') k"
                        + " WHERE t.type = 'table' AND k.`table` = ? COLLATE NOCASE",
                row -> row.getString(1),
                entry.name()));
        views.findBroken(Set.of()).ifPresent(view -> dependents.add("view " + view.name()));
        if (!dependents.isEmpty()) {
            throw Refusals.stillNeeded(address, dependents.getFirst());
        }
        catalog.forget(entry.name());
        session.commit();
        return true;
    }
}
