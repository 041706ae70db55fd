package dev.dvt.connectors.arrow;

import dev.dvt.connectors.files.StoredRows;
import dev.dvt.federation.connector.Step;
import dev.dvt.federation.types.Batches;
import dev.dvt.federation.types.Column;
import dev.dvt.federation.types.DataType;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import org.apache.arrow.vector.VectorLoader;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.VectorUnloader;
import org.apache.arrow.vector.ipc.ArrowFileWriter;
import org.apache.arrow.vector.ipc.message.ArrowRecordBatch;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;

/** Writes Arrow IPC in its file form, uncompressed, so that readers can map it. */
public final class IpcWriter implements StoredRows.Writer {
    @Override
    public DataType stored(DataType type) {
        return type;
    }

    @Override
    public StoredRows.Sink open(Path file, List<Column> columns, Step step) throws IOException {
        List<Field> fields = new ArrayList<>();
        for (Field field : Batches.schema(columns).getFields()) {
            fields.add(new Field(columns.get(fields.size()).name(), field.getFieldType(), field.getChildren()));
        }
        FileChannel channel = FileChannel.open(
                file, StandardOpenOption.CREATE, StandardOpenOption.WRITE, StandardOpenOption.TRUNCATE_EXISTING);
        VectorSchemaRoot named = VectorSchemaRoot.create(new Schema(fields), Batches.allocator());
        ArrowFileWriter out = new ArrowFileWriter(named, null, channel);
        return new StoredRows.Sink() {
            @Override
            public void write(VectorSchemaRoot batch) throws IOException {
                try (ArrowRecordBatch buffers = new VectorUnloader(batch).getRecordBatch()) {
                    new VectorLoader(named).load(buffers);
                }
                out.writeBatch();
            }

            @Override
            public void close() throws IOException {
                try (channel;
                        named) {
                    out.end();
                }
            }
        };
    }
}
