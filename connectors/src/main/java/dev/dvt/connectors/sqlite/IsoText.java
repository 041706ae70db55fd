package dev.dvt.connectors.sqlite;

import dev.dvt.federation.types.DataType;
import dev.dvt.federation.types.Kind;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.OptionalLong;

/**
 * Dates and times as the ISO 8601 text that SQLite's date functions take. The spelling written here has no trailing
 * zeros in its fraction, so that within the years 0 to 9999 equal values are equal text, in the same order.
 */
final class IsoText {
    static final String UTC = "+00:00";

    private static final int SECONDS_PER_DAY = 86_400;
    private static final int NANOS_PER_SECOND = 1_000_000_000;
    private static final int MICROS_PER_SECOND = 1_000_000;

    private final byte[] text;
    private int position;

    private IsoText(byte[] text) {
        this.text = text;
    }

    /** Spells a value in the units of its {@link Kind}. */
    static String format(Kind kind, long value) {
        if (Math.abs(value) == infinity(kind)) {
            return value < 0 ? "-infinity" : "infinity";
        }
        if (kind == Kind.DATE) {
            return LocalDate.ofEpochDay(value).toString();
        }
        int perSecond = unitsPerSecond(kind);
        long seconds = Math.floorDiv(value, perSecond);
        StringBuilder text = new StringBuilder(36);
        if (kind != Kind.TIME) {
            text.append(LocalDate.ofEpochDay(Math.floorDiv(seconds, SECONDS_PER_DAY)))
                    .append(' ');
            seconds = Math.floorMod(seconds, SECONDS_PER_DAY);
        }
        appendPair(text, seconds / 3600).append(':');
        appendPair(text, seconds / 60 % 60).append(':');
        appendPair(text, seconds % 60);
        int fraction = Math.floorMod(value, perSecond);
        text.append(fraction > 0 ? "." : "");
        for (int place = perSecond / 10; fraction > 0; place /= 10) {
            text.append(fraction / place);
            fraction %= place;
        }
        return text.append(kind == Kind.TIMESTAMPTZ ? UTC : "").toString();
    }

    private static StringBuilder appendPair(StringBuilder text, long number) {
        return text.append(number / 10).append(number % 10);
    }

    /**
     * Reads a value in the units of its {@link Kind}. Only an instant may have an offset; without one it is in UTC, as
     * it is for SQLite.
     *
     * @return nothing if the text is no such value, or has more fractional digits than the type
     */
    static OptionalLong parse(DataType type, byte[] text) {
        try {
            IsoText parser = new IsoText(text);
            long value = parser.value(type);
            return parser.atEnd() ? OptionalLong.of(value) : OptionalLong.empty();
        } catch (DateTimeException | ArithmeticException unfit) {
            return OptionalLong.empty();
        }
    }

    private long value(DataType type) {
        Kind kind = type.kind();
        if (kind == Kind.TIME) {
            return units(type, 0, clockNanos());
        }
        int sign = sign();
        if (take("infinity")) {
            return sign * infinity(kind);
        }
        long day = LocalDate.of(sign * number(4, 7), after("-"), after("-")).toEpochDay();
        if (kind == Kind.DATE) {
            require(Math.abs(day) < Integer.MAX_VALUE);
            return day;
        }
        long nanos = take(" ") || take("T") ? clockNanos() : 0;
        long offset = kind == Kind.TIMESTAMPTZ ? offsetSeconds() : 0;
        return units(type, day * SECONDS_PER_DAY - offset, nanos);
    }

    private static long units(DataType type, long seconds, long nanos) {
        int perSecond = unitsPerSecond(type.kind());
        int nanosPerUnit = NANOS_PER_SECOND / perSecond;
        require(nanos % (type.hasSize() ? Math.powExact(10, 9 - type.size()) : nanosPerUnit) == 0);
        return Math.addExact(Math.multiplyExact(seconds, perSecond), nanos / nanosPerUnit);
    }

    private long clockNanos() {
        int hour = number(2, 2);
        int minute = after(":");
        boolean hasSeconds = take(":");
        int second = hasSeconds ? number(2, 2) : 0;
        long nanos = (hour * 3600L + minute * 60L + second) * NANOS_PER_SECOND;
        if (hasSeconds && take(".")) {
            int start = position;
            nanos += (long) number(1, 9) * Math.powExact(10, 9 - (position - start));
        }
        require(minute < 60 && second < 60 && nanos <= (long) SECONDS_PER_DAY * NANOS_PER_SECOND);
        return nanos;
    }

    private long offsetSeconds() {
        if (atEnd() || take("Z")) {
            return 0;
        }
        int sign = take("-") ? -1 : 1;
        require(sign < 0 || take("+"));
        int hours = number(2, 2);
        int minutes = take(":") || !atEnd() ? number(2, 2) : 0;
        return ZoneOffset.ofHoursMinutes(sign * hours, sign * minutes).getTotalSeconds();
    }

    private int sign() {
        return take("+") || !take("-") ? 1 : -1;
    }

    private int after(String separator) {
        require(take(separator));
        return number(2, 2);
    }

    private int number(int fewestDigits, int mostDigits) {
        int start = position;
        int number = 0;
        while (!atEnd() && position - start < mostDigits && text[position] >= '0' && text[position] <= '9') {
            number = number * 10 + text[position++] - '0';
        }
        require(position - start >= fewestDigits);
        return number;
    }

    private boolean take(String expected) {
        for (int index = 0; index < expected.length(); index++) {
            if (position + index >= text.length || text[position + index] != expected.charAt(index)) {
                return false;
            }
        }
        position += expected.length();
        return true;
    }

    private boolean atEnd() {
        return position == text.length;
    }

    private static void require(boolean condition) {
        if (!condition) {
            throw new DateTimeException("Not ISO 8601");
        }
    }

    private static int unitsPerSecond(Kind kind) {
        return kind == Kind.TIMESTAMP_NS ? NANOS_PER_SECOND : MICROS_PER_SECOND;
    }

    private static long infinity(Kind kind) {
        return kind == Kind.DATE ? Integer.MAX_VALUE : Long.MAX_VALUE;
    }
}
