package dev.dvt.connectors.csv;

import static java.util.Objects.requireNonNull;

import dev.dvt.connectors.files.Copies;
import dev.dvt.connectors.files.DataFile;
import dev.dvt.connectors.files.DuckColumn;
import dev.dvt.federation.connector.Step;
import dev.dvt.federation.types.Batches;
import dev.dvt.federation.types.Column;
import dev.dvt.federation.types.DataType;
import dev.dvt.federation.types.Kind;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Gives profiled files their table's types, and hands each to DuckDB as it stands or else as a tidied copy. */
final class InferredFiles implements AutoCloseable {
    private record Tidying(FileProfile profile, List<@Nullable Reading> readings) {}

    private record Copy(Path file, Shape shape) {}

    /** The kinds that DuckDB's CSV reader parses just as its casts do. */
    private static final Set<Kind> PARSED = EnumSet.of(Kind.INTEGER, Kind.BIGINT, Kind.DOUBLE, Kind.DECIMAL, Kind.DATE);

    private final CsvSettings settings;
    private final Copies copies = new Copies();
    private final Map<Tidying, Copy> tidied = new HashMap<>();

    InferredFiles(CsvSettings settings) {
        this.settings = settings;
    }

    List<DataFile> open(List<FileProfile> profiles, Step step) {
        Consumer<String> notes = note -> {
            if (!step.notes().contains(note)) {
                step.note(note);
            }
        };
        // A seed's owner hears of a name that occurs twice.
        List<FileProfile> named = profiles.stream()
                .map(profile -> profile.named(settings.seed() == null))
                .toList();
        named.forEach(profile -> profile.notes().forEach(notes));
        TableTypes types = new TableTypes(named, settings, notes);
        return named.stream().map(profile -> open(profile, types, step)).toList();
    }

    private DataFile open(FileProfile profile, TableTypes types, Step step) {
        List<DuckColumn> columns = new ArrayList<>();
        List<DataType> parsed = new ArrayList<>();
        List<@Nullable Reading> readings = new ArrayList<>();
        boolean respelled = false;
        for (FileProfile.Field field : profile.columns()) {
            TableTypes.Choice choice = types.choice(field.name());
            String value = DuckColumn.cast(
                    Batches.fieldName(columns.size()), choice.type().sql());
            columns.add(
                    field.profile().isEmpty() && settings.seed() == null
                            ? DuckColumn.untyped(field.name())
                            : new DuckColumn(new Column(field.name(), choice.type()), value, choice.refusal()));
            parsed.add(PARSED.contains(choice.type().kind()) ? choice.type() : DataType.of(Kind.TEXT));
            readings.add(choice.reading());
            respelled |= choice.reading() != null
                    && field.profile().extent(choice.reading()).orElseThrow().has(Extent.Trait.RESPELLED);
        }
        if (profile.shape() != null && !respelled) {
            return new DataFile(profile.file(), profile.shape().reader(columns, parsed));
        }
        Copy copy = tidied(profile, readings, step);
        return new DataFile(copy.file(), copy.shape().reader(columns, parsed));
    }

    /** Spells each column's cells by its reading, or for a null leaves them as they are. */
    private synchronized Copy tidied(FileProfile profile, List<@Nullable Reading> readings, Step step) {
        return tidied.computeIfAbsent(new Tidying(profile, readings), _ -> {
            Path file = copies.newFile();
            List<FileProfile.Field> columns = profile.columns();
            try (PlainCopy copy = new PlainCopy(
                    profile.file(),
                    columns.stream().map(FileProfile.Field::name).toList(),
                    file)) {
                profile.rows()
                        .forEach(
                                step,
                                row -> copy.add(index -> {
                                    int position = columns.get(index).position();
                                    String cell = position < row.cells().size()
                                            ? row.cells().get(position)
                                            : null;
                                    Reading reading = readings.get(index);
                                    return cell == null || reading == null
                                            ? cell
                                            : requireNonNull(reading.spell(cell), "the file changed");
                                }));
            }
            return new Copy(file, Shape.of(file, ','));
        });
    }

    @Override
    public void close() {
        copies.close();
    }
}
