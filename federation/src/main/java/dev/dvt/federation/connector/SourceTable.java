package dev.dvt.federation.connector;

import dev.dvt.federation.types.Column;
import java.util.List;

/** A table, view or set of files that can be read. It holds no connection. */
public interface SourceTable {
    List<Column> columns();

    /** How closely the engine can apply the term. The safe answer is {@link Fidelity#NONE}. */
    Fidelity fidelity(Filter.Term term);

    /** Starts reading. All slices see one snapshot, and the source's writers are never blocked. */
    Rows read(Scan scan, Step step);
}
