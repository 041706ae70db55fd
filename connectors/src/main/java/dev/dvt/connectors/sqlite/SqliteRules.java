package dev.dvt.connectors.sqlite;

import static dev.dvt.connectors.sqlite.SqliteDialect.FAIL;
import static dev.dvt.connectors.sqlite.SqliteDialect.fitted;
import static dev.dvt.connectors.sqlite.SqliteDialect.scale;
import static dev.dvt.connectors.sqlite.SqliteDialect.unit;
import static dev.dvt.connectors.sqlite.SqliteDialect.unless;
import static dev.dvt.federation.sql.Operand.BOOLEAN;
import static dev.dvt.federation.sql.Operand.DATE;
import static dev.dvt.federation.sql.Operand.DECIMAL;
import static dev.dvt.federation.sql.Operand.DOUBLE;
import static dev.dvt.federation.sql.Operand.EXACT;
import static dev.dvt.federation.sql.Operand.INSTANT;
import static dev.dvt.federation.sql.Operand.INTEGER;
import static dev.dvt.federation.sql.Operand.TEXT;
import static dev.dvt.federation.sql.Operand.TIMESTAMP;
import static dev.dvt.federation.sql.Operand.constant;
import static dev.dvt.federation.sql.Operand.number;
import static java.util.Objects.requireNonNull;

import dev.dvt.federation.duck.Duck;
import dev.dvt.federation.sql.Call;
import dev.dvt.federation.sql.Operand;
import dev.dvt.federation.sql.Range;
import dev.dvt.federation.sql.Rules;
import dev.dvt.federation.types.Kind;
import java.math.BigInteger;
import java.util.Map;

/** What SQLite computes as DuckDB does, over values that are held as {@link SqliteDialect} says. */
final class SqliteRules {
    /** Most of SQLite's functions take text to end at a NUL. */
    private static final String WHOLE_TEXT = unless("instr($1, char(0))", "$1");

    /** Unicode's space separators, which are what DuckDB trims. */
    private static final String SPACES =
            "char(32, 160, 5760, 8192, 8193, 8194, 8195, 8196, 8197, 8198, 8199, 8200, 8201, 8202, 8239, 8287, 12288)";

    /** DuckDB counts and prints the year 0 as 1 BC. */
    private static final String AFTER_YEAR_ZERO = unless("$1 < '0001'", "$1");

    private static final Operand DAY = Operand.of(Kind.DATE, Kind.TIMESTAMP, Kind.TIMESTAMPTZ);
    private static final Operand MOMENT = Operand.of(Kind.TIMESTAMP, Kind.TIMESTAMPTZ);
    private static final long MICROS_PER_SECOND = 1_000_000;

    private SqliteRules() {}

    static Rules create() {
        Rules rules = new Rules();
        exactNumbers(rules);
        doubles(rules);
        text(rules);
        times(rules);
        return rules.on("bool_and", "min($1)$over", BOOLEAN)
                .on("bool_or", "max($1)$over", BOOLEAN)
                .cast(BOOLEAN, INTEGER, "$1")
                .cast(INTEGER, BOOLEAN, "($1 <> 0)")
                .when(
                        "least, greatest",
                        call -> call.operands().size() == 2,
                        call -> "coalesce(" + (call.name().equals("least") ? "min" : "max") + "($1, $2), $1, $2)")
                .decline("+, -, *", _ -> true)
                .orStandard();
    }

    private static void exactNumbers(Rules rules) {
        rules.when(
                        "+, -",
                        call -> call.operands().size() == 2 && keepsScale(call),
                        call -> fitted(
                                "($1 $0 $2)",
                                bounds(call, 0)
                                        .plus(
                                                call.name().equals("+")
                                                        ? bounds(call, 1)
                                                        : bounds(call, 1).negated()),
                                call.type()))
                .when(
                        "-",
                        call -> call.operands().size() == 1 && keepsScale(call),
                        call -> fitted("(- $1)", bounds(call, 0).negated(), call.type()))
                .when(
                        "*",
                        call -> call.operands().stream().allMatch(EXACT),
                        call -> fitted("($1 * $2)", bounds(call, 0).times(bounds(call, 1)), call.type()))
                .when("%", SqliteRules::keepsScale, call -> "($1 % " + divisor(call) + ")")
                .when("//", call -> call.operands().stream().allMatch(INTEGER), call -> "($1 / " + divisor(call) + ")")
                .on("sign", "sign($1)", EXACT)
                .on("sum", "sum($1)$over", EXACT)
                .when(
                        "cast",
                        call -> EXACT.test(call.operand(0))
                                && Range.of(call.type()).isPresent(),
                        SqliteRules::rescaled)
                .when(
                        "round",
                        call -> DECIMAL.test(call.operand(0))
                                && (call.operands().size() == 1
                                        || number(places -> places >= 0).test(call.operand(1))),
                        SqliteRules::rescaled)
                .when(
                        "floor, ceil, ceiling, trunc",
                        call -> call.operands().size() == 1 && DECIMAL.test(call.operand(0)),
                        SqliteRules::whole)
                .when(
                        "cast",
                        call -> EXACT.test(call.operand(0)) && call.type().kind() == Kind.DOUBLE,
                        call -> SqliteDialect.real("$1", scale(call.operand(0).type())));
    }

