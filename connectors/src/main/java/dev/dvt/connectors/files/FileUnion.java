package dev.dvt.connectors.files;

import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.error.ErrorCode;
import dev.dvt.federation.names.Naming;
import dev.dvt.federation.types.Batches;
import dev.dvt.federation.types.Column;
import dev.dvt.federation.types.CommonType;
import dev.dvt.federation.types.DataType;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Files as one table: columns are matched by name, and each gets a type that holds the values of all files. */
public final class FileUnion {
    /** Neighbouring files that are read in one call. */
    private record Branch(DataFile.Reader reader, List<DuckColumn> partition, Path first, List<Path> files) {
        /** By key. A column within the files wins over a partition of the same name. */
        Map<String, DuckColumn> columns() {
            Map<String, DuckColumn> columns = new LinkedHashMap<>();
            Stream.concat(reader.columns().stream(), partition.stream())
                    .forEach(column ->
                            columns.putIfAbsent(Naming.key(column.column().name()), column));
            return columns;
        }
    }

    private FileUnion() {}

    /** Takes for each file the constant columns that its place adds, as {@link Partitions} gives them. */
    public static DuckTable.Snapshot of(List<DataFile> files, List<List<DuckColumn>> partitions) {
        return of(
                files,
                partitions,
                files.stream().map(file -> Optional.of(file.path())).toList());
    }

    /** All files decide the columns. For the rows, each is left out or read from the path given for it. */
    public static DuckTable.Snapshot of(
            List<DataFile> files, List<List<DuckColumn>> partitions, List<Optional<Path>> read) {
        List<Branch> branches = new ArrayList<>();
        for (int index = 0; index < files.size(); index++) {
            DataFile file = files.get(index);
            if (branches.isEmpty()
                    || !branches.getLast().reader().equals(file.reader())
                    || !branches.getLast().partition().equals(partitions.get(index))) {
                branches.add(new Branch(file.reader(), partitions.get(index), file.path(), new ArrayList<>()));
            }
            read.get(index).ifPresent(branches.getLast().files()::add);
        }
        Map<String, DuckColumn> unified = new LinkedHashMap<>();
        for (Branch branch : branches) {
            branch.columns()
                    .forEach((key, column) ->
                            unified.merge(key, column, (known, next) -> unify(known, next, branch.first())));
        }
        List<DuckColumn> columns = new ArrayList<>();
        for (DuckColumn column : unified.values()) {
            columns.add(new DuckColumn(column.column(), Batches.fieldName(columns.size()), column.refusal()));
        }
        List<String> queries = branches.stream()
                .filter(branch -> !branch.files().isEmpty())
                .map(branch -> query(branch, unified))
                .toList();
        List<DuckColumn> nulls = columns.stream()
                .map(column -> widened(DuckColumn.untyped(""), column.column()))
                .toList();
        String none = new DuckTable.Snapshot(nulls, "range(0)", () -> {}).query();
        return new DuckTable.Snapshot(columns, union(queries.isEmpty() ? List.of(none) : queries), () -> {});
    }

    private static DuckColumn unify(DuckColumn known, DuckColumn next, Path file) {
        Column column = known.column();
        if (known.refusal() != null || next.isUntyped()) {
            return known;
        }
        if (next.refusal() != null || known.isUntyped()) {
            return new DuckColumn(next.column().named(column.name()), next.value(), next.refusal());
        }
        DataType other = next.column().type();
        return CommonType.of(column.type(), other)
                .map(type -> new DuckColumn(new Column(column.name(), type), known.value()))
                .orElseGet(() -> DuckColumn.refused(
                        column,
                        new DvtException(
                                ErrorCode.UNREADABLE_VALUE,
                                "Cannot read column " + column.name() + ", no type holds both the "
                                        + column.type().sql() + " of earlier files and the " + other.sql() + " of "
                                        + file,
                                "read these files as separate sources, with a glob in each identifier")));
    }

    private static String query(Branch branch, Map<String, DuckColumn> unified) {
        Map<String, DuckColumn> own = branch.columns();
        List<DuckColumn> columns = new ArrayList<>();
        unified.forEach((key, wanted) -> {
            DuckColumn held = wanted.refusal() == null ? own.get(key) : null;
            columns.add(widened(held == null ? DuckColumn.untyped(key) : held, wanted.column()));
        });
        return new DuckTable.Snapshot(columns, branch.reader().from(branch.files()), () -> {}).query();
    }

    private static DuckColumn widened(DuckColumn held, Column wanted) {
        DataType own = held.column().type();
        return !held.isUntyped() && CommonType.mayRound(own, wanted.type())
                ? DuckColumn.converted(wanted.name(), held.value(), own.sql(), wanted.type())
                : new DuckColumn(
                        wanted, DuckColumn.cast(held.value(), wanted.type().sql()));
    }

    /** A balanced tree, since DuckDB limits how deep a statement may nest. */
    private static String union(List<String> queries) {
        int half = queries.size() / 2;
        return half == 0
                ? "(" + queries.getFirst() + ")"
                : "(" + union(queries.subList(0, half)) + " UNION ALL " + union(queries.subList(half, queries.size()))
                        + ")";
    }
}
