package dev.dvt.federation.types;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** An interval's three independent parts, and the text in which it travels. */
public record Interval(int months, int days, long micros) {
    private static final Pattern PART =
            Pattern.compile("(-?\\d+) (year|month|day|microsecond)s?|(-?)(\\d+):(\\d\\d):(\\d\\d)(?:\\.(\\d{1,6}))?");

    /** Reads {@link #text()}, and DuckDB's own rendering, such as {@code 1 year 2 months -3 days 00:00:00.000007}. */
    public static Interval parse(String text) {
        int months = 0;
        int days = 0;
        long micros = 0;
        Matcher part = PART.matcher(text);
        while (part.find()) {
            switch (String.valueOf(part.group(2))) {
                case "year" -> months += 12 * Integer.parseInt(part.group(1));
                case "month" -> months += Integer.parseInt(part.group(1));
                case "day" -> days += Integer.parseInt(part.group(1));
                case "microsecond" -> micros += Long.parseLong(part.group(1));
                default -> micros += clockMicros(part);
            }
        }
        return new Interval(months, days, micros);
    }

    private static long clockMicros(Matcher clock) {
        long seconds = Long.parseLong(clock.group(4)) * 3600
                + Long.parseLong(clock.group(5)) * 60
                + Long.parseLong(clock.group(6));
        long fraction = clock.group(7) == null ? 0 : Long.parseLong((clock.group(7) + "00000").substring(0, 6));
        long micros = seconds * 1_000_000 + fraction;
        return clock.group(3).isEmpty() ? micros : -micros;
    }

    /** Text that DuckDB casts back to exactly this interval. */
    public String text() {
        return months + " months " + days + " days " + micros + " microseconds";
    }
}
