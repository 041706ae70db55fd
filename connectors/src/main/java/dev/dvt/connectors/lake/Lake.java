package dev.dvt.connectors.lake;

import dev.dvt.connectors.files.Scratch;
import dev.dvt.federation.connector.Load;
import dev.dvt.federation.connector.Publication;
import dev.dvt.federation.connector.Step;
import dev.dvt.federation.names.Address;
import dev.dvt.federation.types.DataType;
import dev.dvt.federation.types.Kind;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Tables whose rows are Parquet files that never change, and which one conditional commit lists. */
public interface Lake<V extends TableVersion> {
    /** The table property that holds the record of DVT's last publish. */
    String RECORD = "dvt.publication";

    /** Of the kinds that Parquet has no trouble with, those that the format lacks. They land as text. */
    Set<Kind> lacks();

    /** Whether it has integers of 8 and 16 bits. */
    boolean hasSmallIntegers();

    Optional<V> current(Address address, Step step);

    /** The layout that {@link #begin} is likely to ask for. It changes nothing. */
    Layout layout(Load load, Optional<V> current);

    /**
     * Starts a commit on top of the version. Without a delta it replaces the table's rows and columns.
     *
     * @return empty if another writer has got in first
     */
    Optional<Commit> begin(Load load, Optional<V> current, Step step);

    /** Removes the table, if DVT has published to it, and of its data files those that DVT wrote. */
    boolean drop(Address address, Step step);

    /** A folder for files that are about to be uploaded. */
    Scratch scratch();

    interface Commit {
        Layout layout();

        /** Where the file must lie before {@link #complete} names it. */
        StoredObject place(NewFile file);

        /**
         * Commits the files and the record at once. After a failure the outcome is unknown.
         *
         * @param removed files of the version that this began on; none where the table is replaced
         * @return false if another writer has got in first, so that this commit is certain never to count
         */
        boolean complete(List<NewFile> added, List<TableFile> removed, String record);
    }

    /** The record among a table's properties, unless it is missing or another tool has changed it. */
    static Optional<Publication> publication(Map<String, String> properties) {
        Matcher record = Pattern.compile("run=(.+) extracted_at=(\\d{1,18}) rows=(\\d{1,18})")
                .matcher(properties.getOrDefault(RECORD, ""));
        return record.matches()
                ? Optional.of(new Publication(
                        record.group(1), Long.parseLong(record.group(2)), Long.parseLong(record.group(3))))
                : Optional.empty();
    }

    static String record(Publication publication) {
        return "run=" + publication.run() + " extracted_at=" + publication.extractedAt() + " rows="
                + publication.rows();
    }

    /** The type in which the format stores values of this one. */
    default DataType stored(DataType type) {
        return type.map(leaf -> switch (leaf.kind()) {
            case TINYINT, SMALLINT -> DataType.of(hasSmallIntegers() ? leaf.kind() : Kind.INTEGER);
            case UTINYINT -> DataType.of(hasSmallIntegers() ? Kind.SMALLINT : Kind.INTEGER);
            case USMALLINT -> DataType.of(Kind.INTEGER);
            case UINTEGER -> DataType.of(Kind.BIGINT);
            case UBIGINT -> DataType.decimal(20, 0);
            case HUGEINT, UHUGEINT -> DataType.decimal(DataType.MAX_DECIMAL_DIGITS, 0);
            case DECIMAL -> leaf;
            case TIMESTAMP_NS -> DataType.of(Kind.TIMESTAMP);
            case WIDE_DECIMAL, JSON, TIMETZ, INTERVAL -> DataType.of(Kind.TEXT);
            default -> DataType.of(lacks().contains(leaf.kind()) ? Kind.TEXT : leaf.kind());
        });
    }
}
