package dev.dvt.connectors.csv;

import dev.dvt.connectors.files.DataFile;
import dev.dvt.connectors.files.FileCache;
import dev.dvt.connectors.files.FileErrors;
import dev.dvt.connectors.files.FileFormat;
import dev.dvt.federation.connector.Step;
import dev.dvt.federation.duck.DuckSession;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A format of {@link Cell}s, whose columns get their types as a CSV file's do: from all their values. */
public final class CellFormat implements FileFormat {
    private final String name;
    private final Supplier<CellReader> reader;
    private final FileCache<FileProfile> profiles = new FileCache<>();
    private final InferredFiles inferred;

    public CellFormat(String name, Supplier<CellReader> reader, CsvSettings settings) {
        this.name = name;
        this.reader = reader;
        inferred = new InferredFiles(settings);
    }

    @Override
    public String name() {
        return name;
    }

    @Override
    public List<DataFile> open(List<Path> files, DuckSession session, Step step) {
        return inferred.open(
                files.stream()
                        .map(file -> profiles.get(file, () -> profile(file, step)))
                        .toList(),
                step);
    }

    private FileProfile profile(Path file, Step step) {
        return switch (reader.get()) {
            case CellReader.Keyed keyed -> profileKeyed(file, keyed, step);
            case CellReader.Grid grid -> profileGrid(file, grid, step);
        };
    }

    private static FileProfile profileKeyed(Path file, CellReader.Keyed reader, Step step) {
        List<ColumnProfile> profiles = new ArrayList<>();
        List<String> names = reader.read(file, step, (line, cells) -> add(profiles, cells, file, line));
        if (names.isEmpty()) {
            throw FileErrors.malformed(
                    file,
                    "it has no key to name a column after",
                    "write at least one object, with null for values that it lacks");
        }
        List<FileProfile.Field> fields = IntStream.range(0, names.size())
                .mapToObj(position -> new FileProfile.Field(names.get(position), position, profiles.get(position)))
                .toList();
        return new FileProfile(
                file,
                ',',
                null,
                fields,
                (again, visitor) -> reader.read(file, again, (line, cells) -> visitor.accept(row(line, cells, 0))),
                List.of());
    }

    private static FileProfile profileGrid(Path file, CellReader.Grid reader, Step step) {
        Layout layout = layout(file, reader, step);
        Records.Row header = layout.header();
        List<ColumnProfile> profiles = new ArrayList<>();
        AtomicReference<Records.@Nullable Row> last = new AtomicReference<>();
        add(profiles, Collections.nCopies(header.width(), null), file, header.line());
        reader.read(file, Long.MAX_VALUE, step, (line, cells) -> {
            if (line > header.line()) {
                add(profiles, cells, file, line);
                last.set(row(line, cells, 0));
            }
        });
        return new FileProfile(
                file,
                ',',
                null,
                FileProfile.fields(header, profiles),
                (again, visitor) -> reader.read(file, Long.MAX_VALUE, again, (line, cells) -> {
                    if (line > header.line()) {
                        visitor.accept(row(line, cells, 0));
                    }
                }),
                FileProfile.notes(file, layout, last.get()));
    }

    /** Finds the header in the first rows as they would stand in a CSV file: equally wide, and with gaps as empty rows. */
    private static Layout layout(Path file, CellReader.Grid reader, Step step) {
        Map<Long, List<@Nullable Cell>> first = new TreeMap<>();
        reader.read(file, Layout.SAMPLE_ROWS, step, first::put);
        // Two empty cells beside it are what mark a title.
        int width = first.values().stream().mapToInt(List::size).reduce(3, Math::max);
        List<Records.Row> sample = new ArrayList<>();
        first.forEach((line, cells) -> {
            if (!first.containsKey(line - 1)) {
                sample.add(row(line - 1, List.of(), width));
            }
            sample.add(row(line, cells, width));
        });
        return Layout.ofSheet(file, sample)
                .orElseThrow(() ->
                        FileErrors.malformed(file, "its first sheet is empty", "move the table to the first sheet"));
    }

    private static void add(List<ColumnProfile> profiles, List<@Nullable Cell> cells, Path file, long line) {
        for (int index = 0; index < cells.size(); index++) {
            if (index == profiles.size()) {
                profiles.add(new ColumnProfile());
            }
            Cell cell = cells.get(index);
            if (cell != null) {
                profiles.get(index).add(cell, file, line);
            }
        }
    }

    private static Records.Row row(long line, List<@Nullable Cell> cells, int width) {
        List<@Nullable String> texts = new ArrayList<>();
        for (int index = 0; index < Math.max(width, cells.size()); index++) {
            Cell cell = index < cells.size() ? cells.get(index) : null;
            texts.add(cell == null ? null : cell.text());
        }
        return new Records.Row(line, texts);
    }

    @Override
    public void close() {
        inferred.close();
    }
}
