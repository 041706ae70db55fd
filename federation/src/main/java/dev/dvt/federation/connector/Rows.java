package dev.dvt.federation.connector;

import dev.dvt.federation.types.Batches;
import dev.dvt.federation.types.Column;
import java.util.List;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.jspecify.annotations.Nullable;

/**
 * Rows in transit, read once. A target that knows the implementing class may take them in a cheaper form than Arrow.
 */
public interface Rows extends AutoCloseable {
    /** A part of the rows. Its query starts at the first call, so slices may be read in parallel or in turn. */
    interface Slice {
        /**
         * The next batch in the layout of {@link Batches#schema}, or null after the last. The caller closes it. A
         * failure partway is thrown, and never looks like the end.
         */
        @Nullable
        VectorSchemaRoot next();
    }

    List<Column> columns();

    /** At least one. Together they hold each row once. */
    List<Slice> slices();

    /** Stops whatever still runs and gives the connections back. It may be called while a slice is being read. */
    @Override
    void close();
}
