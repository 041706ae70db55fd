package dev.dvt.connectors.csv;

import static java.util.Objects.requireNonNull;

import dev.dvt.connectors.files.DataFile;
import dev.dvt.connectors.files.DuckColumn;
import dev.dvt.connectors.files.FileCache;
import dev.dvt.connectors.files.FileFormat;
import dev.dvt.connectors.files.Provenance;
import dev.dvt.connectors.files.Scratch;
import dev.dvt.federation.connector.Rows;
import dev.dvt.federation.connector.Step;
import dev.dvt.federation.duck.Duck;
import dev.dvt.federation.duck.DuckSession;
import dev.dvt.federation.types.Batches;
import dev.dvt.federation.types.Column;
import dev.dvt.federation.types.DataType;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * CSV files. DVT's own are read with the types that it recorded. Any other is first read whole, to find types that
 * change no value, and is then given to DuckDB as it stands or, if it is not plain CSV, as a tidied copy.
 */
public final class CsvFormat implements FileFormat {
    private record Tidying(FileProfile profile, List<@Nullable Reading> readings) {}

    private final CsvSettings settings;
    private final Function<Path, Optional<Provenance>> provenances;
    private final FileCache<FileProfile> profiles = new FileCache<>();
    private final FileCache<Shape> shapes = new FileCache<>();
    private final Map<Tidying, Path> copies = new HashMap<>();
    private @Nullable Scratch scratch;

    /** The function finds what the files' holder keeps of a file that DVT wrote. */
    public CsvFormat(CsvSettings settings, Function<Path, Optional<Provenance>> provenances) {
        this.settings = settings;
        this.provenances = provenances;
    }

    @Override
    public String name() {
        return "csv";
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
                            () -> foreign.add(profiles.get(file, () -> FileProfile.of(file, step))));
        }
        Consumer<String> notes = note -> {
            if (!step.notes().contains(note)) {
                step.note(note);
            }
        };
        TableTypes types = new TableTypes(foreign, settings, notes);
        for (FileProfile profile : foreign) {
            profile.notes().forEach(notes);
            opened.put(profile.file(), inferred(profile, types, step));
        }
        return files.stream().map(file -> requireNonNull(opened.get(file))).toList();
    }

    private DataFile landed(Path file, Provenance provenance) {
        List<DuckColumn> columns = new ArrayList<>();
        for (Column column : provenance.columns()) {
            String carried = DuckColumn.cast(
                    Batches.fieldName(columns.size()), column.type().carrierSql());
            columns.add(new DuckColumn(
                    column, DuckColumn.cast(carried, column.type().sql())));
        }
        return plain(file, columns);
    }

    private DataFile inferred(FileProfile profile, TableTypes types, Step step) {
        List<DuckColumn> columns = new ArrayList<>();
        List<@Nullable Reading> readings = new ArrayList<>();
        boolean regular = profile.regular();
        for (FileProfile.Field field : profile.columns()) {
            TableTypes.Choice choice = types.choice(field.name());
            String value = DuckColumn.cast(
                    Batches.fieldName(columns.size()), choice.type().sql());
            columns.add(
                    field.profile().isEmpty()
                            ? DuckColumn.untyped(field.name())
                            : new DuckColumn(new Column(field.name(), choice.type()), value, choice.refusal()));
            readings.add(choice.reading());
            regular &= choice.reading() == null
                    || !field.profile().extent(choice.reading()).orElseThrow().has(Extent.Trait.RESPELLED);
        }
        return regular
                ? new DataFile(profile.file(), profile.shape().reader(columns))
                : plain(tidied(profile, readings, step), columns);
    }

    private DataFile plain(Path file, List<DuckColumn> columns) {
        return new DataFile(file, shapes.get(file, () -> Shape.of(file, ',')).reader(columns));
    }

    private synchronized Path tidied(FileProfile profile, List<@Nullable Reading> readings, Step step) {
        if (scratch == null) {
            scratch = Scratch.create(Path.of(System.getProperty("java.io.tmpdir")));
        }
        Path copy = scratch.file(String.valueOf(copies.size()));
        return copies.computeIfAbsent(new Tidying(profile, readings), _ -> {
            profile.copyTidied(readings, copy, step);
            return copy;
        });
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
    public synchronized void close() {
        if (scratch != null) {
            scratch.close();
        }
    }
}
