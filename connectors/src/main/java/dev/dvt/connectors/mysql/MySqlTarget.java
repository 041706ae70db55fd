package dev.dvt.connectors.mysql;

import dev.dvt.federation.connector.Landed;
import dev.dvt.federation.connector.Landing;
import dev.dvt.federation.connector.Load;
import dev.dvt.federation.connector.Publication;
import dev.dvt.federation.connector.Rows;
import dev.dvt.federation.connector.Step;
import dev.dvt.federation.connector.Target;
import dev.dvt.federation.duck.Jdbc;
import dev.dvt.federation.names.Address;
import dev.dvt.federation.types.Column;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;

record MySqlTarget(Server server) implements Target {
    @Override
    public List<Landing> landings(Address address, List<Column> columns) {
        TableName table = server.tableName(address);
        TableName.NAMING.requireFits(table.schema());
        TableName.NAMING.requireFits(table.name());
        return Landings.of(columns, server.call("load " + address, new Step(), Session::dialect));
    }

    @Override
    public Staged stage(Load load, Rows rows, Step step) {
        step.throwIfCancelled();
        StagedTable staged = new StagedTable(server, load, step);
        try {
            staged.fill(rows);
            return staged;
        } catch (RuntimeException | Error failure) {
            staged.close();
            throw failure;
        }
    }

    @Override
    public Optional<Publication> lastPublication(Address address, Step step) {
        TableName table = server.tableName(address);
        return whileHeld(address, step, session -> Publications.find(session, table));
    }

    @Override
    public Optional<Landed> inspect(Address address, Step step) {
        TableName table = server.tableName(address);
        return whileHeld(
                address,
                step,
                session -> Optional.of(new Landed(
                        Catalog.fields(session, table).stream()
                                .map(field -> new Landed.Declared(
                                        field.name(), field.type().text()))
                                .toList(),
                        session.number("SELECT COUNT(*) FROM " + table.sql()),
                        Publications.find(session, table).orElse(null))));
    }

    /** A transaction that has opened a table keeps it from being renamed, and takes its snapshot only afterwards. */
    private <T> Optional<T> whileHeld(Address address, Step step, Server.Work<Optional<T>> work) {
        return server.call("inspect " + address, step, session -> {
            session.execute("START TRANSACTION");
            try {
                session.texts("SELECT 1 FROM " + server.tableName(address).sql() + " LIMIT 0");
                return work.on(session);
            } catch (SQLException failure) {
                if (Errors.isMissingTable(failure)) {
                    return Optional.empty();
                }
                throw failure;
            } finally {
                Jdbc.execute(session.connection(), new Step(), "ROLLBACK");
            }
        });
    }
}
