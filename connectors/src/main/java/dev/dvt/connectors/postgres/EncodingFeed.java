package dev.dvt.connectors.postgres;

import dev.dvt.federation.connector.Load;
import dev.dvt.federation.connector.MergedSlices;
import dev.dvt.federation.connector.Rows;
import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.error.ErrorCode;
import java.sql.SQLException;
import org.apache.arrow.vector.VectorSchemaRoot;

/** Encodes Arrow batches on the calling thread, while other threads read the next ones. */
record EncodingFeed(Load load, Rows rows) implements CopyFeed {
    @Override
    public void into(CopyWriter writer) throws SQLException {
        ColumnEncoder[] encoders = load.landings().stream()
                .map(landing -> new ColumnEncoder(
                        landing.delivered(),
                        BaseType.declaredAs(Landings.encodable(landing).declaration())
                                .orElseThrow()))
                .toArray(ColumnEncoder[]::new);
        Bytes chunk = new Bytes();
        try (MergedSlices batches = new MergedSlices(rows)) {
            for (VectorSchemaRoot next = batches.next(); next != null; next = batches.next()) {
                try (VectorSchemaRoot batch = next) {
                    for (int column = 0; column < encoders.length; column++) {
                        encoders[column].bind(batch.getVector(column));
                    }
                    for (int row = 0; row < batch.getRowCount(); ) {
                        row = encode(encoders, row, batch.getRowCount(), chunk);
                        writer.write(chunk);
                    }
                }
            }
        }
    }

    /** Refills the chunk from the first row on, and returns the row that comes next. */
    private int encode(ColumnEncoder[] encoders, int first, int rowCount, Bytes chunk) {
        chunk.truncate(0);
        int row = first;
        int column = 0;
        try {
            for (; row < rowCount && chunk.size() < Tuning.CHUNK_BYTES; row++) {
                chunk.putShort(encoders.length);
                for (column = 0; column < encoders.length; column++) {
                    encoders[column].write(row, chunk);
                }
            }
            return row;
        } catch (UnfitValue unfit) {
            throw new DvtException(
                    ErrorCode.UNLANDABLE_VALUE,
                    "Cannot land column " + load.landings().get(column).name() + " of " + load.address() + ", "
                            + unfit.getMessage(),
                    "cast the column in the model, to text or to a type that PostgreSQL holds");
        }
    }
}
