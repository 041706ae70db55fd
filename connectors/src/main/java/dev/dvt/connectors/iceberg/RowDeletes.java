package dev.dvt.connectors.iceberg;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;

import dev.dvt.connectors.lake.Field;
import dev.dvt.connectors.lake.FileRows;
import dev.dvt.connectors.lake.TableFile;
import dev.dvt.federation.connector.Filter;
import dev.dvt.federation.duck.Duck;
import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.error.ErrorCode;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.util.StructLikeWrapper;

/** Takes out of some data files' rows those that delete files name, by position or by equal values. */
record RowDeletes(IcebergVersion version, FileRows reader, List<FileScanTask> tasks) {
    private static final String EVERYWHERE = "-1";

    /** @param files those of the tasks, in their order */
    String rows(List<TableFile> files, List<Field> wanted, Filter filter) {
        List<Field> read = new ArrayList<>(wanted);
        StringBuilder joins = new StringBuilder();
        List<DeleteFile> positional = deletes(FileContent.POSITION_DELETES);
        if (!positional.isEmpty()) {
            joins.append(byPosition(positional));
        }
        deletes(FileContent.EQUALITY_DELETES).stream()
                .collect(groupingBy(DeleteFile::equalityFieldIds))
                .forEach((ids, deletes) ->
                        joins.append(byEquality(ids.stream().map(this::field).toList(), deletes, read)));
        return "SELECT data.* FROM (" + reader.live(files, read, true, positional.isEmpty() ? filter : Filter.EVERY_ROW)
                + ") AS data" + joins;
    }

    private List<DeleteFile> deletes(FileContent content) {
        Map<String, DeleteFile> distinct = new LinkedHashMap<>();
        tasks.stream()
                .flatMap(task -> task.deletes().stream())
                .filter(file -> file.content() == content && file.format() != FileFormat.PUFFIN)
                .forEach(file -> distinct.putIfAbsent(file.location(), file));
        return List.copyOf(distinct.values());
    }

    private String read(List<DeleteFile> deletes, List<Field> fields) {
        return reader.live(
                deletes.stream()
                        .map(file -> new TableFile.Plain(version.parquet(file)))
                        .toList(),
                fields,
                true,
                Filter.EVERY_ROW);
    }

    private String byPosition(List<DeleteFile> deletes) {
        List<Field> fields = IcebergTypes.fields(
                List.of(MetadataColumns.DELETE_FILE_PATH, MetadataColumns.DELETE_FILE_POS), Map.of());
        String numbers = IntStream.range(0, tasks.size())
                .mapToObj(number -> "(" + number + ", "
                        + Duck.literal(tasks.get(number).file().location()) + ")")
                .collect(joining(", "));
        return " ANTI JOIN (SELECT number, " + FileRows.value(1) + " AS place FROM (" + read(deletes, fields)
                + ") JOIN (VALUES " + numbers
                + ") AS files(number, location) ON location = " + FileRows.value(0) + ") AS gone ON gone.number = data."
                + FileRows.FILE
                + " AND gone.place = data." + FileRows.POSITION;
    }

    /**
     * A delete holds for older files of its own partition or, if it has none, of any.
     *
     * @param read the fields that the data is read with, which gains those of the key
     */
    private String byEquality(List<Field> key, List<DeleteFile> deletes, List<Field> read) {
        Map<List<Object>, Integer> partitions = new HashMap<>();
        Function<ContentFile<?>, String> partition = file -> String.valueOf(partitions.computeIfAbsent(
                List.of(
                        file.specId(),
                        StructLikeWrapper.forType(
                                        version.metadata().spec(file.specId()).partitionType())
                                .set(file.partition())),
                _ -> partitions.size()));
        String alias = "gone" + key.stream().map(field -> "_" + field.id()).collect(joining());
        StringBuilder join = new StringBuilder(" ANTI JOIN (SELECT * EXCLUDE (" + FileRows.FILE + "), "
                + FileRows.perFile(deletes.stream().map(file -> String.valueOf(file.dataSequenceNumber())))
                + " AS sequence, "
                + FileRows.perFile(deletes.stream()
                        .map(file -> version.metadata().spec(file.specId()).isUnpartitioned()
                                ? EVERYWHERE
                                : partition.apply(file)))
                + " AS part FROM (" + read(deletes, key) + ")) AS " + alias + " ON " + alias + ".sequence > "
                + FileRows.perFile(
                        tasks.stream().map(task -> String.valueOf(task.file().dataSequenceNumber())))
                + " AND " + alias + ".part IN (" + EVERYWHERE + ", "
                + FileRows.perFile(tasks.stream().map(task -> partition.apply(task.file()))) + ")");
        for (int index = 0; index < key.size(); index++) {
            if (!read.contains(key.get(index))) {
                read.add(key.get(index));
            }
            join.append(" AND " + alias + "." + FileRows.value(index) + " IS NOT DISTINCT FROM data."
                    + FileRows.value(read.indexOf(key.get(index))));
        }
        return join.toString();
    }

    /** The column may have been dropped since. */
    private Field field(int id) {
        return Stream.concat(Stream.of(version.metadata().schema()), version.metadata().schemas().reversed().stream())
                .map(schema -> schema.asStruct().field(id))
                .filter(Objects::nonNull)
                .map(column -> IcebergTypes.fields(
                                List.of(column), version.metadata().properties())
                        .getFirst())
                .filter(field -> field.unsupported() == null)
                .findFirst()
                .orElseThrow(() -> new DvtException(
                        ErrorCode.NOT_SUPPORTED,
                        "Cannot read " + version.address()
                                + ", it deletes rows by a nested or unreadable field, of id: " + id,
                        "compact the table, so that its delete files are applied"));
    }
}
