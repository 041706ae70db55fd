package dev.dvt.federation.duck;

import dev.dvt.federation.connector.MergedSlices;
import dev.dvt.federation.connector.Rows;
import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.types.Batches;
import java.io.IOException;
import java.util.Optional;
import org.apache.arrow.vector.VectorLoader;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.VectorUnloader;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.ipc.message.ArrowRecordBatch;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;

/** All slices of some rows as the one Arrow stream that DuckDB pulls from. */
final class MergedReader extends ArrowReader {
    private final Schema schema;
    private final MergedSlices slices;
    private volatile @Nullable DvtException failure;

    MergedReader(Rows rows) {
        super(Batches.allocator());
        schema = Batches.schema(rows.columns());
        slices = new MergedSlices(rows);
    }

    /** Why the stream broke. DuckDB passes on only its text. */
    Optional<DvtException> failure() {
        return Optional.ofNullable(failure);
    }

    @Override
    public boolean loadNextBatch() throws IOException {
        try (VectorSchemaRoot batch = slices.next()) {
            if (batch == null) {
                return false;
            }
            try (ArrowRecordBatch buffers = new VectorUnloader(batch).getRecordBatch()) {
                new VectorLoader(getVectorSchemaRoot()).load(buffers);
            }
            return true;
        } catch (RuntimeException broken) {
            failure = DvtException.from(broken);
            throw new IOException(broken);
        }
    }

    @Override
    public long bytesRead() {
        return 0;
    }

    @Override
    protected Schema readSchema() {
        return schema;
    }

    @Override
    protected void closeReadSource() {
        slices.close();
    }

    /** Both DuckDB and the session call this, in either order. */
    @Override
    public synchronized void close() {
        DuckSession.closeQuietly(super::close);
    }
}
