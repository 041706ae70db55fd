package dev.dvt.connectors.mysql;

import static dev.dvt.federation.sql.Operand.ANY;
import static dev.dvt.federation.sql.Operand.BOOLEAN;
import static dev.dvt.federation.sql.Operand.DATE;
import static dev.dvt.federation.sql.Operand.DECIMAL;
import static dev.dvt.federation.sql.Operand.DOUBLE;
import static dev.dvt.federation.sql.Operand.EXACT;
import static dev.dvt.federation.sql.Operand.INTEGER;
import static dev.dvt.federation.sql.Operand.TEXT;

import dev.dvt.federation.names.Naming;
import dev.dvt.federation.sql.Operand;
import dev.dvt.federation.sql.Range;
import dev.dvt.federation.sql.Rules;
import dev.dvt.federation.sql.Value;
import dev.dvt.federation.types.DataType;
import dev.dvt.federation.types.Kind;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;

/**
 * What MySQL and MariaDB compute just as DuckDB does. Integers are signed BIGINTs, or decimals where that is too small;
 * floats are doubles; text has a binary collation that does not pad. The server answers much with NULL and a warning, so
 * a warning fails the query.
 *
 * @param collation empty where the server has no such collation
 */
record MySqlDialect(String collation, boolean windows, boolean setDifference, int maxScale)
        implements dev.dvt.federation.sql.Dialect {
    /** The server sorts and groups by the first 1,024 bytes alone. */
    private static final int MAX_SORTED_CHARACTERS = 255;

    private static final Operand SIGNED = Operand.of(
            Kind.TINYINT, Kind.SMALLINT, Kind.INTEGER, Kind.BIGINT, Kind.UTINYINT, Kind.USMALLINT, Kind.UINTEGER);
    private static final Operand MOMENT = Operand.of(Kind.DATE, Kind.TIMESTAMP, Kind.TIMESTAMPTZ);
    private static final Operand CLOCKED = Operand.of(Kind.TIMESTAMP, Kind.TIMESTAMPTZ);
    private static final Operand COUNT = Operand.number(count -> count >= 0);
    private static final Operand POSITION = Operand.number(position -> position >= 1);
    private static final String DIVISOR = "($2 + " + failsIf("$2 = 0") + ")";

    private static final Map<String, Rules> RULES = new ConcurrentHashMap<>();

    private Rules createRules() {
        return new Rules()
                // MySQL would take the first text of a group to be in its column's character set, and convert it twice.
                .on("min, max", exact("$0(CAST($1 AS BINARY))$over"), TEXT)
                .on("same, joins", "($1 <=> $2)", ANY, ANY)
                // On a NOT NULL column, IS NULL also finds the zero date.
                .on("is null", "($1 <=> NULL)", MOMENT)
                .cast(SIGNED, SIGNED, "$1")
                .cast(BOOLEAN, SIGNED, "$1")
                .cast(INTEGER, BOOLEAN, "($1 <> 0)")
                // Unlike a cast, DIV fails on a number that is too large.
                .cast(EXACT, SIGNED, "(ROUND($1, 0) DIV 1)")
                .when(
                        "cast",
                        call -> DECIMAL.test(call.operand(0))
                                && call.type().kind() == Kind.DECIMAL
                                && call.type().scale() == call.operand(0).type().scale(),
                        _ -> "$1")
                .cast(EXACT, EXACT, "CAST($1 AS DECIMAL(65, $scale))")
                .cast(EXACT, DOUBLE, "($1 + 0E0)")
                .cast(Operand.of(Kind.FLOAT), DOUBLE, "$1")
                .cast(MOMENT, MOMENT, "CAST($1 AS $type)")
                .on("//", "($1 DIV " + DIVISOR + ")", SIGNED, SIGNED)
                .on("%", "($1 MOD $2)", SIGNED, Operand.number(divisor -> divisor > 0))
                .on("+, -", "($1 $0 $2)", DOUBLE, DOUBLE)
                .on("*", notMinusZero("($1 * $2)", "($1 < 0) <> ($2 < 0)"), DOUBLE, DOUBLE)
                .on("/", notMinusZero("($1 / " + DIVISOR + ")", "($1 < 0) <> ($2 < 0)"), DOUBLE, DOUBLE)
                .on("-", notMinusZero("(- $1)", "1"), DOUBLE)
                .on("abs", "ABS($1)", DOUBLE)
                .on("floor, ceil, ceiling", "CAST($0($1) AS DECIMAL(65, 0))", DECIMAL)
                .on("round", "CAST($1 AS DECIMAL(65, 0))", DECIMAL)
                .on("round", "CAST($1 AS DECIMAL(65, $scale))", DECIMAL, COUNT)
                .on("||", "CONCAT($1, $2)", TEXT, TEXT)
                .onAll("concat", "CONCAT_WS('', $*)", TEXT)
                .on("like", "($1 LIKE $2 ESCAPE '!')", TEXT, TEXT)
                .on("length, len, char_length, character_length", "CHAR_LENGTH($1)", TEXT)
                .on("substring, substr", "SUBSTRING($1, $2)", TEXT, POSITION)
                .on("substring, substr", "SUBSTRING($1, $2, $3)", TEXT, POSITION, COUNT)
                .on("left, right", "$0($1, $2)", TEXT, COUNT)
                // MariaDB overlooks a NULL replacement where there is nothing to replace.
                .on("replace", "CONCAT(REPLACE($1, $2, $3), LEFT($3, 0))", TEXT, TEXT, TEXT)
                .on("year, quarter, month, day", "CAST($0($1) AS SIGNED)", MOMENT)
                .on("hour, minute", "CAST($0($1) AS SIGNED)", CLOCKED)
                .on("date_trunc, datetrunc", truncated("%Y-01-01"), Operand.constant("year"), MOMENT)
                .on("date_trunc, datetrunc", truncated("%Y-%m-01"), Operand.constant("month"), MOMENT)
                .on("date_trunc, datetrunc", truncated("%Y-%m-%d"), Operand.constant("day"), MOMENT)
                .on("date_trunc, datetrunc", truncated("%Y-%m-%d %H:00:00"), Operand.constant("hour"), MOMENT)
                .on("+, -", fromYearOne("($1 $0 INTERVAL $2 DAY)"), DATE, Operand.of(Kind.INTEGER))
                .on("-", "DATEDIFF($1, $2)", DATE, DATE)
                .on("add_months", fromYearOne("($1 + INTERVAL $2 MONTH)"), CLOCKED, ANY)
                .on("add_microseconds", fromYearOne("($1 + INTERVAL $2 MICROSECOND)"), CLOCKED, ANY)
                .on("sum", "SUM($1)$over", EXACT)
                .on("bool_and", "MIN($1)$over", BOOLEAN)
                .on("bool_or", "MAX($1)$over", BOOLEAN)
                .on("row_number, rank, dense_rank", "CAST($0()$over AS SIGNED)")
                .orStandard();
    }

    static MySqlDialect of(Dialect server) {
        boolean modern = server.isMariaDb()
                ? server.version().versionGreaterOrEqual(10, 3, 0)
                : server.version().versionGreaterOrEqual(8, 0, 17);
        return new MySqlDialect(
                modern ? server.exactCollation() : "",
                modern,
                modern && (server.isMariaDb() || server.version().versionGreaterOrEqual(8, 0, 31)),
                server.maxDecimalScale());
    }

    /** Zero, or an overflow. */
    private static String failsIf(String condition) {
        return "(9223372036854775807 + (" + condition + ") = 0)";
    }

    /** MariaDB drops the sign of zero. */
    private static String notMinusZero(String result, String negative) {
        return "(" + result + " * (1 + " + failsIf(result + " = 0 AND " + negative) + "))";
    }

    private static String truncated(String format) {
        return "CAST(DATE_FORMAT($2, '" + format + "') AS DATETIME(6))";
    }

    /** Before the year 1 the server's calendar gives zero dates, with no warning. */
    private static String fromYearOne(String moment) {
        return "(" + moment + " + INTERVAL " + failsIf("YEAR(" + moment + ") < 1") + " DAY)";
    }

    private static boolean isLarge(DataType type) {
        return type.kind() == Kind.UBIGINT || type.kind() == Kind.HUGEINT || type.kind() == Kind.UHUGEINT;
    }

    @Override
    public Rules rules() {
        return RULES.computeIfAbsent(collation, _ -> createRules());
    }

    @Override
    public Naming naming() {
        return TableName.NAMING;
    }

    @Override
    public Support support(DataType type) {
        return switch (type.kind()) {
            case BOOLEAN, FLOAT, DOUBLE, DATE, TIME, TIMESTAMP, TIMESTAMPTZ -> Support.COMPUTED;
            // The server keeps 65 digits, of which a product of two such numbers may need all.
            case DECIMAL -> type.scale() <= Math.min(maxScale, 26) ? Support.COMPUTED : Support.CARRIED;
            case TEXT -> collation.isEmpty() ? Support.CARRIED : Support.COMPUTED;
            case WIDE_DECIMAL, BLOB, JSON, UUID -> Support.CARRIED;
            default -> type.kind().isInteger() ? Support.COMPUTED : Support.NONE;
        };
    }

    @Override
    public boolean has(Feature feature) {
        return switch (feature) {
            case FULL_JOIN -> false;
            case WINDOWS -> windows;
            case SET_DIFFERENCE -> setDifference;
        };
    }

    @Override
    public boolean sorts(DataType type) {
        return type.kind() != Kind.TEXT || (type.hasSize() && type.size() <= MAX_SORTED_CHARACTERS);
    }

    @Override
    public String typeName(DataType type) {
        return switch (type.kind()) {
            case DATE -> "DATE";
            case TIME -> "TIME(6)";
            case TIMESTAMP, TIMESTAMPTZ -> "DATETIME(6)";
            default -> type.kind() == Kind.DECIMAL || isLarge(type) ? "DECIMAL(65, " + type.scale() + ")" : "SIGNED";
        };
    }

    /** Any text in the collation that compares bytes. */
    String exact(String text) {
        return "(CONVERT(" + text + " USING utf8mb4) COLLATE " + collation + ")";
    }

    @Override
    public Optional<String> literal(String text, DataType type) {
        if (type.kind() != Kind.TEXT && text.equals("-0.0")) {
            return Optional.empty();
        }
        return Optional.of(
                switch (type.kind()) {
                    case BOOLEAN -> text.equals("true") ? "1" : "0";
                    case TEXT -> exact(text.matches("[\\w %!#.,:/-]*") ? "'" + text + "'" : FilterRules.hex(text));
                    case FLOAT, DOUBLE -> "(" + FilterRules.exponential(text) + ")";
                    case DATE -> "DATE '" + text + "'";
                    case TIME -> "TIME '" + text + "'";
                    case TIMESTAMP, TIMESTAMPTZ -> "TIMESTAMP '" + text + "'";
                    // Digits with no point may be taken for an unsigned integer.
                    default ->
                        type.scale() == 0 && !SIGNED.test(new Value(text, type))
                                ? "CAST(" + text + " AS DECIMAL(65, 0))"
                                : text.startsWith("-") ? "(" + text + ")" : text;
                });
    }

    @Override
    public String nothing(DataType type) {
        return switch (type.kind()) {
            case TEXT -> exact("NULL");
            case FLOAT, DOUBLE -> "(NULL + 0E0)";
            default -> "CAST(NULL AS " + typeName(type) + ")";
        };
    }

    /** A BIGINT fails by itself. */
    @Override
    public String within(Value number, Range range) {
        return number.type().kind() == Kind.BIGINT && Range.of(number.type()).equals(Optional.of(range))
                ? number.sql()
                : "(" + number.sql() + " + " + failsIf("NOT (" + range.holds(number.sql()) + ")") + ")";
    }

    @Override
    public String output(Value value) {
        DataType type = value.type();
        boolean exact = type.kind() == Kind.BOOLEAN || Range.of(type).isPresent();
        return exact && support(type) == Support.COMPUTED
                ? "CAST(" + value.sql() + " AS " + typeName(type) + ")"
                : value.sql();
    }

    /** NULL is the least value there. */
    @Override
    public String order(String key, boolean descending, boolean nullsFirst) {
        String nulls = nullsFirst != descending ? "" : key + (nullsFirst ? " IS NOT NULL, " : " IS NULL, ");
        return nulls + key + (descending ? " DESC" : "");
    }
}
