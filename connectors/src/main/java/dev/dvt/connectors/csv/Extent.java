package dev.dvt.connectors.csv;

import dev.dvt.federation.types.DataType;
import dev.dvt.federation.types.Kind;
import java.math.BigDecimal;
import java.util.EnumSet;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/** What a type must hold to take all values of a column under one reading. */
final class Extent {
    enum Trait {
        /** DuckDB cannot read some cell as it stands. */
        RESPELLED,
        FRACTION,
        /** Some digit after the decimal mark is not 0. */
        NOT_WHOLE,
        /** Digits in threes, parted by a mark that lists and addresses use too. */
        THOUSANDS,
        /** As in 12E3, which is more often a part number than twelve thousand. */
        BARE_EXPONENT,
        /** As in 1.2E3 or 12E+3. */
        CLEAR_EXPONENT,
        FINITE,
        NOT_FINITE,
        BEYOND_INTEGER,
        BEYOND_BIGINT,
        BEYOND_DOUBLE,
        /** A date that is not written as 2024-01-31. */
        LOCAL_DATE,
        CLOCK,
        ZONED,
        UNZONED,
        BEYOND_NANOSECOND_YEARS
    }

    private static final Pattern GROUPED = Pattern.compile("\\d[,. ]\\d{3}");
    private static final Pattern BARE = Pattern.compile("-?\\d+[eE]\\d+");
    private static final int INTEGER_DIGITS = 9;
    private static final int BIGINT_DIGITS = 18;
    private static final int MICROSECOND_DIGITS = 6;

    /** Two decimals up to this size multiply within DuckDB's 18-digit storage, which it does not leave by itself. */
    private static final int NARROW_DIGITS = 9;

    private final Reading reading;
    private final Set<Trait> traits = EnumSet.noneOf(Trait.class);
    private int wholeDigits;
    private int scale;

    Extent(Reading reading) {
        this.reading = reading;
    }

    Reading reading() {
        return reading;
    }

    boolean has(Trait trait) {
        return traits.contains(trait);
    }

    void add(String cell, String spelled) {
        mark(Trait.RESPELLED, !cell.equals(spelled));
        switch (reading) {
            case DECIMAL_POINT, DECIMAL_COMMA -> addNumber(cell, spelled);
            case DAY_FIRST, MONTH_FIRST -> addDate(cell, spelled);
            case BOOLEAN, TIME -> {}
        }
    }

    void add(Extent other) {
        traits.addAll(other.traits);
        wholeDigits = Math.max(wholeDigits, other.wholeDigits);
        scale = Math.max(scale, other.scale);
    }

    private void addNumber(String cell, String spelled) {
        if (!Numbers.isFinite(spelled)) {
            traits.add(Trait.NOT_FINITE);
            return;
        }
        traits.add(Trait.FINITE);
        int point = spelled.indexOf('.');
        int whole = (point < 0 ? spelled.length() : point) - (spelled.startsWith("-") ? 1 : 0);
        wholeDigits = Math.max(wholeDigits, whole);
        scale = Math.max(scale, point < 0 ? 0 : spelled.length() - point - 1);
        mark(Trait.FRACTION, point >= 0);
        mark(
                Trait.NOT_WHOLE,
                point >= 0
                        && !has(Trait.NOT_WHOLE)
                        && spelled.chars().skip(point + 1L).anyMatch(digit -> digit != '0'));
        if (whole > (has(Trait.BEYOND_INTEGER) ? BIGINT_DIGITS : INTEGER_DIGITS)) {
            int bits = new BigDecimal(spelled).toBigInteger().bitLength();
            mark(Trait.BEYOND_INTEGER, bits >= Integer.SIZE);
            mark(Trait.BEYOND_BIGINT, bits >= Long.SIZE);
        }
        mark(Trait.BEYOND_DOUBLE, !has(Trait.BEYOND_DOUBLE) && !Numbers.fitsDouble(spelled));
        if (cell.equals(spelled)) {
            return;
        }
        if (cell.indexOf('e') >= 0 || cell.indexOf('E') >= 0) {
            traits.add(BARE.matcher(cell.strip()).matches() ? Trait.BARE_EXPONENT : Trait.CLEAR_EXPONENT);
        } else {
            mark(Trait.THOUSANDS, point < 0 && GROUPED.matcher(cell).find());
        }
    }

