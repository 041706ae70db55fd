package dev.dvt.connectors.files;

import dev.dvt.federation.connector.Rows;
import dev.dvt.federation.connector.Step;
import dev.dvt.federation.duck.DuckSession;
import java.nio.file.Path;
import java.util.Optional;

/** A format in which no model lands, so that none of its files is DVT's own. */
public interface ReadOnlyFormat extends FileFormat {
    @Override
    default boolean isWritable() {
        return false;
    }

    @Override
    default Optional<Provenance> provenance(Path file, DuckSession session) {
        return Optional.empty();
    }

    @Override
    default boolean embedsProvenance() {
        return false;
    }

    @Override
    default long write(Provenance provenance, Rows rows, Path file, DuckSession session, Step step) {
        throw new IllegalStateException(name() + " is not writable");
    }
}
