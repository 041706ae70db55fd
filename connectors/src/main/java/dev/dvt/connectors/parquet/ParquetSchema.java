package dev.dvt.connectors.parquet;

import dev.dvt.connectors.files.DataFile;
import dev.dvt.connectors.files.DuckColumn;
import dev.dvt.connectors.files.Provenance;
import dev.dvt.federation.connector.Landed;
import dev.dvt.federation.duck.Duck;
import dev.dvt.federation.duck.DuckSession;
import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.error.ErrorCode;
import dev.dvt.federation.types.Batches;
import dev.dvt.federation.types.Column;
import dev.dvt.federation.types.DataType;
import dev.dvt.federation.types.Kind;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * What a file's footer says of its columns.
 *
 * @param nodes the tree of the schema, parents first, without its root
 * @param landed the columns that DVT recorded; empty in another tool's file
 */
record ParquetSchema(List<Node> nodes, List<Column> landed) {
    record Node(String name, String storage, int children, int precision, int scale, String duckDbType) {}

    private static final String ACTION = "read Parquet";

    /** Writers leave NaN out of their statistics, and INT96 holds more digits than one timestamp type does. */
    private static final String OPTIONS = "can_have_nan = true, int96_as = 'struct'";

    static List<ParquetSchema> of(List<Path> files, DuckSession session) {
        String paths = DataFile.literal(files);
        Map<Path, List<Node>> nodes = new HashMap<>();
        session.query(
                ACTION,
                "SELECT file_name, name, coalesce(type, ''), num_children, precision, scale, coalesce(duckdb_type, '')"
                        + " FROM parquet_schema(" + paths + ") WHERE column_id > 0 ORDER BY column_id",
                row -> nodes.computeIfAbsent(Path.of(row.getString(1)), _ -> new ArrayList<>())
                        .add(new Node(
                                row.getString(2),
                                row.getString(3),
                                row.getInt(4),
                                row.getInt(5),
                                row.getInt(6),
                                row.getString(7))));
        Map<Path, List<Column>> landed = new HashMap<>();
        session.query(
                        ACTION,
                        "SELECT file_name, decode(value) FROM parquet_kv_metadata(" + paths + ") WHERE key = "
                                + Duck.literal(ParquetFormat.PROVENANCE_KEY),
                        row -> Map.entry(Path.of(row.getString(1)), Provenance.parse(row.getString(2))))
                .forEach(entry -> entry.getValue().ifPresent(found -> landed.put(entry.getKey(), found.columns())));
        return files.stream()
                .map(file ->
                        new ParquetSchema(nodes.getOrDefault(file, List.of()), landed.getOrDefault(file, List.of())))
                .toList();
    }

    /** Takes any one of the files that have this schema. */
    DataFile.Reader reader(Path file, DuckSession session) {
        String call = new DataFile.Reader("read_parquet", OPTIONS, List.of()).call(List.of(file));
        List<DuckColumn> columns = new ArrayList<>();
        int start = 0;
        for (Landed.Declared declared : session.query(
                ACTION, "DESCRIBE FROM " + call, row -> new Landed.Declared(row.getString(1), row.getString(2)))) {
            int end = start;
            for (int open = 1; open > 0; end++) {
                open += nodes.get(end).children() - 1;
            }
            columns.add(column(declared, Batches.fieldName(columns.size()), nodes.subList(start, end), file));
            start = end;
        }
        return new DataFile.Reader("read_parquet", OPTIONS, columns);
    }

    private DuckColumn column(Landed.Declared declared, String operand, List<Node> tree, Path file) {
        String name = declared.name();
        for (Node node : tree) {
            if (node.precision() > DataType.MAX_DECIMAL_DIGITS) {
                return DuckColumn.refused(
                        new Column(name, DataType.decimal(node.precision(), node.scale())),
                        new DvtException(
                                ErrorCode.UNREADABLE_VALUE,
                                "Cannot read column " + name + " of " + file + ", DuckDB would round a decimal of more"
                                        + " than 38 digits: DECIMAL(" + node.precision() + "," + node.scale() + ")",
                                "leave the column out of the model, or write it with at most 38 digits or as text"));
            }
        }
        if (tree.getFirst().storage().equals("INT96")) {
            DuckColumn time = DuckColumn.declared(name, "TIME_NS", operand + ".time");
            return new DuckColumn(new Column(name, DataType.of(Kind.TIMESTAMP)), operand + ".date + " + time.value());
        }
        DuckColumn stored = DuckColumn.declared(name, declared.declaration(), operand);
        // Tools that rewrite a file carry its metadata along, so the record counts only where it still fits.
        return landed.stream()
                .filter(column -> column.name().equals(name))
                .filter(column ->
                        ParquetWriter.isStoredAs(column.type(), stored.column().type()))
                .findFirst()
                .map(column -> new DuckColumn(
                        column, DuckColumn.cast(operand, column.type().sql())))
                .orElse(stored);
    }
}
