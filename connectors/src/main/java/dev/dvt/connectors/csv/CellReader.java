package dev.dvt.connectors.csv;

import dev.dvt.federation.connector.Step;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads a whole file of {@link Cell}s, as often as asked. A cell is null for NULL, and a row may end early. */
public sealed interface CellReader {
    interface Sink {
        void add(long line, List<@Nullable Cell> cells);
    }

    /** For files that name each value's column. */
    non-sealed interface Keyed extends CellReader {
        /** Returns the names of the columns. */
        List<String> read(Path file, Step step, Sink rows);
    }

    /** For files whose header is one of the rows, and may stand below a title. */
    non-sealed interface Grid extends CellReader {
        /** Leaves out empty rows. */
        void read(Path file, long maxRows, Step step, Sink rows);
    }
}
