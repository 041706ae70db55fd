package dev.dvt.federation.model;

import dev.dvt.federation.connector.Load;
import dev.dvt.federation.connector.Scan;
import dev.dvt.federation.names.Address;
import dev.dvt.federation.names.Relation;
import java.util.List;

/**
 * A federated model once dbt has compiled it: all that the steps after compile need to know.
 *
 * @param file the model's path within the project, for messages
 * @param sql in DuckDB's dialect
 * @param direct false where the model or the project forbids the direct path
 * @param projectViews as in {@link Load}
 */
public record Model(
        String name,
        String file,
        String sql,
        List<Input> inputs,
        Address target,
        boolean direct,
        Scan.Chunking chunking,
        List<Relation> projectViews) {
    /** The catalog under which the SQL names every input. */
    public static final String INPUT_CATALOG = "dvt_inputs";

    /**
     * A source or ref, which the SQL names as {@code "dvt_inputs"."schema"."table"}. No two inputs of a model have the
     * same schema and table, even ignoring case.
     *
     * @param label its name for users, such as {@code crm.customers}
     */
    public record Input(String label, String schema, String table, Address address) {}
}
