package dev.dvt.federation.sql;

import dev.dvt.federation.types.DataType;
import dev.dvt.federation.types.Kind;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.util.List;
import java.util.Optional;

/** The least and the greatest value that an exact number can have. */
public record Range(BigDecimal low, BigDecimal high) {
    public static Range between(long low, long high) {
        return new Range(BigDecimal.valueOf(low), BigDecimal.valueOf(high));
    }

    /** Empty unless the type is an integer or a sized decimal. */
    public static Optional<Range> of(DataType type) {
        return Optional.ofNullable(
                switch (type.kind()) {
                    case TINYINT -> bits(8, true);
                    case SMALLINT -> bits(16, true);
                    case INTEGER -> bits(32, true);
                    case BIGINT -> bits(64, true);
                    case HUGEINT -> bits(128, true);
                    case UTINYINT -> bits(8, false);
                    case USMALLINT -> bits(16, false);
                    case UINTEGER -> bits(32, false);
                    case UBIGINT -> bits(64, false);
                    case UHUGEINT -> bits(128, false);
                    default ->
                        type.kind() == Kind.DECIMAL
                                ? around(BigInteger.TEN.pow(type.size()).subtract(BigInteger.ONE), type.scale())
                                : null;
                });
    }

    /** The values of a scale whose digits are at most the given number. */
    public static Range around(BigInteger digits, int scale) {
        BigDecimal high = new BigDecimal(digits, scale);
        return new Range(high.negate(), high);
    }

    private static Range bits(int count, boolean signed) {
        BigDecimal size = BigDecimal.TWO.pow(signed ? count - 1 : count);
        return new Range(signed ? size.negate() : BigDecimal.ZERO, size.subtract(BigDecimal.ONE));
    }

    public boolean contains(Range other) {
        return low.compareTo(other.low) <= 0 && high.compareTo(other.high) >= 0;
    }

    public Range union(Range other) {
        return new Range(low.min(other.low), high.max(other.high));
    }

    public Range negated() {
        return new Range(high.negate(), low.negate());
    }

    public Range plus(Range other) {
        return new Range(low.add(other.low), high.add(other.high));
    }

    public Range times(Range other) {
        List<BigDecimal> corners = List.of(
                low.multiply(other.low), low.multiply(other.high), high.multiply(other.low), high.multiply(other.high));
        return corners.stream()
                .map(corner -> new Range(corner, corner))
                .reduce(Range::union)
                .orElseThrow();
    }

    /** Wide enough for any way of rounding to the scale. */
    public Range rounded(int scale) {
        return new Range(low.setScale(scale, RoundingMode.FLOOR), high.setScale(scale, RoundingMode.CEILING));
    }

    /** The condition that a number lies in this range. */
    public String holds(String number) {
        return number + " BETWEEN " + low.toPlainString() + " AND " + high.toPlainString();
    }
}
