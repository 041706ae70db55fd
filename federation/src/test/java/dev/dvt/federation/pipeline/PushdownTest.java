package dev.dvt.federation.pipeline;

import static org.assertj.core.api.Assertions.assertThat;

import dev.dvt.federation.connector.Fidelity;
import dev.dvt.federation.connector.Filter;
import java.util.List;
import java.util.Random;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class PushdownTest extends PipelineFixture {
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            id = 2                                          | id = ('2')
            2 < id                                          | id > ('2')
            id between 2 and 3                              | (id <= ('3') AND id >= ('2'))
            id not in (1, 4)                                | id NOT IN ('1', '4')
            id = 1 or label is null                         | (id = ('1') OR label IS NULL)
            not (id = 1 or price > 0)                       | (id <> ('1') AND price <= ('0.00'))
            label is not null                               | label IS NOT NULL
            label like 'o%'                                 | (label < ('p') AND label >= ('o'))
            price = -1.5                                    | price = ('-1.50')
            share = 0.1                                     | share = ('0.10000000149011612')
            day >= '2024-02-29'                             | day >= ('2024-02-29')
            moment < '1970-01-01 01:00+01'                  | moment < ('1970-01-01 00:00:00.000000')
            moment = '1969-12-31 23:59:59.999999'           | moment = ('1969-12-31 23:59:59.999999')
            not ok                                          | ok = ('false')
            token = '8a1b2c3d-4e5f-4071-8293-a4b5c6d7e8f9'  | token = ('8a1b2c3d-4e5f-4071-8293-a4b5c6d7e8f9')
            """)
    void aConditionOnTheAllowListTakesTheDirectPath(String condition, String pushed) {
        assertThat(buildAndCheck("select id, label as name from <a> where " + condition)
                        .direct())
                .isNotNull();
        assertThat(TestingConnector.sql(connector.scans.get("a").filter())).isEqualTo(pushed);
        assertThat(connector.scans.get("a").columns()).containsExactly("id", "label");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "upper(label) = 'OK'",
                "label collate nocase = 'ok'",
                "label like '%k'",
                "id = price",
                "id = 1 or length(label) = 3",
                "share = 'nan'",
                "day < 'infinity'",
                "day > '0100-01-01 (BC)'",
                "label = 'o' || chr(0)",
                "price::int = 2 and id <> price::double"
            })
    void anyOtherConditionStaysInDuckDb(String condition) {
        execute("DELETE FROM a WHERE id = 3");
        assertThat(buildAndCheck("select id from <a> where " + condition).direct())
                .isNull();
        assertThat(connector.scans.get("a").filter()).isEqualTo(Filter.EVERY_ROW);
    }

    @Test
    void aSupersetIsPushedAndAppliedAgain() {
        connector.fidelity = term -> term.column().equals("id") ? Fidelity.SUPERSET : Fidelity.NONE;
        assertThat(buildAndCheck("select day from <a> where id = 2 and label = 'OK'")
                        .direct())
                .isNull();
        assertThat(TestingConnector.sql(connector.scans.get("a").filter())).isEqualTo("id = ('2')");
        assertThat(connector.scans.get("a").columns()).containsExactly("id", "label", "day");
    }

    @Test
    void filtersAndColumnsPassThroughCtesAndJoins() {
        buildAndCheck(
                "with x as (select * from <a>), y as (select * from <b>) select y.label from x join y using (id) where x.id > 2");
        assertThat(connector.scans.get("a").columns()).containsExactly("id");
        assertThat(connector.scans.get("b").columns()).containsExactly("id", "label");
        assertThat(connector.scans.values())
                .extracting(scan -> TestingConnector.sql(scan.filter()))
                .containsOnly("id > ('2')");
    }

    @Test
    void aTableReadTwiceGivesTheRowsOfEitherRead() {
        buildAndCheck("select x.label, y.day from <a> x, <a> y where x.id = 1 and y.ok");
        assertThat(connector.reads).hasValue(1);
        assertThat(TestingConnector.sql(connector.scans.get("a").filter())).isEqualTo("(id = ('1') OR ok = ('true'))");
    }

    @Test
    void countingReadsOneColumn() {
        buildAndCheck("select count(*) as n from <a>");
        assertThat(connector.scans.get("a").columns()).containsExactly("id");
    }

    @Test
    void anInputThatCannotMatterIsNotRead() {
        buildAndCheck("with unused as (from <b>) select * from <a> where 1 = 0");
        assertThat(connector.reads).hasValue(0);
    }

    @Test
    void theClockStandsAtTheRunsStart() {
        build(
                "select id, now() as a, current_timestamp as b, current_date as c, localtimestamp as d, localtime as e, current_time as f from <a> where moment = now()");
        assertThat(rows("FROM result"))
                .containsExactly(
                        "NULL|2024-03-01 12:00:00+00|2024-03-01 12:00:00+00|2024-03-01|2024-03-01 12:00:00|12:00:00|12:00:00+00");
        assertThat(TestingConnector.sql(connector.scans.get("a").filter()))
                .isEqualTo("moment = ('2024-03-01 12:00:00.000000')");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "select ok, \"2\" from (pivot (select id, ok, price from <a>) on id using sum(price))",
                "unpivot (select id, label, label || 'x' as other from <a>) on label, other",
                "select column_name, min from (summarize select id, label from <a>)",
                "with recursive r as (select id from <a> where id = 1 union select b.id from <b> b join r on b.id = r.id + 1) from r",
                "select a.id, b.id from <a> a asof join <b> b on a.moment >= b.moment and a.id + 1 = b.id where a.id > 1",
                "select id from <a> a where price > (select min(price) from <b> b where b.id >= a.id and b.ok)",
                "select t from <a> t where id = 1",
                "select id from <a> qualify row_number() over (order by id desc) = 1",
                "select id, unnest([label, 'x']) as each from <a> where id = 1",
                "select min(id) as lo, max(day) as hi, count(label) as n from <a>",
                "select * from <a> positional join (from range(3)) where id is not null",
                "select 1 as one -- no input"
            })
    void everyKindOfQueryGivesDuckDbsAnswer(String sql) {
        buildAndCheck(sql);
    }

    @Test
    void generatedQueriesGiveDuckDbsAnswer() {
        Random random = new Random(20240229);
        connector.fidelity = term -> Math.floorMod(term.toString().hashCode(), 7) == 0 ? Fidelity.NONE : Fidelity.EXACT;
        List<String> shapes = List.of(
                "select x.id, x.label from <a> x where @x",
                "select x.id, y.price from <a> x join <b> y on x.id = y.id and @y where @x",
                "select x.id, y.day from <a> x left join <b> y on x.id = y.id and @y and @x where @x and @y",
                "select x.label, y.id from <a> x full join <b> y on x.id = y.id and @x where @y",
                "select x.id from <a> x where @x and x.id not in (select y.id from <b> y where @y)",
                "select x.id from <a> x where @x or exists (select 1 from <a> y where y.id > x.id and @y)",
                "with c as (select * from <a> x where @x) select x.id, y.label from c x, c y where @x and @y",
                "select x.id, x.n from (select *, count(*) over (partition by ok) as n from <a>) x where @x",
                "select x.id from (select * from <a> order by id, label limit 3) x where @x",
                "select x.id from (from <a> union all from <b>) x where @x except select y.id from <b> y where @y",
                "select x.ok, count(*) as n from <a> x where @x group by rollup (x.ok) having x.ok is null or x.ok");
        for (int round = 0; round < 250; round++) {
            buildAndCheck(Pattern.compile("@([xy])")
                    .matcher(pick(random, shapes))
                    .replaceAll(hole -> condition(random, hole.group(1), 2)));
        }
    }

    private static String condition(Random random, String table, int depth) {
        if (depth > 0 && random.nextBoolean()) {
            return pick(random, List.of("(", "(not ")) + condition(random, table, depth - 1)
                    + pick(random, List.of(" and ", " or ")) + condition(random, table, depth - 1) + ")";
        }
        List<String> column = pick(
                random,
                List.of(
                        List.of("id", "1", "2", "3.5", "null", "3000000000"),
                        List.of("label", "'ok'", "'OK'", "''", "'é'", "null"),
                        List.of("price", "1.5", "0", "-1.505", "1e0"),
                        List.of("share", "0.1", "0", "0.3::double", "'nan'"),
                        List.of("day", "'2024-02-29'", "timestamp '2024-02-29 01:00'", "'1582-10-08'"),
                        List.of("moment", "'2024-03-01 13:00+01'", "date '2024-03-01'"),
                        List.of("ok", "true", "false")));
        String form = pick(
                random,
                List.of(
                        "= ?",
                        "<> ?",
                        "< ?",
                        "<= ?",
                        "> ?",
                        ">= ?",
                        "in (?, ?)",
                        "not in (?, ?)",
                        "between ? and ?",
                        "not between ? and ?",
                        "is null",
                        "is not null",
                        "is distinct from ?"));
        String test =
                Pattern.compile("\\?").matcher(form).replaceAll(_ -> pick(random, column.subList(1, column.size())));
        return random.nextInt(12) == 0
                ? "(" + table + ".label " + pick(random, List.of("like", "not like")) + " 'ok%')"
                : "(" + table + "." + column.getFirst() + " " + test + ")";
    }

    private static <T> T pick(Random random, List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
