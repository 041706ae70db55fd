package dev.dvt.connectors.seeds;

import dev.dvt.connectors.Formats;
import dev.dvt.connectors.csv.CsvSettings;
import dev.dvt.connectors.files.DataFile;
import dev.dvt.connectors.files.DuckTable;
import dev.dvt.connectors.files.FileFormat;
import dev.dvt.federation.connector.SourceTable;
import dev.dvt.federation.connector.Step;
import dev.dvt.federation.duck.Duck;
import dev.dvt.federation.duck.DuckSession;
import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.error.ErrorCode;
import dev.dvt.federation.model.Seed;
import dev.dvt.federation.names.Address;
import dev.dvt.federation.names.Relation;
import dev.dvt.federation.types.Column;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** Reads the files of seeds as tables with their final names and types. Closing it removes any copies that it made. */
public final class SeedFiles implements AutoCloseable {
    /** In lower case. A file's extension may be in any. */
    public static final Set<String> EXTENSIONS =
            Set.of("csv", "tsv", "parquet", "json", "jsonl", "ndjson", "avro", "arrow", "ipc", "feather", "xlsx");

    private record Key(Path file, @Nullable Character delimiter, SeedColumns columns) {}

    private final Duck duck;
    private final Map<Key, FileFormat> formats = new ConcurrentHashMap<>();

    public SeedFiles(Duck duck) {
        this.duck = duck;
    }

    /**
     * Reads the whole file to find its types, unless this object has done so and the file is unchanged. A value that
     * its declared type does not hold fails the read.
     *
     * @param declare makes the column to give out from its final name and its entry in column_types
     */
    public SourceTable open(Path file, Seed seed, BiFunction<String, String, Column> declare, Step step) {
        if (!Files.isRegularFile(file)) {
            throw new DvtException(
                    ErrorCode.TABLE_NOT_FOUND, "Cannot find the file of a seed: " + file, "restore the file");
        }
        SeedColumns columns = SeedColumns.of(seed, declare);
        FileFormat format = formats.computeIfAbsent(new Key(file, delimiter(seed), columns), this::format);
        return new DuckTable(
                duck,
                new Address("disk", new Relation(null, null, seed.file())),
                reading -> {
                    try (DuckSession session = duck.session(reading)) {
                        DataFile data =
                                format.open(List.of(file), session, reading).getFirst();
                        return new DuckTable.Snapshot(
                                columns.apply(data.reader().columns()),
                                data.reader().from(List.of(data.path())),
                                () -> {});
                    }
                },
                step);
    }

    private static @Nullable Character delimiter(Seed seed) {
        String delimiter = seed.delimiter();
        if (delimiter == null) {
            return null;
        }
        if (!delimiter.matches("[\\p{ASCII}&&[^\"\r\n\\x00]]")) {
            throw new DvtException(
                    ErrorCode.INVALID_CONFIG,
                    "Cannot read " + seed.file()
                            + ", its delimiter is not one ASCII character, or is a quote or line end: " + delimiter,
                    "set a delimiter such as \";\", or \"\\t\" in double quotes for a tab");
        }
        return delimiter.charAt(0);
    }

    private FileFormat format(Key key) {
        String name = key.file().getFileName().toString();
        String extension = name.substring(name.lastIndexOf('.') + 1);
        CsvSettings settings = CsvSettings.of(new CsvSettings.SeedRules(key.delimiter(), key.columns()::declaredType));
        return Formats.all(settings, duck).stream()
                .filter(format -> format.name().equalsIgnoreCase(extension))
                .findFirst()
                .orElseThrow(() -> new DvtException(
                        ErrorCode.NOT_SUPPORTED,
                        "Cannot read a seed, its format is not known: " + name,
                        "use one of " + String.join(", ", new TreeSet<>(EXTENSIONS))));
    }

    @Override
    public void close() {
        formats.values().forEach(FileFormat::close);
    }
}
