package dev.dvt.federation.connector;

import dev.dvt.federation.types.Column;
import java.util.List;
import java.util.Optional;

/** A table, view or set of files that can be read. It holds no connection. */
public interface SourceTable {
    List<Column> columns();

    /** How closely the engine can apply the term. The safe answer is {@link Fidelity#NONE}. */
    Fidelity fidelity(Filter.Term term);

    /** Starts reading. All slices see one snapshot, and the source's writers are never blocked. */
    Rows read(Scan scan, Step step);

    /**
     * What DuckDB's {@code max} gives for the column, by one aggregate query on the engine: one row of that one column, which
     * is NULL if it has no value. Empty where the engine may order the column's values otherwise.
     */
    default Optional<Rows> greatest(String column, Step step) {
        return Optional.empty();
    }
}
