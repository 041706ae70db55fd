package dev.dvt.connectors.csv;

import static java.util.stream.Collectors.joining;

import dev.dvt.connectors.files.DataFile;
import dev.dvt.connectors.files.DuckColumn;
import dev.dvt.federation.duck.Duck;
import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.types.Batches;
import dev.dvt.federation.types.DataType;
import dev.dvt.federation.types.Kind;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;

/**
 * What DuckDB's reader must be told of a file's bytes.
 *
 * @param strict whether quotes only enclose whole cells and all lines end alike, as that reader requires
 * @param multiline whether a cell holds a line break
 */
record Shape(char separator, boolean strict, boolean carriageReturns, boolean multiline, long longestRecord) {
    private static final int BUFFER_BYTES = 1 << 16;
    private static final long DEFAULT_LINE_BYTES = 2_000_000;

    static Shape of(Path file, char separator) {
        Tally tally = new Tally(separator);
        byte[] buffer = new byte[BUFFER_BYTES];
        try (InputStream bytes = Files.newInputStream(file)) {
            for (int length = bytes.read(buffer); length >= 0; length = bytes.read(buffer)) {
                for (int index = 0; index < length; index++) {
                    tally.add(buffer[index]);
                }
            }
        } catch (IOException failure) {
            throw DvtException.storage("read", file, failure);
        }
        return tally.shape();
    }

    /** Reads each cell as text, so that nothing is guessed. A parallel read must guess where records start. */
    DataFile.Reader reader(List<DuckColumn> columns) {
        return reader(columns, Collections.nCopies(columns.size(), DataType.of(Kind.TEXT)));
    }

    /** Parses cells as the types given, which is faster than a cast from text. */
    DataFile.Reader reader(List<DuckColumn> columns, List<DataType> parsed) {
        String cells = IntStream.range(0, columns.size())
                .mapToObj(index -> Batches.fieldName(index) + ": "
                        + Duck.literal(parsed.get(index).sql()))
                .collect(joining(", ", "{", "}"));
        String options = "auto_detect = false, header = true, quote = '\"', escape = '\"', allow_quoted_nulls = false,"
                + " compression = 'none', delim = " + Duck.literal(String.valueOf(separator)) + ", new_line = "
                + (carriageReturns ? "'\\r\\n'" : "'\\n'") + ", parallel = " + !multiline + ", columns = " + cells;
        boolean oversized = longestRecord >= DEFAULT_LINE_BYTES;
        String sizes = ", max_line_size = " + (longestRecord + 2) + ", buffer_size = " + 2 * (longestRecord + 2);
        return new DataFile.Reader("read_csv", oversized ? options + sizes : options, columns);
    }

    private static final class Tally {
        private final char separator;
        private int previous = '\n';
        private boolean quoted;
        private boolean irregular;
        private boolean multiline;
        private boolean bareFeeds;
        private boolean carriageReturns;
        private long length;
        private long longest;

        Tally(char separator) {
            this.separator = separator;
        }

        void add(byte next) {
            length++;
            if (quoted) {
                quoted = next != '"';
                multiline |= next == '\n' || next == '\r';
            } else if (next == '"') {
                irregular |= previous != separator && previous != '\n' && previous != '"';
                quoted = true;
            } else if (next == '\n') {
                carriageReturns |= previous == '\r';
                bareFeeds |= previous != '\r';
                longest = Math.max(longest, length);
                length = 0;
            } else {
                irregular |= previous == '\r' || (previous == '"' && next != separator && next != '\r');
            }
            previous = next;
        }

        Shape shape() {
            boolean strict = !irregular && !quoted && previous != '\r' && !(bareFeeds && carriageReturns);
            return new Shape(separator, strict, carriageReturns, multiline, Math.max(longest, length));
        }
    }
}
