package dev.dvt.connectors.csv;

import static java.util.Objects.requireNonNullElse;

import java.time.LocalDate;
import java.time.Month;
import java.time.YearMonth;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Dates and times as files spell them. A year has four digits, so no century is guessed. */
final class Dates {
    private static final String CLOCK =
            "(?:[ T](?<hour>\\d\\d?):(?<minute>[0-5]\\d)(?<second>:[0-5]\\d(?:\\.\\d{1,9})?)?"
                    + "(?: ?(?<half>[AaPp])[Mm])?(?: ?(?<zone>Z|UTC|[-+](?:0\\d|1[0-5])(?::?[0-5]\\d)?))?)?";
    private static final Pattern YEAR_FIRST = Pattern.compile(
            "(?<year>\\d{4})(?:-|/|\\.(?=\\d\\d\\.\\d\\d))(?<month>\\d\\d?)[-/.](?<day>\\d\\d?)" + CLOCK);
    private static final Pattern DAY_FIRST =
            Pattern.compile("(?<day>\\d\\d?)[-/.](?<month>\\d\\d?)[-/.](?<year>[12]\\d{3})" + CLOCK);
    private static final Pattern MONTH_FIRST =
            Pattern.compile("(?<month>\\d\\d?)[-/.](?<day>\\d\\d?)[-/.](?<year>[12]\\d{3})" + CLOCK);
    private static final Pattern NAME_SECOND =
            Pattern.compile("(?<day>\\d\\d?)[- ](?<month>[A-Za-z]{3,9})[- ](?<year>\\d{4})" + CLOCK);
    private static final Pattern NAME_FIRST =
            Pattern.compile("(?<month>[A-Za-z]{3,9}) (?<day>\\d\\d?),? (?<year>\\d{4})" + CLOCK);
    private static final List<Pattern> WITH_DAY_FIRST = List.of(YEAR_FIRST, DAY_FIRST, NAME_SECOND, NAME_FIRST);
    private static final List<Pattern> WITH_MONTH_FIRST = List.of(YEAR_FIRST, MONTH_FIRST, NAME_SECOND, NAME_FIRST);
    private static final Pattern TIME = Pattern.compile("([01]\\d|2[0-3]):[0-5]\\d:[0-5]\\d(\\.\\d{1,6})?");

    /** The length of an ISO date, after which {@link #spell} puts any time and zone. */
    static final int DATE_LENGTH = 10;

    private Dates() {}

    static boolean isTime(String text) {
        return TIME.matcher(text).matches();
    }

    /** An ISO date or timestamp; null for anything else, such as the 30th of February. */
    static @Nullable String spell(String text, boolean dayFirst) {
        for (Pattern pattern : dayFirst ? WITH_DAY_FIRST : WITH_MONTH_FIRST) {
            Matcher parts = pattern.matcher(text);
            if (parts.matches()) {
                return iso(text, parts);
            }
        }
        return null;
    }

    private static @Nullable String iso(String text, Matcher parts) {
        int year = Integer.parseInt(parts.group("year"));
        int month = month(parts.group("month"));
        int day = Integer.parseInt(parts.group("day"));
        if (year < 1 || month < 1 || month > 12 || !YearMonth.of(year, month).isValidDay(day)) {
            return null;
        }
        String date = LocalDate.of(year, month, day).toString();
        if (parts.group("hour") == null) {
            return date;
        }
        int hour = Integer.parseInt(parts.group("hour"));
        String half = parts.group("half");
        if (hour > (half == null ? 23 : 12)) {
            return null;
        }
        if (half != null) {
            hour = hour % 12 + (half.equalsIgnoreCase("p") ? 12 : 0);
        }
        return date
                + text.charAt(parts.start("hour") - 1)
                + (hour < 10 ? "0" : "")
                + hour
                + ":"
                + parts.group("minute")
                + requireNonNullElse(parts.group("second"), ":00")
                + requireNonNullElse(parts.group("zone"), "").replace("UTC", "Z");
    }

    private static int month(String text) {
        if (Character.isDigit(text.charAt(0))) {
            return Integer.parseInt(text);
        }
        return Arrays.stream(Month.values())
                .filter(month -> month.name().startsWith(text.toUpperCase(Locale.ROOT)))
                .mapToInt(Month::getValue)
                .findFirst()
                .orElse(0);
    }
}
