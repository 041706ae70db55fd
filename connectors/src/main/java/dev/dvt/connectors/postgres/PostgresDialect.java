package dev.dvt.connectors.postgres;

import static dev.dvt.federation.sql.Operand.ANY;
import static dev.dvt.federation.sql.Operand.BOOLEAN;
import static dev.dvt.federation.sql.Operand.DATE;
import static dev.dvt.federation.sql.Operand.DECIMAL;
import static dev.dvt.federation.sql.Operand.DOUBLE;
import static dev.dvt.federation.sql.Operand.EXACT;
import static dev.dvt.federation.sql.Operand.INSTANT;
import static dev.dvt.federation.sql.Operand.INTEGER;
import static dev.dvt.federation.sql.Operand.TEXT;

import dev.dvt.federation.sql.Dialect;
import dev.dvt.federation.sql.Operand;
import dev.dvt.federation.sql.Range;
import dev.dvt.federation.sql.Rules;
import dev.dvt.federation.sql.Value;
import dev.dvt.federation.types.DataType;
import dev.dvt.federation.types.Kind;
import java.util.Optional;
import java.util.UUID;

/**
 * What PostgreSQL computes just as DuckDB does. All text has the collation "C", and the session's zone is UTC. Where a
 * float overflows or is divided by zero the server fails, and DuckDB takes over.
 *
 * @param utf8 whether the database stores UTF-8. If not, its bytes have another order
 */
record PostgresDialect(boolean utf8) implements Dialect {
    static final String BYTEWISE = " COLLATE \"C\"";

    private static final Operand MACHINE_INTEGER = Operand.of(Kind.SMALLINT, Kind.INTEGER, Kind.BIGINT);
    private static final Operand FLOATING = Operand.of(Kind.FLOAT, Kind.DOUBLE);
    private static final Operand MOMENT = Operand.of(Kind.DATE, Kind.TIMESTAMP, Kind.TIMESTAMPTZ);
    private static final Operand CLOCKED = Operand.of(Kind.TIMESTAMP, Kind.TIMESTAMPTZ);
    private static final Operand UNIT =
            Operand.constant("year", "quarter", "month", "week", "day", "hour", "minute", "second");
    private static final Operand COUNT = Operand.number(count -> count >= 0);
    private static final Operand POSITION = Operand.number(position -> position >= 1);

    /** Unicode's space separators, which DuckDB trims. */
    private static final String SPACES =
            "U&' \\00A0\\1680\\2000\\2001\\2002\\2003\\2004\\2005\\2006\\2007\\2008\\2009\\200A\\202F\\205F\\3000'";

