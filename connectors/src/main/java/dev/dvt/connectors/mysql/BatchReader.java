package dev.dvt.connectors.mysql;

import dev.dvt.federation.names.Address;
import dev.dvt.federation.types.Batches;
import dev.dvt.federation.types.Column;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.types.pojo.Schema;

/** Turns a result's rows into Arrow batches. */
final class BatchReader {
    private static final int NULL_BITMAP_OFFSET = 2;

    private final BinaryResult result;
    private final Schema schema;
    private final ValueDecoder[] decoders;
    private int rows;
    private boolean exhausted;

    BatchReader(Address address, List<Column> columns, BinaryResult result) {
        this.result = result;
        schema = Batches.schema(columns);
        decoders = new ValueDecoder[columns.size()];
        Arrays.setAll(decoders, index -> new ValueDecoder(address, columns.get(index), result.column(index)));
    }

    /** Reads up to a batch of rows, and says how many. */
    int fill() throws SQLException {
        long bytes = 0;
        for (rows = 0; rows < Batches.MAX_ROWS && bytes < Batches.MAX_BYTES; rows++) {
            int length = result.advance();
            if (length == 0) {
                exhausted = true;
                break;
            }
            decode(result.row(), rows);
            bytes += length;
        }
        return rows;
    }

    private void decode(byte[] row, int slot) {
        int position = 1 + (decoders.length + NULL_BITMAP_OFFSET + 7) / 8;
        for (int index = 0; index < decoders.length; index++) {
            int bit = index + NULL_BITMAP_OFFSET;
            if ((row[1 + (bit >> 3)] & (1 << (bit & 7))) == 0) {
                position = decoders[index].decode(row, position, slot);
            } else {
                decoders[index].values().putNull(slot);
            }
        }
    }

    boolean warned() {
        return result.warned();
    }

    boolean isExhausted() {
        return exhausted;
    }

    /** The rows that {@link #fill} read. */
    VectorSchemaRoot take() {
        for (ValueDecoder decoder : decoders) {
            decoder.requireValidText(rows);
        }
        VectorSchemaRoot batch = VectorSchemaRoot.create(schema, Batches.allocator());
        try {
            for (int index = 0; index < decoders.length; index++) {
                decoders[index].values().moveTo(batch.getVector(index), rows);
            }
            batch.setRowCount(rows);
            return batch;
        } catch (RuntimeException failure) {
            batch.close();
            throw failure;
        }
    }
}
