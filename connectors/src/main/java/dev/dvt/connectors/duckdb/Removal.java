package dev.dvt.connectors.duckdb;

import dev.dvt.connectors.sql.Refusals;
import dev.dvt.federation.names.Address;
import dev.dvt.federation.names.Relation;
import java.util.List;

/** Drops a table or view within the session's transaction, unless that breaks a view. */
record Removal(Catalog catalog, Address address) {
    void run(Catalog.Type type) {
        List<Relation> working = catalog.workingViews();
        String name = address.relation().name();
        catalog.change("drop " + address, "DROP " + type + " " + catalog.qualify(name));
        List<Relation> remaining = catalog.all(Catalog.Type.VIEW);
        for (Relation view : working) {
            if (remaining.contains(view) && !catalog.works(view)) {
                throw Refusals.stillNeeded(address, "view " + view);
            }
        }
    }
}
