package dev.dvt.connectors.trino;

import dev.dvt.federation.sql.Dialect;
import dev.dvt.federation.sql.Range;
import dev.dvt.federation.sql.Rules;
import dev.dvt.federation.sql.Value;
import dev.dvt.federation.types.DataType;
import dev.dvt.federation.types.Kind;
import java.math.BigDecimal;
import java.util.Optional;
import java.util.Set;

/**
 * What Trino computes just as DuckDB does. A number may be held in a wider type than DuckDB's, but never in a narrower
 * one or with another scale.
 *
 * @param rules {@link TrinoRules#PUSHED} or {@link TrinoRules#COMPUTED}
 */
record TrinoDialect(Rules rules) implements Dialect {
    private static final Range LARGEST =
            Range.of(DataType.decimal(DataType.MAX_DECIMAL_DIGITS, 0)).orElseThrow();

    @Override
    public Support support(DataType type) {
        return switch (type.kind()) {
            case WIDE_DECIMAL, UHUGEINT, JSON, TIMETZ, TIMESTAMP_NS, INTERVAL -> Support.NONE;
            case BLOB -> Support.CARRIED;
            case LIST, STRUCT, MAP -> isPlain(type) ? Support.CARRIED : Support.NONE;
            default -> Support.COMPUTED;
        };
    }

    /** Whether the driver gives every part as it is. */
    private static boolean isPlain(DataType type) {
        return type.members().isEmpty()
                ? Set.of(
                                Kind.BOOLEAN,
                                Kind.INTEGER,
                                Kind.BIGINT,
                                Kind.FLOAT,
                                Kind.DOUBLE,
                                Kind.DECIMAL,
                                Kind.TEXT,
                                Kind.BLOB)
                        .contains(type.kind())
                : type.members().stream().allMatch(member -> isPlain(member.type()));
    }

    @Override
    public boolean joinsScalarSubqueries() {
        return true;
    }

    /** Trino's NaN equals nothing. */
    @Override
    public boolean equates(DataType type) {
        return type.kind() != Kind.FLOAT && type.kind() != Kind.DOUBLE;
    }

    static TrinoType type(DataType type) {
        return switch (type.kind()) {
            case TINYINT -> TrinoType.of("tinyint");
            case SMALLINT -> TrinoType.of("smallint");
            default -> Landings.declared(type);
        };
    }

    @Override
    public String typeName(DataType type) {
        return type(type).sql();
    }

    @Override
    public Optional<String> literal(String text, DataType type) {
        TrinoType own = type(type);
        return switch (type.kind()) {
            case HUGEINT, UBIGINT, DECIMAL ->
                Optional.of("CAST(DECIMAL '" + text + "' AS " + own.sql() + ")")
                        .filter(_ -> new BigDecimal(text).precision() <= DataType.MAX_DECIMAL_DIGITS);
            default -> Optional.of(Literals.constant(text, own));
        };
    }

    @Override
    public String within(Value number, Range range) {
        if (range.contains(LARGEST)) {
            return number.sql();
        }
        if (Range.of(type(number.type()).read()).equals(Optional.of(range))) {
            return output(number);
        }
        return "IF(" + number.sql() + " NOT BETWEEN DECIMAL '" + range.low().toPlainString() + "' AND DECIMAL '"
                + range.high().toPlainString() + "', fail('A number is out of range for DuckDB''s type, or for an"
                + " exact DOUBLE'), " + number.sql() + ")";
    }

    @Override
    public String output(Value value) {
        return value.type().kind() == Kind.TIMESTAMPTZ
                ? "CAST(at_timezone(" + value.sql() + ", 'UTC') AS " + typeName(value.type()) + ")"
                : "CAST(" + value.sql() + " AS " + typeName(value.type()) + ")";
    }

    /** Trino sorts -0 before 0. */
    @Override
    public String sortable(Value key) {
        return TrinoRules.FLOATING.test(key) ? "(" + key.sql() + " + 0)" : key.sql();
    }

    /** With NULLS FIRST, Trino would take NaN for the least number. */
    @Override
    public String order(String key, boolean descending, boolean nullsFirst) {
        return (nullsFirst ? key + " IS NULL DESC, " : "") + key + (descending ? " DESC" : "") + " NULLS LAST";
    }

    @Override
    public String limit(long rows, long offset) {
        return (offset == 0 ? "" : "OFFSET " + offset + " ") + "LIMIT " + (rows == Long.MAX_VALUE ? "ALL" : rows);
    }
}
