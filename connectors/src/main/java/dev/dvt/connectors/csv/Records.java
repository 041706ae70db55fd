package dev.dvt.connectors.csv;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import de.siegmar.fastcsv.reader.AbstractBaseCsvCallbackHandler;
import de.siegmar.fastcsv.reader.CsvParseException;
import de.siegmar.fastcsv.reader.CsvReader;
import de.siegmar.fastcsv.reader.FieldMismatchStrategy;
import dev.dvt.connectors.files.FileErrors;
import dev.dvt.connectors.files.TextFiles;
import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.error.ErrorCode;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The records of a UTF-8 file, whatever its line ends. */
final class Records implements AutoCloseable {
    /**
     * @param line where the record starts
     * @param cells null for an unquoted empty cell
     */
    record Row(long line, List<@Nullable String> cells) {
        boolean isBlank(int index) {
            String cell = index < cells.size() ? cells.get(index) : null;
            return cell == null || cell.isBlank();
        }

        /** The number of cells up to the last that holds anything. */
        int width() {
            int width = cells.size();
            while (width > 0 && isBlank(width - 1)) {
                width--;
            }
            return width;
        }

        String joined(char separator) {
            return cells.stream().map(cell -> cell == null ? "" : cell).collect(joining(String.valueOf(separator)));
        }

        String text(int index) {
            return isBlank(index) ? "" : requireNonNull(cells.get(index)).strip();
        }
    }

    private static final int MAX_CELL_CHARACTERS = 1 << 27;

    private final Path file;
    private final BufferedReader text;
    private final Iterator<Row> rows;

    /**
     * @param padded whether a space follows each separator, and is no part of the cell
     * @param strict whether the file is known to have no spaces around quoted cells, which allows a faster parser
     */
    Records(Path file, char separator, boolean padded, boolean strict) throws IOException {
        this.file = file;
        text = TextFiles.open(file);
        rows = CsvReader.builder()
                .fieldSeparator(separator)
                // No line is a comment, but the library refuses a separator that equals its comment character.
                .commentCharacter('\0')
                .skipEmptyLines(false)
                .extraFieldStrategy(FieldMismatchStrategy.IGNORE)
                .missingFieldStrategy(FieldMismatchStrategy.IGNORE)
                .allowUnclosedQuote(false)
                .trimWhitespacesAroundQuotes(!strict)
                .maxBufferSize(MAX_CELL_CHARACTERS)
                .build(new RowBuilder(padded), text)
                .iterator();
    }

    /** Null after the last. */
    @Nullable
    Row next() {
        try {
            return rows.hasNext() ? rows.next() : null;
        } catch (UncheckedIOException failure) {
            throw FileErrors.unreadable(file, requireNonNull(failure.getCause()));
        } catch (CsvParseException failure) {
            Throwable reason = requireNonNullElse(failure.getCause(), failure);
            throw new DvtException(
                    ErrorCode.MALFORMED_FILE,
                    "Cannot read " + file + ", its quotes do not pair up: " + reason.getMessage(),
                    "enclose the whole cell in double quotes, and double each quote within it",
                    failure);
        }
    }

    @Override
    public void close() throws IOException {
        text.close();
    }

    private static final class RowBuilder extends AbstractBaseCsvCallbackHandler<Row> {
        private final boolean padded;
        private List<@Nullable String> cells = new ArrayList<>();

        RowBuilder(boolean padded) {
            this.padded = padded;
        }

        @Override
        protected void handleBegin(long line) {
            cells = new ArrayList<>(cells.size());
        }

        @Override
        protected void handleField(int index, char[] buffer, int offset, int length, boolean quoted) {
            int padding = padded && !quoted && index > 0 && length > 0 && buffer[offset] == ' ' ? 1 : 0;
            cells.add(length == padding && !quoted ? null : new String(buffer, offset + padding, length - padding));
        }

        @Override
        protected Row buildRecord() {
            return new Row(getStartingLineNumber(), cells);
        }
    }
}
