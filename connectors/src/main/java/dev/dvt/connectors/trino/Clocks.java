package dev.dvt.connectors.trino;

import dev.dvt.federation.types.Interval;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.List;

/** Reads Trino's text for dates, times and intervals. Digits that DuckDB would lose are an {@link ArithmeticException}. */
final class Clocks {
    private static final long SECONDS_A_DAY = 86_400;
    private static final long MICROS_A_SECOND = 1_000_000;
    private static final int NANOSECONDS = 9;
    private static final int FRACTION_START = "00:00:00.".length();

    private Clocks() {}

    /** The year may have a sign and more than four digits. */
    static LocalDate date(String text) {
        int month = text.length() - "00-00".length();
        return LocalDate.of(Integer.parseInt(text, 0, month - 1, 10), pair(text, month), pair(text, month + 3));
    }

    /** In microseconds. */
    static long time(String text) {
        return seconds(text) * MICROS_A_SECOND + fraction(text, TrinoType.MICROSECONDS);
    }

    /** Since 1970, in nanoseconds for a wall clock of more than six digits, otherwise in microseconds. */
    static long timestamp(String text, TrinoType type) {
        int clockStart = text.indexOf(' ') + 1;
        int zoneStart = text.indexOf(' ', clockStart) + 1;
        String clock = text.substring(clockStart, zoneStart == 0 ? text.length() : zoneStart - 1);
        long seconds = date(text.substring(0, clockStart - 1)).toEpochDay() * SECONDS_A_DAY + seconds(clock);
        if (zoneStart > 0 && !text.endsWith(" UTC")) {
            seconds -= offset(seconds, ZoneId.of(text.substring(zoneStart)));
        }
        boolean fine = zoneStart == 0 && type.numbers().getFirst() > TrinoType.MICROSECONDS;
        return Math.addExact(
                Math.multiplyExact(seconds, fine ? 1_000 * MICROS_A_SECOND : MICROS_A_SECOND),
                fraction(clock, fine ? NANOSECONDS : TrinoType.MICROSECONDS));
    }

    /** Only an instant within an array, map or row comes in its own zone, where an hour may occur twice. */
    private static int offset(long wallClock, ZoneId zone) {
        List<ZoneOffset> offsets =
                zone.getRules().getValidOffsets(LocalDateTime.ofEpochSecond(wallClock, 0, ZoneOffset.UTC));
        if (offsets.size() != 1) {
            throw new DateTimeException("The hour is ambiguous");
        }
        return offsets.getFirst().getTotalSeconds();
    }

    static String zonedTime(String text) {
        int zoneStart = text.length() - "+00:00".length();
        return LocalTime.ofNanoOfDay(1_000 * time(text.substring(0, zoneStart)))
                        .format(DateTimeFormatter.ISO_LOCAL_TIME)
                + text.substring(zoneStart);
    }

    /** From {@code -3 04:05:06.007}, whose sign is that of every part. */
    static Interval dayInterval(String text) {
        int space = text.indexOf(' ');
        long micros = time(text.substring(space + 1));
        return new Interval(
                0, Math.toIntExact(Long.parseLong(text, 0, space, 10)), text.startsWith("-") ? -micros : micros);
    }

    /** From {@code -1-2}. */
    static Interval yearInterval(String text) {
        int dash = text.lastIndexOf('-');
        int months = Integer.parseInt(text, dash + 1, text.length(), 10);
        return new Interval(12 * Integer.parseInt(text, 0, dash, 10) + (text.startsWith("-") ? -months : months), 0, 0);
    }

    private static long seconds(String clock) {
        return pair(clock, 0) * 3_600L + pair(clock, 3) * 60L + pair(clock, 6);
    }

    private static long fraction(String clock, int digits) {
        long fraction = 0;
        for (int index = FRACTION_START; index < Math.max(clock.length(), FRACTION_START + digits); index++) {
            int digit = index < clock.length() ? clock.charAt(index) - '0' : 0;
            if (index < FRACTION_START + digits) {
                fraction = 10 * fraction + digit;
            } else if (digit != 0) {
                throw new ArithmeticException("The fraction is too fine");
            }
        }
        return fraction;
    }

    private static int pair(String text, int start) {
        return Integer.parseInt(text, start, start + 2, 10);
    }
}
