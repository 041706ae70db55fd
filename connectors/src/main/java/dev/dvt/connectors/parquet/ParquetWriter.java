package dev.dvt.connectors.parquet;

import static dev.dvt.connectors.files.HugeIntegers.DIGITS;
import static dev.dvt.connectors.files.HugeIntegers.TEXT;
import static java.util.stream.Collectors.joining;

import dev.dvt.connectors.files.DuckColumn;
import dev.dvt.connectors.files.HugeIntegers;
import dev.dvt.connectors.files.Provenance;
import dev.dvt.federation.connector.Rows;
import dev.dvt.federation.connector.Step;
import dev.dvt.federation.duck.Duck;
import dev.dvt.federation.duck.DuckSession;
import dev.dvt.federation.names.Naming;
import dev.dvt.federation.types.Column;
import dev.dvt.federation.types.DataType;
import dev.dvt.federation.types.Kind;
import java.nio.file.Path;
import java.util.stream.Stream;

/** Writes each column in the Parquet type that other tools expect, or as text where that type would lose something. */
final class ParquetWriter {
    /** A column with more distinct values in a row group gains little from a dictionary, and hashing them is slow. */
    private static final int DICTIONARY_VALUES = 4096;

    private final Provenance provenance;
    private final DuckSession session;
    private final Step step;
    private final String action;

    ParquetWriter(Provenance provenance, DuckSession session, Step step) {
        this.provenance = provenance;
        this.session = session;
        this.step = step;
        action = "write " + provenance.relation() + " as Parquet";
    }

    static boolean isStoredAs(DataType type, DataType stored) {
        return Stream.of(DIGITS, TEXT).anyMatch(huge -> stored(type, huge).sql().equals(stored.sql()));
    }

    private static DataType stored(DataType type, DataType huge) {
        return HugeIntegers.as(type, huge)
                .map(leaf -> leaf.kind() == Kind.INTERVAL || leaf.kind() == Kind.TIMETZ ? TEXT : leaf);
    }

    /** A 128-bit integer may have a 39th digit, which shows only once all rows are read: those go through a draft. */
    long write(Rows rows, Path file) {
        boolean ordered = rows.slices().size() == 1;
        boolean huge = provenance.columns().stream().anyMatch(column -> HugeIntegers.areIn(column.type()));
        Path draft = huge ? file.resolveSibling("draft") : file;
        long written = session.consume(
                action,
                rows,
                carriers -> copy(
                        provenance.select(
                                carriers,
                                (value, type) -> DuckColumn.cast(
                                        DuckColumn.cast(value, type.sql()),
                                        stored(type, TEXT).sql())),
                        draft,
                        ordered));
        if (huge) {
            String source = "read_parquet(" + Duck.pathLiteral(draft) + ", hive_partitioning = false)";
            String values = provenance.columns().stream()
                    .map(column -> finalValue(column, source) + " AS " + Naming.DUCKDB.quote(column.name()))
                    .collect(joining(", "));
            session.execute(action, copy("SELECT " + values + " FROM " + source, file, ordered));
        }
        return written;
    }

    private String finalValue(Column column, String source) {
        String value = Naming.DUCKDB.quote(column.name());
        return DuckColumn.cast(
                value,
                stored(column.type(), HugeIntegers.storage(column, value, source, session, step))
                        .sql());
    }

    private String copy(String query, Path file, boolean ordered) {
        return "COPY (" + query + ") TO " + Duck.literal(file.toString())
                + " (FORMAT parquet, USE_TMP_FILE false, DICTIONARY_SIZE_LIMIT " + DICTIONARY_VALUES
                + ", PRESERVE_ORDER " + ordered + ", KV_METADATA {"
                + Duck.literal(ParquetFormat.PROVENANCE_KEY) + ": " + Duck.literal(provenance.text()) + "})";
    }
}
