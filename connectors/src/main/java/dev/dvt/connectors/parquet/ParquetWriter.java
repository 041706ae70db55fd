package dev.dvt.connectors.parquet;

import static java.util.stream.Collectors.joining;

import dev.dvt.connectors.files.DuckColumn;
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
    private static final DataType TEXT = DataType.of(Kind.TEXT);
    private static final DataType DIGITS = DataType.decimal(DataType.MAX_DECIMAL_DIGITS, 0);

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
        return switch (type.kind()) {
            case HUGEINT, UHUGEINT -> huge;
            case INTERVAL, TIMETZ -> TEXT;
            default ->
                new DataType(
                        type.kind(),
                        type.size(),
                        type.scale(),
                        type.members().stream()
                                .map(member -> new DataType.Member(member.name(), stored(member.type(), huge)))
                                .toList());
        };
    }

    /** A 128-bit integer may have a 39th digit, which shows only once all rows are read: those go through a draft. */
    long write(Rows rows, Path file) {
        boolean ordered = rows.slices().size() == 1;
        boolean huge = provenance.columns().stream().anyMatch(column -> hasHugeIntegers(column.type()));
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
        if (!hasHugeIntegers(column.type())) {
            return value;
        }
        String digits =
                "TRY_CAST(" + value + " AS " + stored(column.type(), DIGITS).sql() + ")";
        String lost = "SELECT 1 FROM " + source + " WHERE "
                + DuckColumn.cast(digits, stored(column.type(), TEXT).sql()) + " IS DISTINCT FROM " + value
                + " LIMIT 1";
        if (session.query(action, lost, row -> row.getInt(1)).isEmpty()) {
            return digits;
        }
        step.note("Column " + column.name() + " is stored as text, because a value has more than 38 digits");
        return value;
    }

    private static boolean hasHugeIntegers(DataType type) {
        return type.contains(Kind.HUGEINT) || type.contains(Kind.UHUGEINT);
    }

    private String copy(String query, Path file, boolean ordered) {
        return "COPY (" + query + ") TO " + Duck.literal(file.toString())
                + " (FORMAT parquet, USE_TMP_FILE false, PRESERVE_ORDER " + ordered + ", KV_METADATA {"
                + Duck.literal(ParquetFormat.PROVENANCE_KEY) + ": " + Duck.literal(provenance.text()) + "})";
    }
}
