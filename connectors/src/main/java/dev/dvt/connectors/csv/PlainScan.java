package dev.dvt.connectors.csv;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.dvt.federation.connector.Step;
import java.io.IOException;
import java.io.InputStream;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.CharBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.CoderResult;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Profiles a plain CSV file in one pass over its bytes, and gives up at the first sign that it is not plain. Only
 * the first cells of each {@link CellPattern} become strings, since further ones would teach the profile nothing.
 */
final class PlainScan {
    private static final VarHandle WORDS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
    private static final int BLOCK_BYTES = 1 << 18;
    private static final long ONES = 0x0101010101010101L;
    private static final long HIGH_BITS = 0x8080808080808080L;
    private static final int NOT_PLAIN = -1;
    private static final int CUT_OFF = -2;

    /** A profile counts cells up to two, to tell a stray cell from a column of text. */
    private static final int CELLS_PER_PATTERN = 2;

    private final Path file;
    private final Layout layout;
    private final ColumnProfile[] profiles;
    private final boolean[] settled;
    private final byte[][] seen;
    private final byte separator;
    private final long separators;

    /** With room for a last line feed, and for a word that is read across the end. */
    private final byte[] block = new byte[BLOCK_BYTES + 2 * Long.BYTES];

    private final CharsetDecoder decoder = UTF_8.newDecoder();
    private final CharBuffer decoded = CharBuffer.allocate(block.length);
    private long line = 1;
    private boolean multiline;
    private boolean bareFeeds;
    private boolean carriageReturns;
    private int lastStart;
    private int lastEnd;
    private long lastLine;
    private Records.@Nullable Row last;

    PlainScan(Path file, Layout layout, List<ColumnProfile> profiles) {
        this.file = file;
        this.layout = layout;
        this.profiles = profiles.toArray(ColumnProfile[]::new);
        settled = new boolean[profiles.size()];
        seen = new byte[profiles.size()][CellPattern.COUNT];
        separator = (byte) layout.separator();
        separators = ONES * separator;
    }

    /** Empty if the file is not plain, in which case the profiles are of no use. */
    Optional<Shape> run(Step step) throws IOException {
        if (layout.header().line() > 1 || layout.padded()) {
            return Optional.empty();
        }
        try (InputStream bytes = Files.newInputStream(file)) {
            int length = 0;
            for (boolean more = true; more; ) {
                step.throwIfCancelled();
                length += bytes.readNBytes(block, length, BLOCK_BYTES - length);
                more = length == BLOCK_BYTES;
                if (!more && length > 0 && block[length - 1] != '\n') {
                    if (block[length - 1] == '\r') {
                        return Optional.empty();
                    }
                    if (line > 1 ? carriageReturns : firstLineEndsWithReturn(length)) {
                        block[length++] = '\r';
                    }
                    block[length++] = '\n';
                }
                int done = rows(length);
                if (done == NOT_PLAIN || (more ? done == 0 : done < length) || (bareFeeds && carriageReturns)) {
                    return Optional.empty();
                }
                length -= done;
                System.arraycopy(block, done, block, 0, length);
            }
        }
        return Optional.of(new Shape(layout.separator(), true, carriageReturns, multiline, BLOCK_BYTES));
    }

    /** The first cell of the last row. */
    Records.@Nullable Row last() {
        return last;
    }

    private boolean firstLineEndsWithReturn(int length) {
        return IntStream.range(1, length)
                .filter(index -> block[index] == '\n')
                .limit(1)
                .anyMatch(index -> block[index - 1] == '\r');
    }

    private int wholeLines(int length) {
        int end = length;
        while (end > 0 && block[end - 1] != '\n') {
            end--;
        }
        return end;
    }

    /** Takes the whole rows in the block, and returns where they end. */
    private int rows(int length) throws CharacterCodingException {
        int limit = wholeLines(length);
        CoderResult result = decoder.reset().decode(ByteBuffer.wrap(block, 0, limit), decoded.clear(), true);
        if (result.isError()) {
            result.throwException();
        }
        int position = 0;
        lastLine = 0;
        while (position < limit) {
            int next = row(position, limit);
            if (next == NOT_PLAIN) {
                return NOT_PLAIN;
            }
            if (next == CUT_OFF) {
                break;
            }
            position = next;
        }
        if (lastLine > 1) {
            last = new Records.Row(lastLine, List.of(text(lastStart, lastEnd)));
        }
        return position;
    }

    /** Returns where the next row starts. A row that is cut off is taken again from its start, which does no harm. */
    private int row(int rowStart, int limit) {
        byte[] bytes = block;
        int position = rowStart;
        int breaks = 0;
        int firstStart = 0;
        int firstEnd = 0;
        boolean filled = false;
        int column = 0;
        for (; ; column++, position++) {
            if (column == profiles.length) {
                return NOT_PLAIN;
            }
            int start = position;
            int end;
            if (bytes[position] == '"') {
                start++;
                for (position = nextMark(start, 0);
                        bytes[position] != '"' || bytes[position + 1] == '"';
                        position = nextMark(position, 0)) {
                    if (bytes[position] == '"') {
                        position++;
                    } else if (bytes[position] != 0) {
                        multiline = true;
                        breaks += bytes[position] == '\n' || bytes[position + 1] != '\n' ? 1 : 0;
                    }
                    if (++position == limit) {
                        return CUT_OFF;
                    }
                }
                end = position++;
            } else {
                position = nextMark(position, separators);
                end = position;
            }
            if (column == 0) {
                firstStart = start;
                firstEnd = end;
            }
            filled = filled || (end > start && (bytes[start] & 0xFF) > ' ');
            if (!settled[column] && (end > start || position > end) && line > 1) {
                cell(column, start, end);
            }
            if (bytes[position] != separator) {
                break;
            }
        }
        boolean emptyLine = position == rowStart && profiles.length > 1;
        boolean returns = bytes[position] == '\r';
        position += returns ? 1 : 0;
        if (bytes[position] != '\n' || !(emptyLine || (filled && column == profiles.length - 1))) {
            return NOT_PLAIN;
        }
        carriageReturns |= returns;
        bareFeeds |= !returns;
        if (!emptyLine) {
            lastStart = firstStart;
            lastEnd = firstEnd;
            lastLine = line;
        }
        line += breaks + 1;
        return position + 1;
    }

    /** The next quote, line end or byte that fills the word given, sought eight bytes at a time. */
    private int nextMark(int from, long others) {
        for (int position = from; ; position += Long.BYTES) {
            long word = (long) WORDS.get(block, position);
            long a = word ^ others;
            long b = word ^ (ONES * '"');
            long c = word ^ (ONES * '\n');
            long d = word ^ (ONES * '\r');
            long zeros = (((a - ONES) & ~a) | ((b - ONES) & ~b) | ((c - ONES) & ~c) | ((d - ONES) & ~d)) & HIGH_BITS;
            if (zeros != 0) {
                return position + (Long.numberOfTrailingZeros(zeros) >>> 3);
            }
        }
    }

    private void cell(int column, int start, int end) {
        int pattern = CellPattern.of(block, start, end);
        if (pattern == CellPattern.NONE || seen[column][pattern] < CELLS_PER_PATTERN) {
            learn(column, pattern, text(start, end));
        }
    }

    private void learn(int column, int pattern, String cell) {
        profiles[column].add(cell, file, line);
        settled[column] = profiles[column].isSettled();
        if (pattern != CellPattern.NONE && !profiles[column].fitting().isEmpty()) {
            seen[column][pattern]++;
        }
    }

    private String text(int start, int end) {
        return new String(block, start, end - start, UTF_8).replace("\"\"", "\"");
    }
}
