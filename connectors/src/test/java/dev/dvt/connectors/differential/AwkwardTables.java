package dev.dvt.connectors.differential;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;

/** The rows of the tables {@code a} and {@code b}, which have the same columns. */
final class AwkwardTables {
    /** @param values parted by bars; those after a tilde are only for engines that hold NaN and infinities */
    private record Column(String name, String type, String values) {}

    private static final String WORDS =
            "a|A|a |a  | a||b|B|ab|aB|Ab|é|É|e|e\u0301|ß|ss|SS|İ|ı|ǅ|z|Z|😀|😁|\uFFFD|a\t|a\u00A0|a\nb|it's|a\\b|50%|a_b|?| |0";

    private static final List<Column> COLUMNS = List.of(
            new Column("k", "INTEGER", "0|1|1|2|2|3|4|5|7|-1"),
            new Column("small", "SMALLINT", "0|1|2|3|-1|-2|-7|7|10|100|200"),
            new Column("n", "INTEGER", "0|1|2|-1|7|32768|46341|16777217|2147483647|-2147483648"),
            new Column(
                    "big",
                    "BIGINT",
                    "0|1|3|-1|4294967296|9007199254740992|9007199254740993|9223372036854775807|-9223372036854775808"),
            new Column("counter", "UINTEGER", "0|1|2|3|7|4294967295"),
            new Column(
                    "price",
                    "DECIMAL(12,2)",
                    "0|1|2|0.5|1.5|2.5|-0.5|-2.5|0.05|0.15|-0.04|1.25|99.99|15|9999999999.99"),
            new Column("rate", "DECIMAL(5,3)", "0|1|0.005|0.1|0.125|0.333|-0.5|1.5|2|99.999"),
            new Column(
                    "wide",
                    "DECIMAL(30,10)",
                    "0|1|0.1|-2.5|0.0000000001|9007199254740993|12345678901234567890.0123456789"),
            new Column(
                    "share",
                    "DOUBLE",
                    "0|-0.0|1|2|0.1|0.3|0.5|1.5|2.5|-2.5|0.49999999999999994|0.15|1e15|9007199254740992"),
            new Column("extreme", "DOUBLE", "0|1|-1|5e-324|1e-200|1e200|1.7976931348623157e308|-1e308~nan|inf|-inf"),
            new Column("single", "FLOAT", "0|1|0.1|0.5|-2.5|16777216|3e38~nan"),
            new Column("label", "VARCHAR", WORDS),
            new Column("loose", "VARCHAR", WORDS),
            new Column("code", "VARCHAR", "a|A|a | a||b|ab|é|É|ß|ss|ÿ|€|a\t"),
            new Column("digits", "VARCHAR", "0|1|01|1.0| 1|2 |-3|+4|1e1|2.5|10|9|0x10|1_0"),
            new Column(
                    "day",
                    "DATE",
                    "2024-02-29|2024-03-01|2024-01-31|2023-12-31|2021-01-03|2024-12-30|1970-01-01|1969-12-31|1900-02-28"),
            new Column(
                    "due",
                    "DATE",
                    "2024-02-29|2024-03-31|2023-02-28|1582-10-10|0001-01-01|0099-06-15|9999-12-31~infinity|-infinity|0044-03-15 (BC)"),
            new Column(
                    "stamp",
                    "TIMESTAMP",
                    "2024-02-29|2024-02-29 23:59:59.999999|2024-03-01|2024-03-10 02:30:00|2024-01-31 12:00:00.5|1969-12-31 23:59:59.999999|1000-01-01 00:00:00.000001|9999-12-31 23:59:59~infinity"),
            new Column(
                    "moment",
                    "TIMESTAMPTZ",
                    "2024-02-29 00:00:00+00|2024-02-29 19:00:00-05|2024-03-01 05:44:59.999999+05:45|2024-11-03 05:30:00+00|2024-11-03 06:30:00+00|1999-12-31 23:59:59.5+00|2038-01-01 00:00:00+14"),
            new Column("ok", "BOOLEAN", "true|false"),
            new Column(
                    "token",
                    "UUID",
                    "8a1b2c3d-4e5f-4071-8293-a4b5c6d7e8f9|0a1b2c3d-4e5f-1071-8293-a4b5c6d7e8f9|0a1b2c3e-0e5f-1071-8293-04b5c6d7e8f9|ffffffff-ffff-4fff-bfff-ffffffffffff"));

    private AwkwardTables() {}

    /** A DuckDB query. Table a holds every value, and b is small enough for its keys to be worth sending. */
    static String rows(String table, Random random, boolean nonFinite) {
        int count = table.equals("a") ? 40 : 12;
        List<String> columns = new ArrayList<>(List.of("CAST(range AS INTEGER) AS id"));
        for (Column column : COLUMNS) {
            String listed = nonFinite
                    ? column.values().replace('~', '|')
                    : column.values().replaceFirst("~.*", "");
            List<String> pool = new ArrayList<>(List.of(listed.split("\\|", -1)));
            Collections.shuffle(pool, random);
            List<String> values = new ArrayList<>(IntStream.range(0, count)
                    .mapToObj(row ->
                            row < 2 ? "NULL" : "'" + pool.get(row % pool.size()).replace("'", "''") + "'")
                    .toList());
            Collections.shuffle(values, random);
            String type = column.name().equals("k") && table.equals("b") ? "BIGINT" : column.type();
            columns.add("CAST([" + String.join(", ", values) + "][range + 1] AS " + type + ") AS " + column.name());
        }
        return columns.stream().collect(joining(", ", "SELECT ", " FROM range(" + count + ")"));
    }
}
