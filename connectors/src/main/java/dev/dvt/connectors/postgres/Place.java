package dev.dvt.connectors.postgres;

import dev.dvt.connectors.sql.Pool;
import dev.dvt.connectors.sql.PublicationTable;
import dev.dvt.federation.connector.Step;
import dev.dvt.federation.names.Address;
import java.sql.SQLException;

/** An address with the output's defaults filled in, and the pool of its database. */
record Place(Address address, String database, String schema, Pool pool) {
    String name() {
        return address.relation().name();
    }

    String qualified() {
        return sibling(name());
    }

    /** The quoted name of another relation in the same schema. */
    String sibling(String other) {
        return Sql.NAMING.qualify(schema, other);
    }

    PublicationTable publications() {
        return new PublicationTable(sibling(PublicationTable.NAME));
    }

    Session session(Step step) throws SQLException {
        return new Session(pool, step);
    }
}
