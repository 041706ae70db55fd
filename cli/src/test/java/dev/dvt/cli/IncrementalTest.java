package dev.dvt.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.dvt.federation.connector.Delta;
import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.error.ErrorCode;
import dev.dvt.federation.model.Increment;
import dev.dvt.federation.pipeline.ModelPipeline;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class IncrementalTest {
    private static final String ALL = "select * from $items";
    private static final String NEWER = "where rev > (select max(rev) from $this)";
    private static final Increment.OnSchemaChange IGNORE = Increment.OnSchemaChange.IGNORE;
    private static final Increment APPEND = IncrementalBench.increment(Delta.Strategy.APPEND, List.of(), null, IGNORE);

    @TempDir
    Path folder;

    private static Increment merge(Increment.OnSchemaChange policy) {
        return IncrementalBench.increment(Delta.Strategy.MERGE, List.of("id"), "rev", policy);
    }

    static Stream<Arguments> targetsAndStyles() {
        return Stream.of("postgres", "mariadb", "sqlite", "duckdb", "filesystem")
                .flatMap(engine -> Stream.of(
                        Arguments.of(engine, Delta.Strategy.MERGE, "rev", ""),
                        Arguments.of(
                                engine,
                                Delta.Strategy.DELETE_INSERT,
                                null,
                                "where rev >= (select max(rev) from $this)"),
                        Arguments.of(engine, Delta.Strategy.APPEND, null, NEWER)));
    }

    @ParameterizedTest
    @MethodSource("targetsAndStyles")
    void randomChangesLeaveTheTableEqualToARebuild(
            String engine, Delta.Strategy strategy, String watermark, String filter) {
        Random random = new Random(Objects.hash(engine, strategy.name()));
        List<String> names = List.of("'a'", "'A'", "'a '", "'ä'", "''", "null");
        boolean keyed = strategy != Delta.Strategy.APPEND;
        Increment increment =
                IncrementalBench.increment(strategy, keyed ? List.of("name", "part") : List.of(), watermark, IGNORE);
        try (IncrementalBench bench = new IncrementalBench(engine, folder)) {
            bench.source.execute("create table items (name varchar(4), part int, amount numeric(9, 3), rev timestamp)");
            int tick = 0;
            for (int run = 0; run < 5; run++) {
                // With a key, a change may carry the very stamp that the last run ended on.
                tick += keyed ? random.nextInt(2) : 1;
                List<String> changes = new ArrayList<>(List.of("select 1"));
                for (int change = run == 0 ? 0 : random.nextInt(8); change > 0; change--) {
                    String name = names.get(random.nextInt(names.size()));
                    String part = random.nextBoolean() ? "null" : "1";
                    if (keyed) {
                        changes.add("delete from items where (name, part) is not distinct from (" + name + "::text, "
                                + part + "::int)");
                    }
                    changes.add("insert into items values (" + name + ", " + part + ", " + random.nextInt(99_999)
                            + " / 1000.0," + " timestamp '2024-03-31 02:30' + " + tick
                            + " * interval '1 microsecond')");
                }
                bench.source.execute(changes.toArray(String[]::new));
                bench.build(increment, ALL, filter);
                assertThat(bench.rows("from $this")).as("run " + run).isEqualTo(bench.rows(ALL));
            }
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                NEWER,
                "where 'größer' <> '' and (select max(t.REV) as latest from $this t) < rev -- from",
                "where rev > coalesce((select max(rev) from $this), 0)",
                "where rev > (select coalesce(max(\"rev\"), 0) from $this);"
            })
    void aStrictAppendReadsOnlyItsDelta(String filter) {
        try (IncrementalBench bench = withItems(100)) {
            bench.build(APPEND, ALL, filter);
            bench.source.execute("insert into items values (101, 101)");
            bench.build(APPEND, ALL, filter);
            assertThat(bench.extracted).isEqualTo(1);
            assertThat(bench.rows("select count(*), max(id) from $this")).containsExactly("101|101");
        }
    }

    @Test
    void anAppendThatCouldDoubleARowIsRefused() {
        try (IncrementalBench bench = withItems(2)) {
            bench.build(APPEND, ALL, "");
            for (String filter : List.of(
                    "",
                    NEWER.replace(">", ">="),
                    NEWER + " - 1",
                    NEWER + " or id = 1",
                    NEWER.replace("max", "min"),
                    NEWER.replace("$this", "$this where id < 2"))) {
                assertThatThrownBy(() -> bench.build(APPEND, ALL, filter))
                        .as(filter)
                        .isInstanceOfSatisfying(
                                DvtException.class,
                                error -> assertThat(error.hint()).contains("unique_key"));
            }
            bench.source.execute("insert into items values (3, 1)");
            assertFails(
                    () -> bench.build(APPEND, ALL, "where id > (select max(rev) from $this)"),
                    ErrorCode.INVALID_MODEL_SETTING,
                    "there already");
            assertFails(
                    () -> bench.build(APPEND, ALL + " union all " + ALL, NEWER),
                    ErrorCode.INVALID_MODEL_SETTING,
                    "there already");
            assertThat(bench.rows("from $this")).hasSize(2);
        }
    }

    @Test
    void otherReadsOfTheTableKeepTheirMeaning() {
        Increment keyed = IncrementalBench.increment(Delta.Strategy.MERGE, List.of("id"), null, IGNORE);
        try (IncrementalBench bench = withItems(3)) {
            bench.build(keyed, ALL, "");
            int id = 3;
            for (String filter : List.of(
                    "where id not in (select id from $this)",
                    "where rev > (select max(rev) + count(1) - count(*) from $this)",
                    "where rev > (from $this select max(rev))",
                    "where rev > (with w as (select max(rev) as top, max(id) from $this) select top from w)")) {
                bench.source.execute("delete from items; insert into items values (1, -1), (" + ++id + ", " + id + ")");
                bench.build(keyed, ALL, filter);
                assertThat(bench.rows("select count(*), min(rev) from $this"))
                        .as(filter)
                        .containsExactly(id + "|1");
            }
        }
    }

    @Test
    void aNullWatermarkReadsEverythingAndDoublesNothing() {
        try (IncrementalBench bench = withItems(0)) {
            bench.source.execute("insert into items values (1, null), (2, null)");
            bench.build(APPEND, ALL, NEWER);
            bench.source.execute("delete from items where id = 1; insert into items values (2, null), (3, 5)");
            bench.build(APPEND, ALL, NEWER);
            assertThat(bench.rows("from $this")).containsExactly("1|null", "2|null", "2|null", "3|5");
        }
    }

    @Test
    void aLookbackCatchesLateRowsAndAnAppendStillDoublesNone() {
        Increment late = new Increment(Delta.Strategy.APPEND, List.of("id"), IGNORE, "rev", "5", List.of(), List.of());
        try (IncrementalBench bench = withItems(10)) {
            bench.build(late, ALL, "");
            bench.source.execute("insert into items values (11, 5), (12, 4), (10, 11)");
            bench.build(late, ALL, "");
            bench.build(late, ALL, "");
            assertThat(bench.rows("from $this where id >= 10")).containsExactly("10|10", "10|11", "11|5");
        }
    }

    @Test
    void theWatermarkFiltersTheOutputAndNoWindow() {
        String running = "select id, rev, sum(id) over (order by id)::int as total from $items";
        try (IncrementalBench bench = withItems(3)) {
            bench.build(merge(IGNORE), running, "");
            bench.source.execute("insert into items values (4, 4)");
            bench.build(merge(IGNORE), running, "");
            assertThat(bench.rows("from $this")).containsExactly("1|1|1", "2|2|3", "3|3|6", "4|4|10");
        }
    }

    @Test
    void aDeltaIsNotAppliedToATableThatHasMovedOn() {
        try (IncrementalBench bench = withItems(1)) {
            bench.build(APPEND, ALL, NEWER);
            bench.source.execute("insert into items values (2, 2)");
            ModelPipeline slow = bench.begin(APPEND, ALL, NEWER);
            bench.build(APPEND, ALL, NEWER);
            assertFails(() -> bench.finish(slow), ErrorCode.SUPERSEDED, "watermark");
            assertThat(bench.rows("from $this")).containsExactly("1|1", "2|2");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"postgres", "mariadb", "sqlite", "duckdb", "filesystem"})
    void changedColumnsFollowThePolicyAndLoseNothing(String engine) {
        try (IncrementalBench bench = new IncrementalBench(engine, folder)) {
            bench.source.execute(
                    "create table items as select 1 as id, 1 as rev, 'ab'::varchar(2) as label, 3 as cost");
            bench.build(merge(IGNORE), ALL, "");
            bench.source.execute(
                    "drop table items",
                    "create table items as select 2 as id, 2 as rev, 'longer'::varchar(9) as label,"
                            + " 4.75::numeric(6, 2) as cost, 7 as extra");
            assertFails(
                    () -> bench.build(merge(Increment.OnSchemaChange.FAIL), ALL, ""), ErrorCode.SCHEMA_CHANGED, "cost");
            assertFails(() -> bench.build(merge(IGNORE), ALL, ""), ErrorCode.UNLANDABLE_VALUE, "cost");
            assertFails(
                    () -> bench.build(merge(IGNORE), "select id, rev from $items", ""),
                    ErrorCode.SCHEMA_CHANGED,
                    "label");
            assertFails(
                    () -> bench.build(
                            merge(Increment.OnSchemaChange.SYNC_ALL_COLUMNS),
                            "select * replace (7 as label) from $items",
                            ""),
                    ErrorCode.SCHEMA_CHANGED,
                    "label");
            assertFails(
                    () -> bench.build(merge(IGNORE), "select items.* from $items, range(2)", ""),
                    ErrorCode.DUPLICATE_KEY,
                    "id = 2");
            assertThat(bench.rows("from $this")).containsExactly("1|1|ab|3");

            bench.build(merge(IGNORE), "select * replace (4::bigint as cost) from $items", "");
            assertThat(bench.rows("from $this")).containsExactly("1|1|ab|3", "2|2|longer|4");
            bench.build(merge(Increment.OnSchemaChange.APPEND_NEW_COLUMNS), "select id, rev, extra from $items", "");
            assertThat(bench.rows("from $this")).containsExactly("1|1|ab|3|null", "2|2|longer|4|7");
            bench.build(merge(Increment.OnSchemaChange.SYNC_ALL_COLUMNS), "select id, rev, cost from $items", "");
            assertThat(bench.rows("from $this")).containsExactly("1|1|3.00", "2|2|4.75");
        }
    }

    @Test
    void anAppendWithAKeyMayReadItsBoundaryAgain() {
        Increment keyed = IncrementalBench.increment(Delta.Strategy.APPEND, List.of("id"), null, IGNORE);
        try (IncrementalBench bench = withItems(1)) {
            bench.build(keyed, ALL, "");
            bench.source.execute("insert into items values (2, 1)");
            bench.build(keyed, ALL, NEWER.replace(">", ">="));
            bench.source.execute("insert into items values (3, 0)");
            bench.build(keyed, ALL, "where id not in (select id from $this)");
            assertThat(bench.rows("from $this")).containsExactly("1|1", "2|1", "3|0");
        }
    }

    @Test
    void deleteAndInsertKeepsTheOlderRowsOfAKey() {
        Increment grouped = IncrementalBench.increment(Delta.Strategy.DELETE_INSERT, List.of("id"), "rev", IGNORE);
        try (IncrementalBench bench = withItems(2)) {
            bench.build(grouped, ALL, "");
            bench.source.execute("insert into items values (1, 3)");
            bench.build(grouped, ALL, "");
            assertThat(bench.rows("from $this")).containsExactly("1|1", "1|3", "2|2");
        }
    }

    @Test
    void anEmptyTableReadsEverythingWhateverItsFilterAsks() {
        Increment keyed = IncrementalBench.increment(Delta.Strategy.MERGE, List.of("id"), null, IGNORE);
        try (IncrementalBench bench = withItems(2)) {
            bench.build(keyed, ALL + " limit 0", "");
            bench.build(keyed, ALL, "where rev >= (select max(rev::bigint) from $this)");
            assertThat(bench.rows("from $this")).hasSize(2);
        }
    }

    @Test
    void aDecimalThatTakesItsScaleFromItsValuesGrows() {
        String doubled = "select id, rev, amount * 2 as twice from $items";
        try (IncrementalBench bench = withItems(1)) {
            bench.source.execute("alter table items add amount numeric default 1.5");
            bench.build(merge(IGNORE), doubled, "");
            bench.source.execute("insert into items values (2, 2, 1.26)");
            bench.build(merge(IGNORE), doubled, "");
            assertThat(bench.rows("select twice::double from $this")).containsExactly("2.52", "3.0");
        }
    }

    private IncrementalBench withItems(int count) {
        IncrementalBench bench = new IncrementalBench("postgres", folder);
        bench.source.execute("create table items as select n as id, n as rev from generate_series(1, " + count + ") n");
        return bench;
    }

    private static void assertFails(Runnable action, ErrorCode code, String words) {
        assertThatThrownBy(action::run).isInstanceOfSatisfying(DvtException.class, error -> {
            assertThat(error.getMessage()).contains(words);
            assertThat(error.code()).isEqualTo(code);
        });
    }
}
