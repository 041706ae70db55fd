package dev.dvt.federation.model;

import dev.dvt.federation.connector.Delta;
import dev.dvt.federation.connector.Load;
import dev.dvt.federation.connector.Scan;
import dev.dvt.federation.connector.Standing;
import dev.dvt.federation.names.Address;
import dev.dvt.federation.names.Naming;
import dev.dvt.federation.names.Relation;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A node that DVT runs, once dbt has compiled it: all that the steps after compile need to know. Seeds and tests are
 * models too.
 *
 * @param file the model's path within the project, for messages
 * @param sql in DuckDB's dialect; for a Python model, its code
 * @param target where it lands, if it {@link #lands}
 * @param direct false where the model or the project forbids the direct path
 * @param projectViews as in {@link Load}
 * @param basis the table that an incremental run adds to; null for a rebuild
 */
public record Model(
        String name,
        String file,
        String sql,
        List<Input> inputs,
        Address target,
        boolean direct,
        Scan.Chunking chunking,
        List<Relation> projectViews,
        Traits traits,
        @Nullable Basis basis) {
    /** The catalog under which the SQL names every input. */
    public static final String INPUT_CATALOG = "dvt_inputs";

    /**
     * A source or ref, which the SQL names as {@code "dvt_inputs"."schema"."table"}. No two inputs of a model have the
     * same schema and table, even ignoring case.
     *
     * @param label its name for users, such as {@code crm.customers}
     */
    public record Input(String label, String schema, String table, Address address) {
        public String sql() {
            return Naming.DUCKDB.qualify(INPUT_CATALOG, schema, table);
        }
    }

    /** A plain table. */
    public Model(
            String name,
            String file,
            String sql,
            List<Input> inputs,
            Address target,
            boolean direct,
            Scan.Chunking chunking,
            List<Relation> projectViews) {
        this(name, file, sql, inputs, target, direct, chunking, projectViews, Traits.of(new Code.Sql()), null);
    }

    /** A query whose answer is only looked at. */
    public static Model query(String name, String file, String sql, List<Input> inputs) {
        return new Model(
                name,
                file,
                sql,
                inputs,
                new Address("", new Relation(null, null, name)),
                true,
                Scan.Chunking.AUTOMATIC,
                List.of(),
                Traits.of(new Code.Query()),
                null);
    }

    public Model reading(String otherSql, List<Input> otherInputs) {
        return new Model(name, file, otherSql, otherInputs, target, direct, chunking, projectViews, traits, basis);
    }

    public Model over(Standing table, @Nullable String novelty) {
        return new Model(
                name, file, sql, inputs, target, direct, chunking, projectViews, traits, new Basis(table, novelty));
    }

    /** Whether it writes to its target at all. */
    public boolean lands() {
        return traits.code() instanceof Code.Test test ? test.storesFailures() : !(traits.code() instanceof Code.Query);
    }

    /** Why its rows must pass through DuckDB, however plain its SQL. */
    public Optional<String> needsDuckDb() {
        if (traits.code() instanceof Code.Test) {
            return Optional.of("it is a test");
        }
        if (traits.contract() != null) {
            return Optional.of("its rows are fitted to its contract");
        }
        if (traits.gates().stream().anyMatch(gate -> basis != null || gate.lands())) {
            return Optional.of("its tests see the table as it would stand, or store their failures");
        }
        if (traits.verifiesValues()) {
            return Optional.of("its values are verified");
        }
        return direct ? Optional.empty() : Optional.of("federation_direct is false");
    }

    /** Whether its rows must pass a check before they are published. */
    public boolean checksStagedRows() {
        Increment increment = traits.increment();
        return !traits.gates().isEmpty()
                || (increment != null && increment.strategy() == Delta.Strategy.MERGE)
                || (basis != null && basis.novelty() != null);
    }

    /**
     * The table that a delta is for.
     *
     * @param novelty for an append with no key, a condition that no row of the table meets and each new row must
     */
    public record Basis(Standing table, @Nullable String novelty) {}
}
