package dev.dvt.connectors.mysql;

import dev.dvt.federation.connector.Connector;
import dev.dvt.federation.connector.SourceTable;
import dev.dvt.federation.connector.Step;
import dev.dvt.federation.connector.Target;
import dev.dvt.federation.names.Address;

record MySqlConnector(Server server) implements Connector {
    @Override
    public String check(Step step) {
        return server.call(
                "query " + server.name(), step, session -> session.dialect().toString());
    }

    @Override
    public SourceTable table(Address address, Step step) {
        TableName name = server.tableName(address);
        return server.call(
                "read " + address, step, session -> new MySqlTable(server, address, Catalog.mappings(session, name)));
    }

    @Override
    public Target target() {
        return new MySqlTarget(server);
    }

    @Override
    public void close() {
        server.pool().close();
    }
}
