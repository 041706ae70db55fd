package dev.dvt.connectors.mysql;

import dev.dvt.federation.connector.Landing;
import dev.dvt.federation.connector.MergedSlices;
import dev.dvt.federation.connector.Rows;
import dev.dvt.federation.connector.Step;
import java.util.List;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.jspecify.annotations.Nullable;

/** Writes rows as the lines of LOAD DATA, or as the tuples of an INSERT. */
final class RowEncoder implements AutoCloseable {
    private final TextBuffer out = new TextBuffer();
    private final MergedSlices batches;
    private final ValueEncoder[] encoders;
    private final Step step;
    private @Nullable VectorSchemaRoot batch;
    private int batchRows;
    private int nextRow;
    private long rows;

    RowEncoder(List<Landing> landings, Rows source, Step step) {
        this.step = step;
        encoders =
                landings.stream().map(landing -> new ValueEncoder(landing, out)).toArray(ValueEncoder[]::new);
        batches = new MergedSlices(source);
    }

    TextBuffer out() {
        return out;
    }

    /** How many rows have been written. */
    long rows() {
        return rows;
    }

    boolean hasNext() {
        while (nextRow == batchRows) {
            releaseBatch();
            step.throwIfCancelled();
            batch = batches.next();
            if (batch == null) {
                return false;
            }
            batchRows = batch.getRowCount();
            nextRow = 0;
            for (int index = 0; index < encoders.length; index++) {
                encoders[index].bind(batch.getVector(index));
            }
        }
        return true;
    }

    void writeLine() {
        for (int index = 0; index < encoders.length; index++) {
            ValueEncoder encoder = encoders[index];
            if (encoder.isNull(nextRow)) {
                out.add("\\N");
            } else {
                encoder.encode(nextRow);
            }
            out.add(index == encoders.length - 1 ? '\n' : '\t');
        }
        nextRow++;
        rows++;
    }

    void writeTuple() {
        out.add('(');
        for (int index = 0; index < encoders.length; index++) {
            ValueEncoder encoder = encoders[index];
            if (encoder.isNull(nextRow)) {
                out.add("NULL");
            } else {
                out.add(encoder.isBinary() ? "_binary'" : "'");
                encoder.encode(nextRow);
                out.add('\'');
            }
            out.add(index == encoders.length - 1 ? ')' : ',');
        }
        nextRow++;
        rows++;
    }

    private void releaseBatch() {
        if (batch != null) {
            batch.close();
            batch = null;
        }
    }

    @Override
    public void close() {
        releaseBatch();
        batches.close();
    }
}
