package dev.dvt.connectors.xlsx;

import static java.util.Objects.requireNonNullElse;

import dev.dvt.connectors.csv.Cell;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.format.DateTimeFormatter;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A workbook stores dates, times and codes such as 00720 as numbers, which only their format tells apart. */
final class NumberCells {
    private enum Meaning {
        NUMBER,
        CODE,
        DATE,
        TIME,
        DURATION
    }

    private static final Pattern DECORATION =
            Pattern.compile("\"[^\"]*\"|[\\\\_*].|\\[(?![hms]+])[^]]*]|general", Pattern.CASE_INSENSITIVE);
    private static final long MILLISECONDS_A_DAY = 86_400_000;

    /** The 29th of February 1900, which spreadsheets count although there was none. */
    private static final int FALSE_LEAP_DAY = 60;

    /** The first day of the year 10000, counted from 1900. */
    private static final BigDecimal END_OF_DATES = BigDecimal.valueOf(2_958_466);

    private final boolean from1904;
    private final Map<String, Meaning> meanings = new HashMap<>();

    NumberCells(boolean from1904) {
        this.from1904 = from1904;
    }

    Cell cell(BigDecimal stored, @Nullable Integer formatId, @Nullable String format) {
        String code = requireNonNullElse(format, "");
        Meaning meaning = builtIn(requireNonNullElse(formatId, 0))
                .orElseGet(() -> meanings.computeIfAbsent(code, NumberCells::meaning));
        BigDecimal number = shortest(stored);
        String digits = number.toPlainString();
        if (meaning == Meaning.CODE && number.signum() >= 0 && number.scale() <= 0) {
            return new Cell(Cell.Sort.TEXT, "0".repeat(Math.max(code.length() - digits.length(), 0)) + digits);
        }
        if (meaning == Meaning.NUMBER
                || meaning == Meaning.CODE
                || number.signum() < 0
                || number.compareTo(END_OF_DATES) >= 0) {
            return new Cell(Cell.Sort.NUMBER, digits);
        }
        return moment(
                meaning,
                number.multiply(BigDecimal.valueOf(MILLISECONDS_A_DAY))
                        .setScale(0, RoundingMode.HALF_UP)
                        .longValueExact());
    }

    /** Excel writes the double nearest to 0.1 as 0.10000000000000001. Digits that no double prints as are kept. */
    private static BigDecimal shortest(BigDecimal stored) {
        double nearest = stored.doubleValue();
        boolean printed = Double.isFinite(nearest)
                && new BigDecimal(nearest)
                                .round(new MathContext(stored.precision()))
                                .compareTo(stored)
                        == 0;
        return (printed && stored.scale() > 0 ? BigDecimal.valueOf(nearest) : stored).stripTrailingZeros();
    }

    private Cell moment(Meaning meaning, long milliseconds) {
        long days = milliseconds / MILLISECONDS_A_DAY;
        LocalTime time = LocalTime.ofNanoOfDay(milliseconds % MILLISECONDS_A_DAY * 1_000_000);
        String clock = DateTimeFormatter.ISO_LOCAL_TIME.format(time);
        if (days == 0 && (meaning != Meaning.DATE || !from1904)) {
            return new Cell(Cell.Sort.TIME, clock);
        }
        if (meaning == Meaning.DURATION) {
            return new Cell(Cell.Sort.TEXT, (days * 24 + time.getHour()) + clock.substring(2));
        }
        LocalDate epoch = from1904 ? LocalDate.of(1904, 1, 1) : LocalDate.of(1899, 12, days < FALSE_LEAP_DAY ? 31 : 30);
        String date = !from1904 && days == FALSE_LEAP_DAY
                ? "1900-02-29"
                : epoch.plusDays(days).toString();
        return new Cell(Cell.Sort.DATE, time.equals(LocalTime.MIDNIGHT) ? date : date + " " + clock);
    }

    /** The formats that a workbook names by number alone. */
    private static Optional<Meaning> builtIn(int id) {
        return Optional.ofNullable(
                switch (id) {
                    case 14, 15, 16, 17, 22, 27, 28, 29, 30, 31, 34, 35, 36, 50, 51, 52, 53, 54, 55, 56, 57, 58 ->
                        Meaning.DATE;
                    case 18, 19, 20, 21, 32, 33, 45, 47 -> Meaning.TIME;
                    case 46 -> Meaning.DURATION;
                    default -> null;
                });
    }

    private static Meaning meaning(String format) {
        if (format.matches("00+")) {
            return Meaning.CODE;
        }
        String letters = DECORATION.matcher(format).replaceAll("").toLowerCase(Locale.ROOT);
        if (letters.contains("[")) {
            return Meaning.DURATION;
        }
        if (letters.matches(".*([dy]|mmm).*")) {
            return Meaning.DATE;
        }
        return letters.matches(".*[hs].*") ? Meaning.TIME : Meaning.NUMBER;
    }
}
