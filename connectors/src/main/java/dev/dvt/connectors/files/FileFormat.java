package dev.dvt.connectors.files;

import dev.dvt.federation.connector.Rows;
import dev.dvt.federation.connector.Step;
import dev.dvt.federation.duck.DuckSession;
import dev.dvt.federation.types.Column;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** One format of data files on the local disk. Whoever holds the files finds, moves and publishes them. */
public interface FileFormat extends AutoCloseable {
    /** The value of {@code format}, and the extension of the files. */
    String name();

    /** How to read each of the files that make up one table, in the order given. */
    List<DataFile> open(List<Path> files, DuckSession session, Step step);

    /** Whether a model can land in this format. */
    default boolean isWritable() {
        return false;
    }

    /**
     * Writes the rows, whose columns are those of the provenance, and returns how many there were.
     *
     * @param file lies in a scratch folder that may take other files too
     */
    default long write(Provenance provenance, Rows rows, Path file, DuckSession session, Step step) {
        throw new IllegalStateException(name() + " is not writable");
    }

    /** Whether {@link #write} puts the provenance into the file, as Parquet does. If not, the file's holder keeps it. */
    default boolean embedsProvenance() {
        return false;
    }

    /** The record within the file; empty for a file of any other origin, even a damaged one. */
    default Optional<Provenance> provenance(Path file, DuckSession session) {
        return Optional.empty();
    }

    /** How to read a file that {@link #write} gave, with the columns that its holder kept. */
    default DataFile openLanded(Path file, List<Column> columns, DuckSession session, Step step) {
        DataFile stored = open(List.of(file), session, step).getFirst();
        return stored.as(columns);
    }

    /** Removes any scratch files. */
    @Override
    default void close() {}
}
