package dev.dvt.connectors.sqlite;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.dvt.connectors.sql.FilterRule;
import dev.dvt.federation.types.DataType;
import dev.dvt.federation.types.Kind;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.LongStream;
import org.apache.arrow.vector.DecimalVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.UInt8Vector;

/**
 * Exact numbers, which SQLite lacks. A real stands for the shortest decimal that leads to it, so 0.1 means 0.1. A number
 * that neither an integer nor a real can stand for is stored as its digits.
 */
final class Decimals {
    /** Every decimal of this many digits has a real of its own. */
    static final int REAL_DIGITS = 15;

    static final int MAX_DIGITS = 1000;

    private static final long[] POWERS =
            LongStream.iterate(1, power -> power * 10).limit(REAL_DIGITS + 1L).toArray();
    private static final long REAL_LIMIT = POWERS[REAL_DIGITS];
    private static final Pattern DIGITS = Pattern.compile("-?(\\d+\\.?\\d*|\\.\\d+)");
    private static final Set<String> NOT_FINITE = Set.of("NaN", "Infinity", "-Infinity");

    private Decimals() {}

    /** What to store for a cell of a decimal vector. */
    static Object stored(DecimalVector vector, int row) {
        long offset = (long) row * DecimalVector.TYPE_WIDTH;
        long low = vector.getDataBuffer().getLong(offset);
        boolean small = vector.getDataBuffer().getLong(offset + Long.BYTES) == low >> 63
                && low > -REAL_LIMIT
                && low < REAL_LIMIT;
        int scale = vector.getScale();
        if (small && scale > 0 && scale <= REAL_DIGITS) {
            return (double) low / POWERS[scale];
        }
        return stored(vector.getObject(row));
    }

    /** What to store for a number that travels as text. */
    static Object stored(String digits) {
        return NOT_FINITE.contains(digits) ? digits : stored(new BigDecimal(digits));
    }

    private static Object stored(BigDecimal value) {
        if (value.stripTrailingZeros().scale() <= 0 && value.toBigInteger().bitLength() < Long.SIZE) {
            return value.longValue();
        }
        // Beyond this, other programs would take a real for the integer that it is in binary.
        return Math.abs(value.doubleValue()) < 0x1p53 && hasReal(value)
                ? (Object) value.doubleValue()
                : value.toPlainString();
    }

    private static boolean hasReal(BigDecimal value) {
        return BigDecimal.valueOf(value.doubleValue()).compareTo(value) == 0;
    }

    /** First a reading for columns of moderate numbers, which SQLite compares exactly, then one for any. */
    static List<Reading> readings(DataType type) {
        if (type.kind() == Kind.WIDE_DECIMAL) {
            return List.of(Reading.unordered(
                    type, Readings.NO_PROOF, (cell, vector, row) -> copyWide(type, cell, vector, row)));
        }
        Reading.Decoder any = (cell, vector, row) -> copy(type, cell, (DecimalVector) vector, row);
        Reading.Decoder moderate = (cell, vector, row) -> (cell.isReal() || cell.isInteger())
                && Math.abs(cell.real()) < REAL_LIMIT
                && any.copy(cell, vector, row);
        FilterRule rule = Reading.comparing(value -> Optional.of(new BigDecimal(value))
                .filter(number -> Math.abs(number.doubleValue()) < REAL_LIMIT && hasReal(number))
                .map(number -> Readings.realLiteral(number.doubleValue())));
        return List.of(
                new Reading(type, proof(type), false, moderate, rule), Reading.unordered(type, proof(type), any));
    }

    private static String proof(DataType type) {
        if (type.scale() > REAL_DIGITS) {
            return Readings.NO_PROOF;
        }
        long unit = POWERS[type.scale()];
        return Readings.numberWithin(unscaledLimit(type) / unit) + " AND round($ * " + unit + ") / " + unit + " = $";
    }

    private static long unscaledLimit(DataType type) {
        return POWERS[Math.min(type.size(), REAL_DIGITS)];
    }

    private static boolean copy(DataType type, Cursor cell, DecimalVector vector, int row) throws SQLException {
        if (type.scale() <= REAL_DIGITS && (cell.isReal() || cell.isInteger())) {
            double value = cell.real();
            double unscaled = Math.rint(value * POWERS[type.scale()]);
            if (Math.abs(unscaled) < unscaledLimit(type) && unscaled / POWERS[type.scale()] == value) {
                vector.setSafe(row, (long) unscaled);
                return true;
            }
        }
        Optional<BigDecimal> value = number(cell).flatMap(number -> fitted(type, number));
        value.ifPresent(number -> vector.setSafe(row, number));
        return value.isPresent();
    }

    private static boolean copyWide(DataType type, Cursor cell, FieldVector vector, int row) throws SQLException {
        if (cell.isText() && NOT_FINITE.contains(cell.text())) {
            return Readings.setText(vector, row, cell.bytes());
        }
        Optional<BigDecimal> value =
                number(cell).flatMap(number -> type.hasSize() ? fitted(type, number) : Optional.of(number));
        return value.isPresent()
                && Readings.setText(vector, row, value.get().toPlainString().getBytes(UTF_8));
    }

    /** Reads an integer type whose values go beyond SQLite's 64 signed bits. */
    static Reading longInteger(DataType type) {
        boolean signed = type.kind() == Kind.HUGEINT;
        int bits = type.kind() == Kind.UBIGINT ? 64 : signed ? 127 : 128;
        return Reading.unordered(type, "typeof($) = 'integer' AND $ >= 0", (cell, vector, row) -> {
            Optional<BigInteger> value = number(cell)
                    .filter(number -> !cell.isReal() && number.scale() == 0)
                    .map(BigDecimal::toBigInteger)
                    .filter(whole -> whole.bitLength() <= bits && (signed || whole.signum() >= 0));
            if (value.isPresent() && vector instanceof UInt8Vector unsigned) {
                unsigned.setSafe(row, value.get().longValue());
                return true;
            }
            return value.isPresent()
                    && Readings.setText(vector, row, value.get().toString().getBytes(UTF_8));
        });
    }

    private static Optional<BigDecimal> number(Cursor cell) throws SQLException {
        if (cell.isReal()) {
            return Optional.of(cell.real()).filter(Double::isFinite).map(BigDecimal::valueOf);
        }
        return Optional.of(cell.text())
                .filter(text -> !cell.isBlob() && DIGITS.matcher(text).matches())
                .map(BigDecimal::new);
    }

    private static Optional<BigDecimal> fitted(DataType type, BigDecimal number) {
        BigDecimal scaled = number.setScale(type.scale(), RoundingMode.DOWN);
        return scaled.compareTo(number) == 0 && scaled.precision() <= type.size()
                ? Optional.of(scaled)
                : Optional.empty();
    }
}