    private void addDate(String cell, String spelled) {
        mark(Trait.LOCAL_DATE, !cell.strip().regionMatches(0, spelled, 0, Dates.DATE_LENGTH));
        mark(Trait.CLOCK, spelled.length() > Dates.DATE_LENGTH);
        int zone = Dates.DATE_LENGTH;
        while (zone < spelled.length() && "Z+-".indexOf(spelled.charAt(zone)) < 0) {
            zone++;
        }
        traits.add(zone < spelled.length() ? Trait.ZONED : Trait.UNZONED);
        int point = spelled.indexOf('.');
        while (point >= 0 && spelled.charAt(zone - 1) == '0') {
            zone--;
        }
        scale = Math.max(scale, point < 0 ? 0 : zone - point - 1);
        mark(Trait.BEYOND_NANOSECOND_YEARS, spelled.compareTo("1678") < 0 || spelled.compareTo("2262") > 0);
    }

    private void mark(Trait trait, boolean applies) {
        if (applies) {
            traits.add(trait);
        }
    }

    /** Empty where no type holds every value exactly. */
    Optional<DataType> type() {
        return switch (reading) {
            case BOOLEAN -> Optional.of(DataType.of(Kind.BOOLEAN));
            case TIME -> Optional.of(DataType.of(Kind.TIME));
            case DECIMAL_POINT, DECIMAL_COMMA -> numberType();
            case DAY_FIRST, MONTH_FIRST -> dateKind().map(DataType::of);
        };
    }

    /** The type that dbt gives a seed's numbers, or where that would change one, the same as {@link #type}. */
    Optional<DataType> seedType() {
        return type().map(exact -> {
            if (!has(Trait.FINITE) || has(Trait.NOT_FINITE)) {
                return exact;
            }
            if (has(Trait.NOT_WHOLE)) {
                return has(Trait.BEYOND_DOUBLE) ? exact : DataType.of(Kind.DOUBLE);
            }
            return has(Trait.BEYOND_BIGINT)
                    ? exact
                    : DataType.of(has(Trait.BEYOND_INTEGER) ? Kind.BIGINT : Kind.INTEGER);
        });
    }

    private Optional<DataType> numberType() {
        if (has(Trait.BARE_EXPONENT) && !has(Trait.CLEAR_EXPONENT) && !has(Trait.FRACTION)) {
            return Optional.empty();
        }
        int digits = wholeDigits + scale;
        if (has(Trait.NOT_FINITE) || digits > DataType.MAX_DECIMAL_DIGITS) {
            return has(Trait.FINITE) && !has(Trait.BEYOND_DOUBLE)
                    ? Optional.of(DataType.of(Kind.DOUBLE))
                    : Optional.empty();
        }
        return Optional.of(
                scale == 0 && !has(Trait.BEYOND_BIGINT)
                        ? DataType.of(Kind.BIGINT)
                        : DataType.decimal(
                                digits <= NARROW_DIGITS ? BIGINT_DIGITS : DataType.MAX_DECIMAL_DIGITS, scale));
    }

    private Optional<Kind> dateKind() {
        if (has(Trait.ZONED)) {
            return has(Trait.UNZONED) || scale > MICROSECOND_DIGITS ? Optional.empty() : Optional.of(Kind.TIMESTAMPTZ);
        }
        if (scale > MICROSECOND_DIGITS) {
            return has(Trait.BEYOND_NANOSECOND_YEARS) ? Optional.empty() : Optional.of(Kind.TIMESTAMP_NS);
        }
        return Optional.of(has(Trait.CLOCK) ? Kind.TIMESTAMP : Kind.DATE);
    }
}