    private static boolean keepsScale(Call call) {
        return call.operands().stream()
                .allMatch(operand -> EXACT.test(operand) && scale(operand.type()) == scale(call.type()));
    }

    private static Range bounds(Call call, int position) {
        return call.operand(position).bounds();
    }

    /** SQLite gives NULL for a division by zero, and lets the least integer be divided by -1. */
    private static String divisor(Call call) {
        return number(value -> value > 0 || value < -1).test(call.operand(1))
                ? "$2"
                : unless(
                        "$2 = 0 OR $2 = -1 AND $1 <= "
                                + Range.of(call.type())
                                        .orElseThrow()
                                        .low()
                                        .unscaledValue()
                                        .max(BigInteger.valueOf(-Long.MAX_VALUE)),
                        "$2");
    }

    /** Halves are rounded away from zero. */
    private static String rescaled(Call call) {
        int gain = scale(call.type()) - scale(call.operand(0).type());
        long unit = unit(Math.abs(gain));
        if (gain < 0) {
            return "($1 / " + unit + " + $1 % " + unit + " * 2 / " + unit + ")";
        }
        return gain == 0 ? "$1" : fitted("($1 * " + unit + ")", bounds(call, 0), call.type());
    }

    private static String whole(Call call) {
        long unit = unit(scale(call.operand(0).type()));
        return "($1 / " + unit
                + switch (call.name()) {
                    case "floor" -> " - ($1 % " + unit + " < 0))";
                    case "trunc" -> ")";
                    default -> " + ($1 % " + unit + " > 0))";
                };
    }

    /** SQLite gives NULL in place of NaN, and for a division by zero. */
    private static void doubles(Rules rules) {
        rules.on(
                        "+, -, *, /",
                        "coalesce($1 $0 $2, CASE WHEN $1 IS NOT NULL AND $2 IS NOT NULL THEN " + FAIL + " END)",
                        DOUBLE,
                        DOUBLE)
                .on("-", "($1 * -1.0)", DOUBLE)
                .on("abs", "(abs($1) + 0.0)", DOUBLE)
                .on("floor, ceil, ceiling", "$0($1)", DOUBLE)
                .on("sqrt", "sqrt(" + unless("$1 < 0", "$1") + ")", DOUBLE)
                .cast(Operand.of(Kind.FLOAT), DOUBLE, "$1");
    }

    private static void text(Rules rules) {
        Operand positive = number(count -> count > 0);
        Operand natural = number(count -> count >= 0);
        Operand plain = value -> TEXT.test(value)
                && value.constant() != null
                && !value.constant().isEmpty();
        rules.on("||", "($1 || $2)", TEXT, TEXT)
                .when("concat", call -> call.operands().stream().allMatch(TEXT), _ -> "concat($*)")
                .on("length", "length(" + WHOLE_TEXT + ")", TEXT)
                .on("strlen", "octet_length($1)", TEXT)
                .on("instr, strpos, position", "instr($1, $2)", TEXT, TEXT)
                .on("contains", "(instr($1, $2) > 0)", TEXT, TEXT)
                .on("starts_with, prefix, ^@", "(instr($1, $2) = 1)", TEXT, TEXT)
                .on("substring, substr", "substr(" + WHOLE_TEXT + ", $2)", TEXT, positive)
                .on("substring, substr", "substr(" + WHOLE_TEXT + ", $2, $3)", TEXT, positive, natural)
                .on("left", "substr(" + WHOLE_TEXT + ", 1, $2)", TEXT, natural)
                .on("right", "substr(" + WHOLE_TEXT + ", - $2)", TEXT, positive)
                .on("trim, ltrim, rtrim", "$0($1, " + SPACES + ")", TEXT)
                .on("trim, ltrim, rtrim", "$0($1, $2)", TEXT, plain)
                .on("replace", "replace($1, $2, $3)", TEXT, plain, TEXT)
                // GLOB takes U+FFFE and U+FFFF for U+FFFD.
                .when(
                        "like",
                        call -> !requireNonNull(call.operand(1).constant()).matches("(?s).*[$\uFFFD-\uFFFF].*"),
                        call -> "(" + WHOLE_TEXT + " GLOB "
                                + Duck.literal(
                                        glob(requireNonNull(call.operand(1).constant()))) + ")")
                .cast(INTEGER, TEXT, "($1 || '')")
                .cast(BOOLEAN, TEXT, "(CASE $1 WHEN 1 THEN 'true' WHEN 0 THEN 'false' END)")
                .cast(Operand.of(Kind.UUID), TEXT, "$1")
                .cast(Operand.of(Kind.DATE, Kind.TIMESTAMP), TEXT, AFTER_YEAR_ZERO);
    }

