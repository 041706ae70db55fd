package dev.dvt.connectors.trino;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toMap;

import dev.dvt.connectors.sql.Pool;
import dev.dvt.federation.connector.Output;
import dev.dvt.federation.connector.Step;
import dev.dvt.federation.names.Relation;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** One output's cluster. DVT's own statements keep no state, so all threads share one connection. */
final class Server implements AutoCloseable {
    private static final Duration STATISTICS_LIFE = Duration.ofMinutes(1);

    private final Map<TableName, Statistics> statistics = new ConcurrentHashMap<>();
    private final Output output;
    private final Login login;
    private final TableName home;
    private final Semaphore readers;
    private volatile Map<String, String> catalogs = Map.of();
    private volatile boolean answered;
    private @Nullable Connection shared;

    Server(Output output) {
        this.output = output;
        login = new Login(output);
        home = new TableName(output.requiredText("database", "catalog"), output.requiredText("schema"), "");
        readers = Pool.readers(output);
    }

    Output output() {
        return output;
    }

    String name() {
        return output.name();
    }

    String catalog() {
        return home.catalog();
    }

    TableName tableName(Relation relation) {
        return new TableName(
                requireNonNullElse(relation.database(), home.catalog()),
                requireNonNullElse(relation.schema(), home.schema()),
                relation.name());
    }

    /** The action completes "Cannot ...". */
    Session session(String action, Step step) {
        return new Session(this, action, step);
    }

    synchronized Connection connection() throws SQLException {
        if (shared == null) {
            shared = login.connect(home, "UTC");
        }
        return shared;
    }

    /** In the zone that dbt would use. */
    Connection connectForUser() throws SQLException {
        return login.connect(
                home,
                output.text("timezone").orElseGet(() -> ZoneId.systemDefault().getId()));
    }

    Semaphore readers() {
        return readers;
    }

    void noteAnswer() {
        answered = true;
    }

    boolean hasAnswered() {
        return answered;
    }

    /** They only guide guesses, so the models of a run share them for a while. */
    Statistics statistics(TableName table, Session session) {
        Instant now = Instant.now();
        statistics
                .values()
                .removeIf(known -> known.readAt().plus(STATISTICS_LIFE).isBefore(now));
        Statistics known = statistics.get(table);
        if (known == null) {
            known = Statistics.of(table, session);
            statistics.put(table, known);
        }
        return known;
    }

    /** The name of each catalog's connector, such as {@code iceberg}. */
    Map<String, String> catalogs(Session session) {
        if (catalogs.isEmpty()) {
            catalogs = session
                    .query(
                            "SELECT catalog_name, connector_name FROM system.metadata.catalogs",
                            row -> Map.entry(row.getString(1), row.getString(2)))
                    .stream()
                    .collect(toMap(Map.Entry::getKey, Map.Entry::getValue));
        }
        return catalogs;
    }

    String connectorOf(String catalog, Session session) {
        String connector = catalogs(session).get(catalog);
        if (connector == null) {
            catalogs = Map.of();
            throw output.invalid("its user sees no catalog named: " + catalog, "correct the catalog");
        }
        return connector;
    }

    @Override
    public synchronized void close() {
        try {
            if (shared != null) {
                shared.close();
            }
        } catch (SQLException failure) {
            LoggerFactory.getLogger(Server.class).debug("Cannot close a connection", failure);
        }
    }
}
