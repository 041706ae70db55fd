package dev.dvt.connectors.bucket;

import static java.util.stream.Collectors.joining;

import dev.dvt.connectors.files.DataFile;
import dev.dvt.connectors.files.DuckColumn;
import dev.dvt.connectors.files.Scratch;
import dev.dvt.federation.compute.ParquetFile;
import dev.dvt.federation.connector.Rows;
import dev.dvt.federation.connector.Step;
import dev.dvt.federation.duck.Duck;
import dev.dvt.federation.duck.DuckRows;
import dev.dvt.federation.duck.DuckSession;
import dev.dvt.federation.incremental.ColumnSetting;
import dev.dvt.federation.names.Address;
import dev.dvt.federation.store.LocalFiles;
import dev.dvt.federation.types.Batches;
import dev.dvt.federation.types.Column;
import dev.dvt.federation.types.Kind;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Splits a load's rows by the model's {@code partition_by}, on disk and so in flat memory. */
public final class PartitionedRows {
    /** Takes one partition. */
    public interface Sink {
        /**
         * @param values those of the partition columns, in DuckDB's text
         * @param rows the table's other columns, in its order. The caller closes them
         */
        void accept(List<@Nullable String> values, Rows rows);
    }

    private static final int MOST_PARTITIONS = 10_000;
    private static final Set<Kind> UNFIT = EnumSet.of(
            Kind.FLOAT,
            Kind.DOUBLE,
            Kind.BLOB,
            Kind.JSON,
            Kind.INTERVAL,
            Kind.TIMETZ,
            Kind.LIST,
            Kind.STRUCT,
            Kind.MAP);

    private final Duck duck;
    private final Address address;
    private final List<Column> table;
    private final Scratch scratch;
    private final Step step;
    private final List<String> keys;
    private final String action;

    public PartitionedRows(Duck duck, Address address, List<Column> table, Scratch scratch, Step step) {
        this.duck = duck;
        this.address = address;
        this.table = table;
        this.scratch = scratch;
        this.step = step;
        keys = columns(address, table);
        action = "partition " + address;
    }

    /** The partition columns as the table spells them. Refuses those that cannot name a folder. */
    public static List<String> columns(Address address, List<Column> table) {
        List<String> keys =
                ColumnSetting.findAll(
                                address.partitionBy(),
                                "partition_by",
                                table.stream().map(Column::name).toList())
                        .stream()
                        .distinct()
                        .toList();
        for (Column column : table) {
            if (keys.contains(column.name()) && UNFIT.contains(column.type().kind())) {
                throw Place.invalid(
                        address,
                        "a column of type " + column.type().sql() + " cannot name a partition: " + column.name(),
                        "partition by text, a whole number or a date");
            }
        }
        if (keys.size() == table.size()) {
            throw Place.invalid(
                    address,
                    "partition_by leaves no column for the files: " + String.join(", ", keys),
                    "partition by fewer columns");
        }
        return keys;
    }

    /**
     * Gives out at least one partition: where there are no rows, an empty one of NULLs.
     *
     * @param given the columns of the rows. Those of the table that they lack are NULL
     */
    public void forEach(List<Column> given, Rows rows, Sink sink) {
        if (keys.isEmpty() && given.equals(table)) {
            sink.accept(List.of(), rows);
            return;
        }
        ParquetFile draft = new ParquetFile(scratch.file(""), "unpartitioned");
        try (DuckSession session = duck.session(step)) {
            long count = draft.write(session, action, rows);
            List<String> names = given.stream().map(Column::name).toList();
            Function<Column, String> carried = column -> DuckColumn.cast(
                    names.contains(column.name()) ? Batches.fieldName(names.indexOf(column.name())) : "NULL",
                    column.type().carrierSql());
            List<Column> stored = table.stream()
                    .filter(column -> !keys.contains(column.name()))
                    .toList();
            String values = IntStream.range(0, stored.size())
                    .mapToObj(index -> carried.apply(stored.get(index)) + " AS v" + index)
                    .collect(joining(", "));
            if (keys.isEmpty() || count == 0) {
                give(
                        Collections.nCopies(keys.size(), null),
                        "SELECT " + values + " FROM " + draft.scanSql(),
                        stored,
                        sink);
                return;
            }
            String texts = keys.stream()
                    .flatMap(
                            key -> table.stream().filter(column -> column.name().equals(key)))
                    .map(column -> DuckColumn.cast(
                            DuckColumn.cast(carried.apply(column), column.type().sql()), "VARCHAR"))
                    .collect(joining(", "));
            split(session, draft, values, texts, stored, sink);
        } finally {
            draft.delete();
        }
    }

    /** DuckDB's own folders are named by a digest, so that none depends on how it spells or escapes a value. */
    private void split(
            DuckSession session, ParquetFile draft, String values, String texts, List<Column> stored, Sink sink) {
        String digest = "md5(to_json([" + texts + "]))";
        List<List<@Nullable String>> partitions = session.query(
                action,
                "SELECT " + digest + ", " + texts + " FROM " + draft.scanSql() + " GROUP BY ALL ORDER BY ALL LIMIT "
                        + (MOST_PARTITIONS + 1),
                row -> {
                    List<@Nullable String> cells = new ArrayList<>();
                    for (int column = 1; column <= keys.size() + 1; column++) {
                        cells.add(row.getString(column));
                    }
                    return cells;
                });
        if (partitions.size() > MOST_PARTITIONS) {
            throw Place.invalid(
                    address,
                    "one load has more than " + MOST_PARTITIONS + " partitions by: " + String.join(", ", keys),
                    "partition by coarser values, such as a month");
        }
        Path folder = scratch.file("partitions");
        session.execute(
                action,
                "COPY (SELECT " + values + ", " + digest + " AS part FROM " + draft.scanSql() + ") TO "
                        + Duck.literal(folder.toString())
                        + " (FORMAT parquet, COMPRESSION lz4_raw, DICTIONARY_SIZE_LIMIT 0, PARTITION_BY (part))");
        for (List<@Nullable String> partition : partitions) {
            Path own = folder.resolve("part=" + partition.getFirst());
            give(
                    partition.subList(1, partition.size()),
                    "FROM read_parquet(" + DataFile.literal(LocalFiles.children(own)) + ", hive_partitioning = false)",
                    stored,
                    sink);
            LocalFiles.deleteTree(own);
        }
    }

    private void give(List<@Nullable String> values, String query, List<Column> stored, Sink sink) {
        try (Rows rows = new DuckRows(duck, action, query, stored, step, () -> {})) {
            sink.accept(values, rows);
        }
    }
}
