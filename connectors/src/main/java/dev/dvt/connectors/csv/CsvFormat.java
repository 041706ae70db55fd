package dev.dvt.connectors.csv;

import dev.dvt.connectors.files.DataFile;
import dev.dvt.connectors.files.DuckColumn;
import dev.dvt.connectors.files.FileCache;
import dev.dvt.connectors.files.FileErrors;
import dev.dvt.connectors.files.FileFormat;
import dev.dvt.connectors.files.Provenance;
import dev.dvt.federation.connector.Rows;
import dev.dvt.federation.connector.Step;
import dev.dvt.federation.duck.Duck;
import dev.dvt.federation.duck.DuckSession;
import dev.dvt.federation.types.Batches;
import dev.dvt.federation.types.Column;
import dev.dvt.federation.types.DataType;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * CSV files. DVT's own are read with the types that it recorded. Any other is first read whole, to find types that
 * change no value, and is then given to DuckDB as it stands or, if it is not plain CSV, as a tidied copy.
 */
public final class CsvFormat implements FileFormat {
    private final String name;
    private final CsvSettings settings;
    private final FileCache<FileProfile> profiles = new FileCache<>();
    private final FileCache<Shape> shapes = new FileCache<>();
    private final InferredFiles inferred;

    public CsvFormat(CsvSettings settings) {
        this("csv", settings);
    }

    private CsvFormat(String name, CsvSettings settings) {
        this.name = name;
        this.settings = settings;
        inferred = new InferredFiles(settings);
    }

    /** Files that are named for their tabs, and are only read. */
    public static CsvFormat tsv(CsvSettings settings) {
        return new CsvFormat("tsv", settings);
    }

    @Override
    public String name() {
        return name;
    }

    @Override
    public boolean isWritable() {
        return name.equals("csv");
    }

    @Override
    public List<DataFile> open(List<Path> files, DuckSession session, Step step) {
        return inferred.open(
                files.stream()
                        .map(file -> profiles.get(file, () -> CsvProfiler.profile(file, layout(file), step)))
                        .toList(),
                step);
    }

    private Layout layout(Path file) {
        CsvSettings.SeedRules seed = settings.seed();
        Character delimiter = seed == null ? null : seed.delimiter();
        String naming = seed == null ? "name the separator in a first line such as sep=;" : "set the seed's delimiter";
        try {
            if (delimiter != null) {
                return Layout.of(file, List.of(delimiter), naming);
            }
            return Layout.of(
                    file,
                    name.equals("tsv") && Layout.startsWithTabs(file) ? List.of('\t') : Layout.SEPARATORS,
                    naming);
        } catch (IOException failure) {
            throw FileErrors.unreadable(file, failure);
        }
    }

    @Override
    public DataFile openLanded(Path file, List<Column> landed, DuckSession session, Step step) {
        List<DuckColumn> columns = new ArrayList<>();
        for (Column column : landed) {
            String carried = DuckColumn.cast(
                    Batches.fieldName(columns.size()), column.type().carrierSql());
            columns.add(new DuckColumn(
                    column, DuckColumn.cast(carried, column.type().sql())));
        }
        return new DataFile(file, shapes.get(file, () -> Shape.of(file, ',')).reader(columns));
    }

    @Override
    public long write(Provenance provenance, Rows rows, Path file, DuckSession session, Step step) {
        return session.consume(
                "write " + provenance.relation() + " as CSV",
                rows,
                carriers -> "COPY (" + provenance.select(carriers, CsvFormat::cell) + ") TO "
                        + Duck.literal(file.toString())
                        + " (FORMAT csv, HEADER true, NEW_LINE '\\n', USE_TMP_FILE false,"
                        + " PRESERVE_ORDER " + (rows.slices().size() == 1) + ")");
    }

    /** By way of its own type, so that a value is spelled alike whichever source it came from. */
    private static String cell(String carried, DataType type) {
        return DuckColumn.cast(DuckColumn.cast(DuckColumn.cast(carried, type.sql()), type.carrierSql()), "VARCHAR");
    }

    @Override
    public void close() {
        inferred.close();
    }
}
