package dev.dvt.connectors.mysql;

import static java.util.Objects.requireNonNullElse;

import dev.dvt.connectors.sql.Answers;
import dev.dvt.federation.connector.Answer;
import dev.dvt.federation.connector.Connector;
import dev.dvt.federation.connector.SourceTable;
import dev.dvt.federation.connector.Step;
import dev.dvt.federation.connector.Target;
import dev.dvt.federation.names.Address;
import dev.dvt.federation.names.Naming;
import dev.dvt.federation.names.Relation;
import dev.dvt.federation.sql.SqlEngine;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

record MySqlConnector(Server server) implements Connector {
    @Override
    public String check(Step step) {
        return server.call(
                "query " + server.name(), step, session -> session.dialect().toString());
    }

    @Override
    public SourceTable table(Address address, Step step) {
        TableName name = server.tableName(address);
        return server.call("read " + address, step, session -> {
            Catalog.Described found = Catalog.readable(session, name);
            return new MySqlTable(queries(session), address, found.mappings(), found.rows());
        });
    }

    @Override
    public Optional<SqlEngine> sql(Step step) {
        return Optional.of(server.call("query " + server.name(), step, this::queries));
    }

    private MySqlQueries queries(Session session) throws SQLException {
        return new MySqlQueries(server, MySqlDialect.of(session.dialect()));
    }

    @Override
    public List<Relation> tables(@Nullable String schema, Step step) {
        String listed = requireNonNullElse(schema, server.schema());
        return server.call(
                "list the tables of " + listed + " on " + server.name(),
                step,
                session -> session
                        .texts(
                                "SELECT TABLE_NAME FROM information_schema.TABLES WHERE TABLE_SCHEMA = ? AND TABLE_TYPE <> 'SEQUENCE'",
                                listed)
                        .stream()
                        .filter(name -> !name.startsWith(Naming.RESERVED_PREFIX))
                        .sorted()
                        .map(name -> new Relation(null, listed, name))
                        .toList());
    }

    /** The server splits the text, as only it can tell where the body of a trigger or a procedure ends. */
    @Override
    public Answer execute(String sql, int maxRows, Step step) {
        if (sql.isBlank()) {
            return Answers.NONE;
        }
        return server.callAlone("run SQL on " + server.name(), Login.Purpose.USERS_SQL, step, session -> {
            if (Catalog.hasSchema(session, server.schema())) {
                session.execute("USE " + TableName.quote(server.schema()));
            }
            Answer answer = Answers.run(session.connection(), step, sql, maxRows);
            session.execute("COMMIT");
            return answer;
        });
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
