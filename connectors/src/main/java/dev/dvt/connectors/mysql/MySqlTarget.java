package dev.dvt.connectors.mysql;

import dev.dvt.federation.connector.Annotations;
import dev.dvt.federation.connector.Index;
import dev.dvt.federation.connector.Landed;
import dev.dvt.federation.connector.Landing;
import dev.dvt.federation.connector.Load;
import dev.dvt.federation.connector.Publication;
import dev.dvt.federation.connector.Rows;
import dev.dvt.federation.connector.Standing;
import dev.dvt.federation.connector.Step;
import dev.dvt.federation.connector.Target;
import dev.dvt.federation.duck.Jdbc;
import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.error.ErrorCode;
import dev.dvt.federation.names.Address;
import dev.dvt.federation.types.Column;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.Set;

record MySqlTarget(Server server) implements Target {
    /** DDL commits, so no hook can share a publish's transaction. */
    @Override
    public Set<Ability> abilities() {
        return Set.of(
                Ability.APPLIES_DELTAS, Ability.RUNS_SQL, Ability.SHOWS_STAGING, Ability.GRANTS, Ability.COMMENTS);
    }

    @Override
    public Column declare(String name, String declaration, Step step) {
        return DeclaredType.column(name, declaration, server.call("declare column " + name, step, Session::dialect));
    }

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
                        Catalog.declared(session, table),
                        session.number("SELECT COUNT(*) FROM " + table.sql()),
                        Publications.find(session, table).orElse(null))));
    }

    @Override
    public Optional<Standing> standing(Address address, Step step) {
        TableName table = server.tableName(address);
        // A view is not opened, as it may be broken.
        if (server.call("inspect " + address, step, session -> Catalog.table(session, table))
                .isEmpty()) {
            return Optional.empty();
        }
        return whileHeld(
                address,
                step,
                session -> Optional.of(new Standing(
                        Catalog.declared(session, table),
                        Publications.find(session, table).orElse(null))));
    }

    @Override
    public void annotate(Address address, Annotations annotations, Step step) {
        if (annotations.equals(Annotations.NONE)) {
            return;
        }
        TableName table = server.tableName(address);
        whileLocked("annotate", address, step, session -> {
            Catalog.Entry entry = Catalog.table(session, table)
                    .orElseThrow(() -> new DvtException(
                            ErrorCode.TABLE_NOT_FOUND,
                            "Cannot annotate a table that does not exist: " + address,
                            "run the model again"));
            if (!annotations.grants().isEmpty()) {
                new Grants(session, address, table).apply(annotations.grants());
            }
            new Comments(session, address, table).apply(annotations, entry);
            return true;
        });
    }

    @Override
    public boolean drop(Address address, Step step) {
        return whileLocked(
                "drop", address, step, session -> new Removal(session, address, server.tableName(address)).drop());
    }

    private <T> T whileLocked(String verb, Address address, Step step, Server.Work<T> work) {
        return server.callAlone(verb + " " + address, Login.Purpose.QUERIES, step, session -> {
            Locks.takeTable(session, server.tableName(address));
            return work.on(session);
        });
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

    @Override
    public List<Index> indexes(Address address, Step step) {
        TableName table = server.tableName(address);
        return server.call(
                "inspect " + address,
                step,
                session -> session.query("""
    SELECT index_name, index_name = 'PRIMARY', max(non_unique) = 0, GROUP_CONCAT(column_name ORDER BY seq_in_index)
    FROM information_schema.statistics WHERE table_schema = ? AND table_name = ? GROUP BY index_name
    UNION ALL SELECT constraint_name, false, false, '' FROM information_schema.table_constraints
    WHERE table_schema = ? AND table_name = ? AND constraint_type IN ('CHECK', 'FOREIGN KEY')""", Index::of, table.schema(), table.name(), table.schema(), table.name()));
    }
}
