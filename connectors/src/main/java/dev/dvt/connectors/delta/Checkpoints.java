package dev.dvt.connectors.delta;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dvt.connectors.files.Scratch;
import dev.dvt.connectors.lake.Field;
import dev.dvt.connectors.lake.FileRows;
import dev.dvt.connectors.lake.StoredObject;
import dev.dvt.connectors.lake.TableFile;
import dev.dvt.federation.connector.Filter;
import dev.dvt.federation.connector.Step;
import dev.dvt.federation.duck.Duck;
import dev.dvt.federation.duck.DuckSession;
import dev.dvt.federation.names.Naming;
import io.delta.kernel.data.FilteredColumnarBatch;
import io.delta.kernel.data.Row;
import io.delta.kernel.defaults.internal.data.DefaultJsonRow;
import io.delta.kernel.defaults.internal.data.DefaultRowBasedColumnarBatch;
import io.delta.kernel.defaults.internal.json.JsonUtils;
import io.delta.kernel.engine.FileReadResult;
import io.delta.kernel.engine.ParquetHandler;
import io.delta.kernel.expressions.Column;
import io.delta.kernel.expressions.Predicate;
import io.delta.kernel.internal.util.Utils;
import io.delta.kernel.types.StructType;
import io.delta.kernel.utils.CloseableIterator;
import io.delta.kernel.utils.DataFileStatus;
import io.delta.kernel.utils.FileStatus;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.StringJoiner;

/** Reads and writes the log's Parquet files with DuckDB. Their rows pass to and from Kernel as JSON, like a commit's. */
record Checkpoints(LogFiles log, Step step) implements ParquetHandler {
    private static final ObjectMapper JSON = new ObjectMapper();

    @Override
    public CloseableIterator<FileReadResult> readParquetFiles(
            CloseableIterator<FileStatus> files, StructType schema, Optional<Predicate> hint) {
        return files.map(file -> new FileReadResult(
                new DefaultRowBasedColumnarBatch(schema, read(file.getPath(), schema)), file.getPath()));
    }

    private List<Row> read(String path, StructType schema) {
        List<Field> fields = DeltaTypes.fields(schema, false);
        StringJoiner action = new StringJoiner(", ", "to_json(struct_pack(", "))");
        StringJoiner wanted = new StringJoiner(" OR ");
        for (int index = 0; index < fields.size(); index++) {
            action.add(Naming.DUCKDB.quote(fields.get(index).name()) + " := " + FileRows.value(index));
            wanted.add(FileRows.value(index) + " IS NOT NULL");
        }
        Duck duck = log.folder().duck();
        try (FileRows reader = new FileRows(duck, step);
                DuckSession session = duck.session(step)) {
            String rows = reader.live(List.of(new TableFile.Plain(log.object(path))), fields, false, Filter.EVERY_ROW);
            return session.query(
                    "read " + log.object(path).url(),
                    "SELECT " + action + "::VARCHAR FROM (" + rows + ") WHERE " + wanted,
                    row -> parse(row.getString(1), schema));
        }
    }

    private static Row parse(String json, StructType schema) {
        try {
            return new DefaultJsonRow(JSON.readValue(json, ObjectNode.class), schema);
        } catch (JsonProcessingException impossible) {
            throw new IllegalStateException(impossible);
        }
    }

    @Override
    public void writeParquetFileAtomically(String path, CloseableIterator<FilteredColumnarBatch> batches)
            throws IOException {
        StoredObject checkpoint = log.object(path);
        try (Scratch scratch = log.folder().local().scratch();
                DuckSession session = log.folder().duck().session(step)) {
            Path lines = scratch.file("actions");
            StructType schema = new StructType();
            try (Writer out = Files.newBufferedWriter(lines);
                    CloseableIterator<Row> rows = Utils.intoRows(batches)) {
                while (rows.hasNext()) {
                    Row row = rows.next();
                    schema = row.getSchema();
                    out.append(JsonUtils.rowToJson(row)).append('\n');
                }
            }
            String columns = DeltaTypes.fields(schema, false).stream()
                    .map(field -> Duck.literal(field.name()) + ": "
                            + Duck.literal(field.type().sql()))
                    .collect(joining(", "));
            Path file = scratch.file("checkpoint");
            session.execute(
                    "write " + checkpoint.url(),
                    "COPY (FROM read_json(" + Duck.pathLiteral(lines)
                            + ", format = 'newline_delimited', hive_partitioning = false, columns = {" + columns
                            + "})) TO "
                            + Duck.literal(file.toString()) + " (FORMAT parquet)");
            if (!checkpoint.bucket().uploadIf(checkpoint.key(), file, null, null)) {
                throw new FileAlreadyExistsException(path);
            }
        }
    }

    @Override
    public CloseableIterator<DataFileStatus> writeParquetFiles(
            String folder, CloseableIterator<FilteredColumnarBatch> batches, List<Column> statistics) {
        throw new UnsupportedOperationException("DVT writes data files itself");
    }
}
