package dev.dvt.connectors.bucket;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import dev.dvt.connectors.files.DataFile;
import dev.dvt.connectors.files.DuckColumn;
import dev.dvt.connectors.files.DuckTable;
import dev.dvt.connectors.files.FileFormat;
import dev.dvt.connectors.files.FileUnion;
import dev.dvt.connectors.files.OriginalNames;
import dev.dvt.connectors.files.Partitions;
import dev.dvt.connectors.files.Provenance;
import dev.dvt.connectors.files.Zones;
import dev.dvt.federation.connector.Step;
import dev.dvt.federation.duck.Duck;
import dev.dvt.federation.duck.DuckSession;
import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.error.ErrorCode;
import dev.dvt.federation.names.Naming;
import dev.dvt.federation.store.Bucket.Entry;
import dev.dvt.federation.types.Column;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** Brings what a read needs of a table's files to DuckDB, and no more. */
record FileReading(Shelf shelf, Records records, DuckTable.Wanted wanted, Step step) {
    /** @param path what all keys start with. Only the folders below it are partitions */
    DuckTable.Snapshot plain(List<Entry> files, FileFormat format, String path) {
        List<String> below =
                files.stream().map(file -> file.key().substring(path.length())).toList();
        return Unchanged.reading(shelf, files, () -> {
            List<Optional<Provenance>> landed = records.inSidecars(files, format, step);
            List<Path> paths = format.embedsProvenance()
                    ? Transfers.map(files, step, file -> parquet(file).outline())
                    : shelf.local().fetch(files, step);
            List<DataFile> opened =
                    open(files, paths, format, index -> landed.get(index).map(Provenance::columns));
            Zones zones = new Zones(wanted.filter(), wanted.table());
            List<Optional<Path>> read =
                    Transfers.map(IntStream.range(0, files.size()).boxed().toList(), step, index -> {
                        Map<String, Optional<String>> place = Partitions.byKey(below.get(index));
                        opened.get(index)
                                .reader()
                                .columns()
                                .forEach(own ->
                                        place.remove(Naming.key(own.column().name())));
                        if (wanted.columns().isEmpty() || !zones.mayHold(place)) {
                            return Optional.empty();
                        }
                        return Optional.of(
                                format.embedsProvenance()
                                        ? parquet(files.get(index)).excerpt(wanted.columns(), zones)
                                        : opened.get(index).path());
                    });
            return FileUnion.of(opened, Partitions.of(below), read);
        });
    }

    /** The manifest has the columns and each file's partition, so no file is opened that is not read. */
    DuckTable.Snapshot parts(PartFolder folder, Manifest manifest) {
        if (!wanted.columns().isEmpty() && !folder.lost().isEmpty()) {
            step.note("Reading without " + folder.lost().size() + " deleted files, such as "
                    + shelf.local().url(folder.lost().getFirst()));
        }
        List<Column> columns = manifest.provenance().columns();
        Zones zones = new Zones(wanted.filter(), columns);
        List<Manifest.Part> parts = manifest.parts().stream()
                .filter(part -> !wanted.columns().isEmpty() && zones.mayHold(place(manifest, part)))
                .toList();
        if (parts.isEmpty()) {
            return new DuckTable.Snapshot(
                    columns.stream()
                            .map(column -> new DuckColumn(
                                    column,
                                    DuckColumn.cast("NULL", column.type().sql())))
                            .toList(),
                    "range(0)",
                    () -> {});
        }
        parts.forEach(part -> requireIntact(folder.file(part), part));
        List<Entry> files = parts.stream().map(folder::file).toList();
        FileFormat format = shelf.format(manifest.format())
                .orElseThrow(() -> Unchanged.changed(shelf.local().url(folder.prefix())));
        List<Path> paths = format.embedsProvenance()
                ? Transfers.map(files, step, file -> parquet(file).excerpt(wanted.columns(), zones))
                : shelf.local().fetch(files, step);
        LocalObjects.Held held = shelf.local().hold(files, paths);
        try {
            DuckTable.Snapshot union = FileUnion.of(
                    open(
                            files,
                            held.files(),
                            format,
                            _ -> Optional.of(manifest.stored()).filter(_ -> !format.embedsProvenance())),
                    parts.stream().map(part -> constants(manifest, part)).toList());
            Map<String, DuckColumn> byName = union.columns().stream()
                    .collect(toMap(column -> column.column().name(), column -> column));
            return new DuckTable.Snapshot(
                    columns.stream()
                            .map(column -> new DuckColumn(
                                    column,
                                    requireNonNull(byName.get(column.name())).value()))
                            .toList(),
                    union.from(),
                    held.release());
        } catch (RuntimeException failure) {
            held.release().run();
            throw failure;
        }
    }

    private void requireIntact(Entry file, Manifest.Part part) {
        if (file.size() != part.bytes()) {
            throw new DvtException(
                    ErrorCode.MALFORMED_FILE,
                    "Cannot read a file of a model, it has been edited: "
                            + shelf.local().url(file.key()),
                    "run the model with --full-refresh");
        }
    }

    private static Map<String, Optional<String>> place(Manifest manifest, Manifest.Part part) {
        return IntStream.range(0, part.values().size())
                .boxed()
                .collect(toMap(
                        index -> Naming.key(manifest.partitionBy().get(index)),
                        index -> Optional.ofNullable(part.values().get(index))));
    }

    private static List<DuckColumn> constants(Manifest manifest, Manifest.Part part) {
        return manifest.provenance().columns().stream()
                .filter(column -> manifest.partitionBy().contains(column.name()))
                .map(column -> {
                    String value = part.values().get(manifest.partitionBy().indexOf(column.name()));
                    return new DuckColumn(
                            column,
                            DuckColumn.cast(
                                    value == null ? "NULL" : Duck.literal(value),
                                    column.type().sql()));
                })
                .toList();
    }

    private ParquetObject parquet(Entry file) {
        return new ParquetObject(shelf.local(), file, step);
    }

    /** @param landed the recorded columns of the file at an index, if the format cannot state them */
    private List<DataFile> open(
            List<Entry> files, List<Path> paths, FileFormat format, IntFunction<Optional<List<Column>>> landed) {
        Map<Path, String> names = new HashMap<>();
        IntStream.range(0, files.size())
                .forEach(index -> names.put(
                        paths.get(index), shelf.local().url(files.get(index).key())));
        return new OriginalNames(names).open(step, opening -> {
            try (DuckSession session = shelf.duck().session(step)) {
                List<Path> others = IntStream.range(0, paths.size())
                        .filter(index -> landed.apply(index).isEmpty())
                        .mapToObj(paths::get)
                        .toList();
                Iterator<DataFile> inferred =
                        (others.isEmpty() ? List.<DataFile>of() : format.open(others, session, opening)).iterator();
                return IntStream.range(0, paths.size())
                        .mapToObj(index -> landed.apply(index)
                                .map(columns -> format.openLanded(paths.get(index), columns, session, opening))
                                .orElseGet(inferred::next))
                        .toList();
            }
        });
    }
}