    /** LIKE ignores case in SQLite. The pattern holds no dollar sign, which a template would take for its own. */
    private static String glob(String pattern) {
        StringBuilder glob = new StringBuilder();
        for (int index = 0; index < pattern.length(); index++) {
            boolean escaped = pattern.charAt(index) == '!';
            char next = pattern.charAt(escaped ? ++index : index);
            glob.append(
                    switch (next) {
                        case '%' -> escaped ? "%" : "*";
                        case '_' -> escaped ? "_" : "?";
                        case '*', '?', '[' -> "[" + next + "]";
                        default -> String.valueOf(next);
                    });
        }
        return glob.toString();
    }

    private static void times(Rules rules) {
        String zone = Duck.literal(IsoText.UTC);
        rules.on("year", part(AFTER_YEAR_ZERO, 1, 4), DAY)
                .on("quarter", "((" + part("$1", 6, 2) + " + 2) / 3)", DAY)
                .on("month", part("$1", 6, 2), DAY)
                .on("day", part("$1", 9, 2), DAY)
                .on("hour", part("$1", 12, 2), MOMENT)
                .on("minute", part("$1", 15, 2), MOMENT)
                .on("second", part("$1", 18, 2), MOMENT)
                .cast(MOMENT, DATE, "substr($1, 1, 10)")
                .cast(DATE, TIMESTAMP, "($1 || ' 00:00:00')")
                .cast(DATE, INSTANT, "($1 || ' 00:00:00' || " + zone + ")")
                .cast(TIMESTAMP, INSTANT, "($1 || " + zone + ")")
                .cast(INSTANT, TIMESTAMP, "replace($1, " + zone + ", '')")
                .on("-", "((unixepoch($1) - unixepoch($2)) / 86400)", DATE, DATE)
                .on("+", moved("date($1, $2 || ' days')"), DATE, number(_ -> true))
                .on("-", moved("date($1, (- $2) || ' days')"), DATE, number(_ -> true))
                .on(
                        "add_months",
                        moved("(datetime(substr($1, 1, 19), $2 || ' months', 'floor') || substr($1, 20))"),
                        MOMENT,
                        INTEGER)
                .on(
                        "add_microseconds",
                        moved("(datetime(substr($1, 1, 19), ($2 / " + MICROS_PER_SECOND
                                + ") || ' seconds') || substr($1, 20))"),
                        MOMENT,
                        amount -> Long.parseLong(requireNonNull(amount.constant())) % MICROS_PER_SECOND == 0);
        String start = "0000-01-01 00:00:00";
        Map.of("year", 4, "month", 7, "day", 10, "hour", 13, "minute", 16, "second", 19)
                .forEach((name, kept) -> rules.on(
                                "date_trunc",
                                "(substr($2, 1, " + kept + ") || '" + start.substring(kept) + "')",
                                constant(name),
                                kept > 10 ? TIMESTAMP : Operand.of(Kind.DATE, Kind.TIMESTAMP))
                        .on(
                                "date_trunc",
                                "(substr($2, 1, " + kept + ") || '" + start.substring(kept) + IsoText.UTC + "')",
                                constant(name),
                                INSTANT));
    }

    private static String part(String text, int start, int length) {
        return "(substr(" + text + ", " + start + ", " + length + ") + 0)";
    }

    /** Past the year 9999 SQLite gives NULL, and before the year 0 text that sorts wrongly. */
    private static String moved(String result) {
        return "(CASE WHEN " + result + " >= '0001' THEN " + result + " WHEN $1 IS NOT NULL THEN " + FAIL + " END)";
    }
}