    private static final Rules RULES = new Rules()
            // Unlike IS NOT DISTINCT FROM, this can be a hash join.
            .on("joins", "(ARRAY[$1] = ARRAY[$2])", ANY, ANY)
            .onAll("least, greatest", "$0($*)", ANY)
            .cast(EXACT, EXACT, "$1::$type")
            .cast(EXACT, DOUBLE, "$1::float8")
            .cast(FLOATING, DOUBLE, "$1::float8")
            .cast(DOUBLE, MACHINE_INTEGER, "$1::$type")
            .cast(BOOLEAN, INTEGER, "$1::integer::$type")
            .cast(INTEGER, BOOLEAN, "($1 <> 0)")
            .cast(
                    value -> INTEGER.test(value)
                            || Operand.of(Kind.BOOLEAN, Kind.UUID).test(value),
                    TEXT,
                    "($1::text" + BYTEWISE + ")")
            .cast(MOMENT, MOMENT, "$1::$type")
            .on("//", "($1 / $2)", MACHINE_INTEGER, MACHINE_INTEGER)
            .on("%", "($1 % $2)", INTEGER, Operand.number(divisor -> divisor > 0))
            // The server's own % gives 0 for the one quotient that overflows.
            .on("%", "($1 - $1 / $2 * $2)", MACHINE_INTEGER, MACHINE_INTEGER)
            .on("+, -, *, /", "($1 $0 $2)", DOUBLE, DOUBLE)
            .on("-", "(- $1)", DOUBLE)
            .on("abs, floor, ceil, ceiling, sqrt", "$0($1)", DOUBLE)
            .on("floor, ceil, ceiling, round, trunc", "$0($1)", DECIMAL)
            .on("round", "round($1, $scale)", DECIMAL, COUNT)
            .on("||", "($1 || $2)", TEXT, TEXT)
            .onAll("concat", "concat($*)", TEXT)
            .on("like", "($1 LIKE $2 ESCAPE '!')", TEXT, TEXT)
            .on("contains", "(strpos($1, $2) > 0)", TEXT, TEXT)
            .on("prefix, starts_with", "starts_with($1, $2)", TEXT, TEXT)
            .on("length, len, char_length, character_length", "char_length($1)::bigint", TEXT)
            .on("instr, strpos, position", "strpos($1, $2)::bigint", TEXT, TEXT)
            .on("substring, substr", "substr($1, $2::integer)", TEXT, POSITION)
            .on("substring, substr", "substr($1, $2::integer, $3::integer)", TEXT, POSITION, COUNT)
            .on("left, right", "$0($1, $2::integer)", TEXT, COUNT)
            .on("replace", "replace($1, $2, $3)", TEXT, TEXT, TEXT)
            .on("trim", "btrim($1, " + SPACES + ")", TEXT)
            .on("ltrim, rtrim", "$0($1, " + SPACES + ")", TEXT)
            .on("trim", "btrim($1, $2)", TEXT, TEXT)
            .on("ltrim, rtrim", "$0($1, $2)", TEXT, TEXT)
            // The server has no year 0, and DuckDB counts an instant's years within their era.
            .on("year", "abs(extract(year FROM $1))::bigint", INSTANT)
            .on("year", "(extract(year FROM $1)::bigint + ($1 < date '0001-01-01')::integer)", MOMENT)
            .on("quarter, month, day", "extract($0 FROM $1)::bigint", MOMENT)
            .on("hour, minute", "extract($0 FROM $1)::bigint", CLOCKED)
            .on("date_trunc, datetrunc", "date_trunc($1, $2::timestamp)", UNIT, DATE)
            .on("date_trunc, datetrunc", "date_trunc($1, $2)", UNIT, CLOCKED)
            .on("+, -", "($1 $0 $2)", DATE, Operand.of(Kind.INTEGER))
            .on("-", "($1 - $2)::bigint", DATE, DATE)
            .on("add_months", "($1 + $2 * interval '1 month')", CLOCKED, ANY)
            .on("add_microseconds", "($1 + $2 * interval '1 microsecond')", CLOCKED, ANY)
            .on("sum", "(sum($1)$over)::numeric", EXACT)
            .on("min, bool_and", "bool_and($1)$over", BOOLEAN)
            .on("max, bool_or", "bool_or($1)$over", BOOLEAN)
            .decline("min, max", call -> Operand.of(Kind.UUID).test(call.operand(0)))
            .on("lag, lead", "$0($1, $2::integer)$over", ANY, COUNT)
            .on("lag, lead", "$0($1, $2::integer, $3)$over", ANY, COUNT, ANY)
            .orStandard();

    @Override
    public Rules rules() {
        return RULES;
    }

    @Override
    public Support support(DataType type) {
        return switch (type.kind()) {
            case BOOLEAN, SMALLINT, INTEGER, BIGINT, HUGEINT, FLOAT, DOUBLE, DECIMAL -> Support.COMPUTED;
            case UUID, DATE, TIME, TIMESTAMP, TIMESTAMPTZ -> Support.COMPUTED;
            case TEXT -> utf8 ? Support.COMPUTED : Support.CARRIED;
            case WIDE_DECIMAL, BLOB, JSON, TIMETZ, INTERVAL, LIST -> Support.CARRIED;
            default -> Support.NONE;
        };
    }

    /** With no size that would cut or round a value. */
    @Override
    public String typeName(DataType type) {
        return Landings.plain(type.map(leaf -> leaf.kind() == Kind.DECIMAL ? leaf : DataType.of(leaf.kind())));
    }

    @Override
    public Optional<String> literal(String text, DataType type) {
        return Optional.of(
                switch (type.kind()) {
                    case TEXT -> "(" + Sql.literal(text) + "::text" + BYTEWISE + ")";
                    case TIMESTAMPTZ -> "'" + text + "+00'::timestamptz";
                    case DECIMAL, HUGEINT -> "'" + text + "'::numeric";
                    default -> "'" + text + "'::" + typeName(type);
                });
    }

    @Override
    public String nothing(DataType type) {
        return "(NULL::" + typeName(type) + (type.kind() == Kind.TEXT ? BYTEWISE : "") + ")";
    }

    /** The server's own integers fail where DuckDB's do. */
    @Override
    public String within(Value number, Range range) {
        if (number.type().kind() == Kind.HUGEINT || !Range.of(number.type()).equals(Optional.of(range))) {
            return "(" + number.sql() + " + 0 / (" + range.holds(number.sql()) + ")::integer)";
        }
        return MACHINE_INTEGER.test(number) ? number.sql() : output(number);
    }

    @Override
    public String output(Value value) {
        return value.sql() + "::" + typeName(value.type());
    }
}
