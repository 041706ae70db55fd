package dev.dvt.connectors.duckdb;

import static dev.dvt.federation.sql.Operand.ANY;

import dev.dvt.connectors.files.DuckColumn;
import dev.dvt.federation.duck.Duck;
import dev.dvt.federation.sql.Dialect;
import dev.dvt.federation.sql.Range;
import dev.dvt.federation.sql.Rules;
import dev.dvt.federation.sql.Value;
import dev.dvt.federation.types.DataType;
import java.util.Optional;

/**
 * The engine is the DuckDB that computes every model, so a call means the same there. Only functions that depend on
 * nothing but their operands are listed, and only aggregates that pass over NULL.
 */
final class DuckDbDialect implements Dialect {
    static final DuckDbDialect INSTANCE = new DuckDbDialect();

    private static final String FUNCTIONS =
            "+, -, *, /, //, %, &, |, abs, sign, round, floor, ceil, ceiling, trunc, sqrt, ln, exp, pow, power, "
                    + "least, greatest, ||, concat, concat_ws, upper, lower, trim, ltrim, rtrim, substring, substr, left, right, replace, "
                    + "lpad, rpad, reverse, repeat, split_part, md5, length, strlen, instr, strpos, position, contains, starts_with, prefix, "
                    + "ends_with, suffix, ~~, !~~, ~~*, !~~*, like_escape, not_like_escape, regexp_matches, regexp_full_match, regexp_replace, "
                    + "year, quarter, month, week, day, dayofweek, isodow, dayofyear, hour, minute, second, last_day, date_trunc, date_diff, "
                    + "datediff, date_part, strftime, timezone";

    /** Binding a call anew can widen its result, which the cast undoes. */
    private final Rules rules = new Rules()
            .onAll(FUNCTIONS, "CAST(\"$0\"($*) AS $type)", ANY)
            .cast(ANY, ANY, "CAST($1 AS $type)")
            .on("like", "($1 LIKE $2 ESCAPE '!')", ANY, ANY)
            .on("add_months", "($1 + to_months(CAST($2 AS INTEGER)))", ANY, ANY)
            .on("add_microseconds", "($1 + to_microseconds($2))", ANY, ANY)
            .on(
                    "sum, avg, bool_and, bool_or, stddev_samp, stddev, stddev_pop, var_samp, variance, var_pop",
                    "CAST($0($1)$over AS $type)",
                    ANY)
            .on("percent_rank, cume_dist", "$0()$over")
            .on("ntile", "ntile($1)$over", ANY)
            .on("lag, lead", "$0($*)$over", ANY, ANY, ANY)
            .orStandard();

    private DuckDbDialect() {}

    @Override
    public Rules rules() {
        return rules;
    }

    @Override
    public Support support(DataType type) {
        return switch (type.kind()) {
            case WIDE_DECIMAL -> Support.NONE;
            case JSON, TIMETZ, INTERVAL, LIST, STRUCT, MAP -> Support.CARRIED;
            default -> Support.COMPUTED;
        };
    }

    @Override
    public String typeName(DataType type) {
        return type.sql();
    }

    @Override
    public Optional<String> literal(String text, DataType type) {
        return Optional.of(DuckColumn.cast(Duck.literal(text), type.sql()));
    }

    /** Each call has DuckDB's own type, and overflows by itself. */
    @Override
    public String within(Value number, Range range) {
        return number.sql();
    }
}
