package dev.dvt.connectors.csv;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.Month;
import java.time.Year;

/**
 * Sorts the commonest cells by their bytes alone. All cells of one pattern fit the same {@link Reading}s and have the
 * same effect on each {@link Extent}.
 */
final class CellPattern {
    static final int NONE = -1;

    /** A number's pattern is its digits before and after the point, in four bits each, and these flags. */
    private static final int ZERO_WHOLE = 1 << 8;

    private static final int NOT_WHOLE = 1 << 9;
    private static final int BEYOND_INTEGER = 1 << 10;
    private static final int DATE = 1 << 11;
    private static final int TIMESTAMP = DATE + 1;
    private static final int INSTANT = DATE + 2;
    private static final int BOOLEAN = DATE + 3;
    static final int COUNT = DATE + 4;

    private static final int DIGITS_OF_ANY_DOUBLE = 15;
    private static final int TIMESTAMP_LENGTH = 19;
    private static final int MICROSECOND_LENGTH = 26;
    private static final byte[] TRUE = "true".getBytes(UTF_8);
    private static final byte[] FALSE = "false".getBytes(UTF_8);

    private CellPattern() {}

    static int of(byte[] bytes, int start, int end) {
        if (end - start >= Dates.DATE_LENGTH && bytes[start + 4] == '-') {
            return date(bytes, start, end);
        }
        if (bytes[start] > '9') {
            return isWord(TRUE, bytes, start, end) || isWord(FALSE, bytes, start, end) ? BOOLEAN : NONE;
        }
        return number(bytes, start, end);
    }

    private static boolean isWord(byte[] word, byte[] bytes, int start, int end) {
        boolean same = end - start == word.length;
        for (int index = 0; same && index < word.length; index++) {
            same = (bytes[start + index] | ' ') == word[index];
        }
        return same;
    }

    private static int number(byte[] bytes, int start, int end) {
        int first = bytes[start] == '-' ? start + 1 : start;
        int position = first;
        long value = 0;
        while (position < end && isDigit(bytes[position])) {
            value = value * 10 + (bytes[position++] - '0');
        }
        int whole = position - first;
        int scale = Math.max(end - position - 1, 0);
        if (whole == 0
                || whole + scale > DIGITS_OF_ANY_DOUBLE
                || (whole > 1 && bytes[first] == '0')
                || (position < end && (bytes[position] != '.' || scale == 0))) {
            return NONE;
        }
        int pattern = whole
                | (scale << 4)
                | (value == 0 ? ZERO_WHOLE : 0)
                | (value > Integer.MAX_VALUE + (long) (first - start) ? BEYOND_INTEGER : 0);
        int fraction = 0;
        while (++position < end) {
            if (!isDigit(bytes[position])) {
                return NONE;
            }
            fraction |= bytes[position] - '0';
        }
        return fraction == 0 ? pattern : pattern | NOT_WHOLE;
    }

    /** Takes only the years that every timestamp type holds. */
    private static int date(byte[] bytes, int start, int end) {
        int century = pair(bytes, start);
        int year = pair(bytes, start + 2);
        int month = pair(bytes, start + 5);
        int day = pair(bytes, start + 8);
        if (century < 17
                || century > 21
                || year > 99
                || bytes[start + 7] != '-'
                || month < 1
                || month > 12
                || day < 1
                || (day > 28 && day > Month.of(month).length(Year.isLeap(century * 100L + year)))) {
            return NONE;
        }
        return end - start == Dates.DATE_LENGTH ? DATE : timestamp(bytes, start, end);
    }

    private static int timestamp(byte[] bytes, int start, int end) {
        boolean zoned = bytes[end - 1] == 'Z';
        int length = end - start - (zoned ? 1 : 0);
        if (length < TIMESTAMP_LENGTH
                || length > MICROSECOND_LENGTH
                || (bytes[start + 10] != ' ' && bytes[start + 10] != 'T')
                || pair(bytes, start + 11) > 23
                || bytes[start + 13] != ':'
                || pair(bytes, start + 14) > 59
                || bytes[start + 16] != ':'
                || pair(bytes, start + 17) > 59
                || length == TIMESTAMP_LENGTH + 1) {
            return NONE;
        }
        for (int index = TIMESTAMP_LENGTH; index < length; index++) {
            if (index == TIMESTAMP_LENGTH ? bytes[start + index] != '.' : !isDigit(bytes[start + index])) {
                return NONE;
            }
        }
        return zoned ? INSTANT : TIMESTAMP;
    }

    /** The value of two digits, or 100 if they are none. */
    private static int pair(byte[] bytes, int position) {
        return isDigit(bytes[position]) && isDigit(bytes[position + 1])
                ? (bytes[position] - '0') * 10 + bytes[position + 1] - '0'
                : 100;
    }

    private static boolean isDigit(byte next) {
        return next >= '0' && next <= '9';
    }
}
