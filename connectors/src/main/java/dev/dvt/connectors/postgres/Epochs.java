package dev.dvt.connectors.postgres;

import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.temporal.ChronoUnit;

/** PostgreSQL counts from 2000 and Arrow from 1970, and each marks minus infinity in its own way. */
final class Epochs {
    private static final int DAYS = 10_957;
    private static final long MICROS = DAYS * 86_400_000_000L;

    /** 24 November 4714 BC and 31 December 5874897, in days since 1970. */
    private static final int FIRST_DAY = -2_440_588;

    private static final int LAST_DAY = 2_145_042_905;

    private Epochs() {}

    static int readDate(int wire) {
        return wire == Integer.MAX_VALUE ? wire : wire == Integer.MIN_VALUE ? -Integer.MAX_VALUE : wire + DAYS;
    }

    static int writeDate(int days) {
        if (days >= FIRST_DAY && days <= LAST_DAY) {
            return days - DAYS;
        }
        if (days == Integer.MAX_VALUE || days == -Integer.MAX_VALUE) {
            return days > 0 ? days : Integer.MIN_VALUE;
        }
        throw new UnfitValue("a date lies outside 4714 BC to 5874897: " + LocalDate.ofEpochDay(days));
    }

    static long readTimestamp(long wire) {
        if (wire == Long.MAX_VALUE || wire == Long.MIN_VALUE) {
            return wire > 0 ? wire : -Long.MAX_VALUE;
        }
        if (wire >= Long.MAX_VALUE - MICROS) {
            throw new UnfitValue("a timestamp lies past DuckDB's last, in 294247: "
                    + Instant.ofEpochSecond(wire / 1_000_000 + MICROS / 1_000_000));
        }
        return wire + MICROS;
    }

    /**
     * Converts a timestamp that counts in units of which {@code perMicro} make a microsecond.
     *
     * @param tick the finest step of the column in those units; the server would round anything finer
     */
    static long writeTimestamp(long value, int perMicro, long tick) {
        if (value == Long.MAX_VALUE || value == -Long.MAX_VALUE) {
            return value > 0 ? value : Long.MIN_VALUE;
        }
        long micros = perMicro == 1 ? value : value / perMicro;
        if (tick != 1 && value % tick != 0) {
            throw new UnfitValue("a timestamp has more fractional digits than the column: " + text(value, perMicro));
        }
        if (micros < FIRST_DAY * 86_400_000_000L) {
            throw new UnfitValue("a timestamp lies before 4714 BC: " + text(value, perMicro));
        }
        return micros - MICROS;
    }

    static long writeTime(long micros, long tick) {
        if (micros % tick != 0) {
            throw new UnfitValue("a time has more fractional digits than the column: "
                    + LocalTime.MIDNIGHT.plusNanos(micros * 1000));
        }
        return micros;
    }

    private static Instant text(long value, int perMicro) {
        return Instant.EPOCH.plus(value, perMicro == 1 ? ChronoUnit.MICROS : ChronoUnit.NANOS);
    }
}
