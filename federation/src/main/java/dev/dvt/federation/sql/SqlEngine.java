package dev.dvt.federation.sql;

import dev.dvt.federation.connector.Rows;
import dev.dvt.federation.connector.Step;
import dev.dvt.federation.names.Address;

/** Where queries run. One query can read two tables only if their engines are {@code equals}. */
public interface SqlEngine {
    Dialect dialect();

    /**
     * Asks the engine for its plan, and runs nothing.
     *
     * @return false if the engine rejects the query, or would take far longer over it than over reading its tables
     */
    default boolean runsWell(Query query, Step step) {
        return true;
    }

    /** Whether a load of {@link #read}'s rows to this relation of the same output runs within the engine. */
    default boolean landsInPlace(Address target) {
        return false;
    }

    /**
     * The query's rows in one slice and in order, all from one snapshot. The query starts only when they are asked for,
     * so that a target on this very engine can run it instead, and no row leaves.
     */
    Rows read(Query query, Step step);
}
