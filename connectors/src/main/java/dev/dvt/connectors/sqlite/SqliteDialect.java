package dev.dvt.connectors.sqlite;

import dev.dvt.federation.names.Naming;
import dev.dvt.federation.sql.Dialect;
import dev.dvt.federation.sql.Range;
import dev.dvt.federation.sql.Rules;
import dev.dvt.federation.sql.Value;
import dev.dvt.federation.types.Column;
import dev.dvt.federation.types.DataType;
import dev.dvt.federation.types.Kind;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Optional;
import java.util.UUID;
import org.apache.arrow.vector.DecimalVector;

/**
 * How values are held within a query. Every exact number is a 64-bit integer, a decimal's being its digits without the
 * point. Dates and times are the text of {@link IsoText}. No value has an affinity that could convert another.
 */
final class SqliteDialect implements Dialect {
    static final SqliteDialect INSTANCE = new SqliteDialect();

    /** SQLite has no statement that raises an error outside a trigger. This overflows when it is reached. */
    static final String FAIL = "abs(-9223372036854775807 - 1)";

    /** Beyond this, few of a column's values would fit. */
    private static final int MAX_COLUMN_SCALE = 9;

    private static final int MAX_SCALE = 18;

    /** Without the least integer, which equals the real that an overflow below it gives. */
    private static final BigInteger LARGEST = BigInteger.valueOf(Long.MAX_VALUE);

    private final Rules rules = SqliteRules.create();

    private SqliteDialect() {}

    @Override
    public Rules rules() {
        return rules;
    }

    @Override
    public Naming naming() {
        return Session.NAMING;
    }

    @Override
    public Support support(DataType type) {
        return switch (type.kind()) {
            case BOOLEAN, FLOAT, DOUBLE, TEXT, UUID, DATE, TIME, TIMESTAMP, TIMESTAMPTZ -> Support.COMPUTED;
            case DECIMAL -> type.scale() <= MAX_SCALE ? Support.COMPUTED : Support.NONE;
            default -> type.kind().isInteger() ? Support.COMPUTED : Support.NONE;
        };
    }

    /**
     * A stored column whose reading is ordered.
     *
     * @param ofTable false for a view's, whose affinity may not suit its values
     */
    static Optional<Value> column(String stored, DataType type, boolean ofTable) {
        Kind kind = type.kind();
        if (kind == Kind.DECIMAL) {
            String digits = "CAST(round(" + stored + " * " + unit(type.scale()) + ") AS INTEGER)";
            String sql = type.size() <= Decimals.REAL_DIGITS
                    ? digits
                    : unless("abs(" + digits + ") >= " + unit(Decimals.REAL_DIGITS), digits);
            Range range = Range.around(
                    BigInteger.TEN
                            .pow(Math.min(type.size(), Decimals.REAL_DIGITS))
                            .subtract(BigInteger.ONE),
                    type.scale());
            return Optional.of(new Value(sql, type).within(range)).filter(_ -> type.scale() <= MAX_COLUMN_SCALE);
        }
        if (kind == Kind.FLOAT || kind == Kind.DOUBLE) {
            // A cast would give an affinity, under which a subquery's rows lose the sign of zero.
            return Optional.of(new Value("(" + stored + " * 1.0)", type));
        }
        if (kind.isInteger() || kind == Kind.BOOLEAN) {
            return Optional.of(new Value(ofTable ? stored : "(+" + stored + ")", type));
        }
        Value text = new Value("(+" + stored + " COLLATE BINARY)", type);
        return Optional.of(ofTable ? text.lookedUpBy(stored, "text") : text);
    }

    /** A result's column as {@link Inserter} would store it. */
    static String stored(String column, DataType type) {
        return type.kind() != Kind.DECIMAL || type.scale() == 0
                ? column
                : unless("abs(" + column + ") >= " + unit(Decimals.REAL_DIGITS), real(column, type.scale()));
    }

    /** How to read a result's column. */
    static Reading reading(DataType type) {
        if (type.kind() != Kind.DECIMAL) {
            return Readings.computed(type);
        }
        return Reading.unordered(type, Readings.NO_PROOF, (cell, vector, row) -> {
            ((DecimalVector) vector).setSafe(row, cell.integer());
            return cell.isInteger();
        });
    }

    /** Correctly rounded while the digits are exact in a double. */
    static String real(String digits, int scale) {
        return "(" + digits + " * 1.0" + (scale == 0 ? "" : " / " + unit(scale)) + ")";
    }

    static long unit(int scale) {
        return Math.powExact(10L, scale);
    }

    /** The value, unless the condition holds and the statement fails. */
    static String unless(String condition, String value) {
        return "(CASE WHEN " + condition + " THEN " + FAIL + " ELSE " + value + " END)";
    }

    @Override
    public String typeName(DataType type) {
        return Declarations.landing(new Column("", type)).declaration();
    }

    @Override
    public Optional<String> literal(String text, DataType type) {
        return switch (type.kind()) {
            case BOOLEAN -> Optional.of(text.equals("true") ? "1" : "0");
            case FLOAT -> Optional.of(Readings.realLiteral(Float.parseFloat(text)));
            case DOUBLE ->
                Optional.of(text.equals("-0.0") ? "(0.0 * -1)" : Readings.realLiteral(Double.parseDouble(text)));
            case TEXT, UUID -> Readings.textLiteral(text);
            case DATE, TIME, TIMESTAMP, TIMESTAMPTZ -> Temporals.literal(type.kind(), text);
            default ->
                Optional.of(digits(new BigDecimal(text), type))
                        .filter(digits -> digits.abs().compareTo(LARGEST) <= 0)
                        .map(digits -> digits.signum() < 0 ? "(" + digits + ")" : digits.toString());
        };
    }

    @Override
    public String nothing(DataType type) {
        return "NULL";
    }

    /** An integer that overflows goes on as a real, which lies outside every range here. */
    @Override
    public String within(Value number, Range range) {
        return within(
                number.sql(),
                digits(range.low(), number.type()).max(LARGEST.negate()),
                digits(range.high(), number.type()).min(LARGEST));
    }

    private static String within(String number, BigInteger low, BigInteger high) {
        return unless(number + " NOT BETWEEN " + low + " AND " + high, number);
    }

    /** Guards a result that its own type has room for, but that may not fit 64 bits. */
    static String fitted(String sql, Range bounds, DataType type) {
        return fits(bounds, type) || fits(Range.of(type).orElseThrow(), type)
                ? sql
                : within(sql, LARGEST.negate(), LARGEST);
    }

    private static boolean fits(Range range, DataType type) {
        return digits(range.low(), type).bitLength() < Long.SIZE
                && digits(range.high(), type).bitLength() < Long.SIZE;
    }

    private static BigInteger digits(BigDecimal number, DataType type) {
        return number.movePointRight(scale(type)).toBigInteger();
    }

    static int scale(DataType type) {
        return type.kind() == Kind.DECIMAL ? type.scale() : 0;
    }
}
