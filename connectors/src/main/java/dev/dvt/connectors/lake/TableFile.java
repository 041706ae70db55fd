package dev.dvt.connectors.lake;

import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Supplier;
import java.util.stream.LongStream;

/** A Parquet file of a table, with what the table's metadata says of its rows. */
public interface TableFile {
    StoredObject object();

    /** How many rows it gives once deletions are applied, if the metadata tells. */
    default OptionalLong liveRows() {
        return OptionalLong.empty();
    }

    /** Partition values by column name, as text that DuckDB casts to the column's type. Empty stands for NULL. */
    default Map<String, Optional<String>> constants() {
        return Map.of();
    }

    /** Reads the positions in its deletion vector, if it has one. */
    default Optional<Supplier<LongStream>> deletionVector() {
        return Optional.empty();
    }

    /** A file that is only a file. */
    record Plain(StoredObject object) implements TableFile {}
}
