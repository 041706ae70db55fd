package dev.dvt.connectors.csv;

import static java.util.Objects.requireNonNull;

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
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/**
 * CSV files. DVT's own are read with the types that it recorded. Any other is first read whole, to find types that
 * change no value, and is then given to DuckDB as it stands or, if it is not plain CSV, as a tidied copy.
 */
public final class CsvFormat implements FileFormat {
    private final String name;
    private final CsvSettings settings;
    private final Function<Path, Optional<Provenance>> provenances;
    private final FileCache<FileProfile> profiles = new FileCache<>();
    private final FileCache<Shape> shapes = new FileCache<>();
    private final InferredFiles inferred;

    /** The function finds what the files' holder keeps of a file that DVT wrote. */
    public CsvFormat(CsvSettings settings, Function<Path, Optional<Provenance>> provenances) {
        this("csv", settings, provenances);
    }

    private CsvFormat(String name, CsvSettings settings, Function<Path, Optional<Provenance>> provenances) {
        this.name = name;
        this.settings = settings;
        this.provenances = provenances;
        inferred = new InferredFiles(settings);
    }

    /** Files that are named for their tabs, and are only read. */
    public static CsvFormat tsv(CsvSettings settings) {
        return new CsvFormat("tsv", settings, _ -> Optional.empty());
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
        Map<Path, DataFile> opened = new HashMap<>();
        List<FileProfile> foreign = new ArrayList<>();
        for (Path file : files) {
            provenances
                    .apply(file)
                    .ifPresentOrElse(
                            provenance -> opened.put(file, landed(file, provenance)),
                            () -> foreign.add(profiles.get(file, () -> CsvProfiler.profile(file, layout(file), step))));
        }
        List<DataFile> read = inferred.open(foreign, step);
        for (int index = 0; index < foreign.size(); index++) {
            opened.put(foreign.get(index).file(), read.get(index));
        }
        return files.stream().map(file -> requireNonNull(opened.get(file))).toList();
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

    private DataFile landed(Path file, Provenance provenance) {
        List<DuckColumn> columns = new ArrayList<>();
        for (Column column : provenance.columns()) {
            String carried = DuckColumn.cast(
                    Batches.fieldName(columns.size()), column.type().carrierSql());
            columns.add(new DuckColumn(
                    column, DuckColumn.cast(carried, column.type().sql())));
        }
        return new DataFile(file, shapes.get(file, () -> Shape.of(file, ',')).reader(columns));
    }

    @Override
    public Optional<Provenance> provenance(Path file, DuckSession session) {
        return provenances.apply(file);
    }

    @Override
    public boolean embedsProvenance() {
        return false;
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
