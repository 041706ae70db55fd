package dev.dvt.connectors.postgres;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.dvt.connectors.sql.Pool;
import dev.dvt.federation.connector.Output;
import dev.dvt.federation.names.Address;
import dev.dvt.federation.names.Relation;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;

/** The pools of one output. A connection serves a single database, so each that is named gets its own. */
final class Databases implements AutoCloseable {
    static final String LOCK_TIMEOUT = "'60s'";

    /**
     * A running COPY never counts as idle, so the idle timeout only has to outlast the draining of a socket's buffer.
     * Keepalives free the locks of a machine that vanished. Compiling would cost a plain scan more than it saves.
     */
    private static final String SETTINGS = "SET TIME ZONE 'UTC'; SET lock_timeout = " + LOCK_TIMEOUT
            + "; SET idle_in_transaction_session_timeout = '30min'; SET tcp_keepalives_idle = 60; SET jit = off"
            + "; SET standard_conforming_strings = on; SET IntervalStyle = postgres; SET extra_float_digits = 3"
            + "; SET synchronize_seqscans = off; SET default_transaction_isolation = 'read committed'";

    private final Output output;
    private final String ownDatabase;
    private final Map<String, Pool> pools = new ConcurrentHashMap<>();

    Databases(Output output) {
        this.output = output;
        ownDatabase = output.requiredText("dbname", "database");
        pools.put(ownDatabase, newPool(ownDatabase));
    }

    String outputName() {
        return output.name();
    }

    String ownDatabase() {
        return ownDatabase;
    }

    Pool own() {
        return pool(ownDatabase);
    }

    Place place(Address address) {
        Relation relation = complete(address.relation());
        String database = requireNonNull(relation.database());
        return new Place(address, database, requireNonNull(relation.schema()), pool(database));
    }

    /** The relation with the output's own database and schema where it names none. */
    Relation complete(Relation relation) {
        return new Relation(
                requireNonNullElse(relation.database(), ownDatabase),
                relation.schema() == null ? output.requiredText("schema") : relation.schema(),
                relation.name());
    }

    Pool pool(String database) {
        return pools.computeIfAbsent(database, this::newPool);
    }

    private Pool newPool(String database) {
        String searchPath = setting("search_path", output.text("search_path"));
        String role = setting("role", output.text("role").map(Databases::storedName));
        return new Pool(output, new Server(output, database), SETTINGS + searchPath + role);
    }

    private static String setting(String name, Optional<String> value) {
        return value.filter(text -> !text.isEmpty())
                .map(text -> "; SELECT set_config('" + name + "', " + Sql.literal(text) + ", false)")
                .orElse("");
    }

    /** dbt writes a role into SQL as it stands, so its case folds unless the user quotes it. */
    static String storedName(String role) {
        if (role.matches("\".+\"|'.+'")) {
            String quote = role.substring(0, 1);
            return role.substring(1, role.length() - 1).replace(quote + quote, quote);
        }
        return Pattern.compile("[A-Z]+")
                .matcher(role)
                .replaceAll(upper -> upper.group().toLowerCase(Locale.ROOT));
    }

    @Override
    public void close() {
        pools.values().forEach(Pool::close);
    }
}
