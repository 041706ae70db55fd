package dev.dvt.connectors.mysql;

import static dev.dvt.connectors.testing.Workbench.assertFails;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.dvt.connectors.sql.FilterRule;
import dev.dvt.connectors.testing.ConnectorContract;
import dev.dvt.connectors.testing.Data;
import dev.dvt.connectors.testing.NativeType;
import dev.dvt.federation.connector.Fidelity;
import dev.dvt.federation.connector.Filter;
import dev.dvt.federation.connector.Load;
import dev.dvt.federation.connector.Rows;
import dev.dvt.federation.connector.Scan;
import dev.dvt.federation.connector.SourceTable;
import dev.dvt.federation.connector.Step;
import dev.dvt.federation.error.ErrorCode;
import dev.dvt.federation.types.Column;
import dev.dvt.federation.types.DataType;
import dev.dvt.federation.types.Kind;
import java.util.Collections;
import java.util.List;
import java.util.OptionalInt;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** What both servers declare and must do. */
abstract class MySqlFamilyContract extends ConnectorContract implements CodecProperties, RebuildCases, IncrementCases {
    @Override
    public OptionalInt longestName() {
        return OptionalInt.of(64);
    }

    @Override
    public Set<String> refusedSamples() {
        return Set.of(
                "float nan",
                "float infinity",
                "double nan",
                "double infinity",
                "unsized decimal nan",
                "date before year 1",
                "date after year 9999",
                "date infinity",
                "timestamp before year 1",
                "timestamp after year 9999",
                "timestamp infinity",
                "timestamp_ns",
                "timestamptz infinity");
    }

    @Override
    public Fidelity pushdown(Kind kind, Filter.Operator operator) {
        return operator.isNullTest() || (kind != Kind.BLOB && kind != Kind.JSON) ? Fidelity.EXACT : Fidelity.NONE;
    }

    @Override
    public List<NativeType> nativeTypes() {
        return List.of(
                NativeType.of("tinyint(1)", "7", "7::TINYINT").and("-2", "-2"),
                NativeType.of("mediumint", "-8388608", "-8388608::INTEGER"),
                NativeType.of("mediumint unsigned", "16777215", "16777215::INTEGER"),
                NativeType.of("int(5) unsigned zerofill", "42", "42::UINTEGER"),
                NativeType.of("decimal(6,2) zerofill", "1.5", "1.5::DECIMAL(6,2)"),
                NativeType.of("decimal(65,30)", "-1.5", "'-1.5" + "0".repeat(29) + "'"),
                NativeType.of("bit(1)", "b'0'", "false").and("b'1'", "true"),
                NativeType.of("bit(12)", "2309", "2309::BIGINT").and("0", "0").and("92", "92"),
                NativeType.of("bit(64)", "18446744073709551615", "18446744073709551615::UBIGINT")
                        .and("10", "10"),
                NativeType.of("year", "1970", "1970::SMALLINT").and("0", "0").and("2000", "2000"),
                NativeType.of("float(7,2)", "0.1", "0.1::FLOAT").and("0.3", "0.3"),
                NativeType.of("time(2)", "'23:59:59.25'", "TIME '23:59:59.25'").and("'24:00:00'", "'24:00:00'"),
                NativeType.unreadable("time", "'50:30:00'"),
                NativeType.unreadable("time(6)", "'-00:00:00.5'"),
                NativeType.of("timestamp(3) null", "from_unixtime(86400.25)", "to_timestamp(86400.25)"),
                NativeType.of("datetime", "'1582-10-08 01:02:03'", "TIMESTAMP '1582-10-08 01:02:03'"),
                NativeType.of("char(4)", "'ok '", "'ok'").and("'OK'", "'OK'").and("''", "''"),
                NativeType.of("varchar(4) character set latin1", "'é€'", "'é€'")
                        .and("'E '", "'E '")
                        .and("'?'", "'?'"),
                NativeType.of("varchar(4) character set utf8mb3", "'ok'", "'ok'")
                        .and("'ök'", "'ök'"),
                NativeType.of("varchar(4) character set utf16", "'🎉?'", "'🎉?'")
                        .and("'ｚ'", "'ｚ'"),
                NativeType.of("varchar(4) character set sjis", "'日本'", "'日本'"),
                NativeType.unreadable("varchar(4) character set cp1250", "x'81'"),
                NativeType.of("text character set latin1", "repeat('é', 40000)", "repeat('é', 40000)")
                        .landingAs("mediumtext"),
                NativeType.of("enum('slow','fast','2','1','it''s \\\\ é')", "'slow'", "'slow'")
                        .and("'fast'", "'fast'")
                        .and("'1'", "'1'")
                        .and("5", "'it''s \\ é'"),
                NativeType.of("set('b','a')", "'a,b'", "'b,a'").and("''", "''"),
                NativeType.of("json", "'{\"a\": [1, \"é\"]}'", "'{\"a\": [1, \"é\"]}'::JSON"),
                NativeType.of("binary(3)", "x'5c'", "unhex('5c0000')"),
                NativeType.of("point", "point(0, 0)", "unhex('0000000001010000' || repeat('00', 17))"));
    }

    @Test
    void refusesDatesThatDoNotExist() {
        for (String date : List.of("0000-00-00", "2024-00-10", "2024-03-00", "2023-02-29")) {
            String table = bench().newName();
            bench().database()
                    .execute(
                            "SET sql_mode = 'ALLOW_INVALID_DATES'",
                            "CREATE TABLE " + table + " (id int, born date NOT NULL)",
                            "INSERT INTO " + table + " VALUES (1, '" + date + "')");
            assertFails(ErrorCode.UNREADABLE_VALUE, () -> bench().extract(table), "born", date);
            assertThat(ids(table, new Filter.Term("born", Filter.Operator.IS_NULL, List.of())))
                    .isEmpty();
        }
    }

    @Test
    void looksTextUpByItsIndexWhateverTheCharacterSet() {
        bench().database()
                .execute(
                        "CREATE TABLE tags (id int, tag varchar(9) CHARACTER SET latin1, KEY by_tag (tag))",
                        "INSERT INTO tags VALUES (1, 'ok'), (2, 'OK'), (3, 'ok '), (4, '?'), (5, 'a'), (6, 'b'), (7, 'c')");
        assertThat(ids("tags", new Filter.Term("tag", Filter.Operator.IN, List.of("ok", "🎉"))))
                .containsExactly("1");
        FilterRule rule =
                ((MySqlTable) bench().table("tags")).mappings().getLast().rule();
        String condition = rule.push("tag", new Filter.Term("tag", Filter.Operator.EQUAL, List.of("a")))
                .orElseThrow()
                .sql();
        assertThat(bench().database().rows("EXPLAIN FORMAT = TRADITIONAL SELECT id FROM tags WHERE " + condition))
                .singleElement()
                .asString()
                .contains("|ref|by_tag|by_tag|");
    }

    @Test
    void readsAndFiltersTheExpressionsOfAView() {
        bench().database()
                .execute(
                        "CREATE TABLE base (id int, flag bit(3))",
                        "INSERT INTO base VALUES (1, 5)",
                        "CREATE VIEW derived AS SELECT id, id / 3 AS third, id + 1 AS later, 'x' AS label, NULL AS nothing, coalesce(flag, flag) + 0 AS bits, id > 0 AS positive, date '2024-02-29' AS leap FROM base",
                        "CREATE VIEW totals AS SELECT count(*) AS n, sum(id) AS total, avg(id) AS mean, max(flag) AS top FROM base");
        assertThat(bench().read("derived")).containsExactly("1|0.3333|2|x|NULL|5|1|2024-02-29");
        assertThat(bench().read("totals")).containsExactly("1|1|1.0000|5");
        assertThat(ids("derived", new Filter.Term("third", Filter.Operator.EQUAL, List.of("0.3333"))))
                .containsExactly("1");
    }

    @Test
    void ignoresTheServersGlobalSettings() {
        bench().database()
                .execute(
                        "CREATE TABLE visits (id int, path char(9), seen timestamp NULL)",
                        "INSERT INTO visits VALUES (1, 'D:\\\\new', from_unixtime(3600)), (2, '', NULL)",
                        "SET GLOBAL sql_mode = 'NO_BACKSLASH_ESCAPES,ANSI,PAD_CHAR_TO_FULL_LENGTH', GLOBAL time_zone = '+05:00', GLOBAL sql_select_limit = 1");
        try {
            bench().land("copied", bench().extract("visits"));
            assertThat(bench().read("copied")).containsExactly("1|D:\\new|1970-01-01 01:00:00+00", "2||NULL");
            assertThat(ids("copied", new Filter.Term("path", Filter.Operator.EQUAL, List.of("D:\\new"))))
                    .containsExactly("1");
        } finally {
            bench().database()
                    .execute(
                            "SET GLOBAL sql_mode = DEFAULT, GLOBAL time_zone = DEFAULT, GLOBAL sql_select_limit = DEFAULT");
        }
    }

    @Test
    void movesAValueLargerThanAPacket() {
        Data data = bench().data("SELECT 1 AS id, repeat('ab', 9000000) AS body");
        bench().land("large", data);
        assertThat(bench().compute("SELECT md5(c1) FROM ("
                        + bench().extract("large").query() + ")"))
                .isEqualTo(bench().compute("SELECT md5(body) FROM (" + data.query() + ")"));
    }

    @Test
    void widensStringsUntilAWideRowFits() {
        for (int width : List.of(50, 2000, 100_000)) {
            List<Column> columns = IntStream.range(0, 150)
                    .mapToObj(index -> new Column("c" + index, DataType.sized(Kind.TEXT, width)))
                    .toList();
            String values = String.join(", ", Collections.nCopies(columns.size(), "repeat('🎉', 50)"));
            Data data = new Data("SELECT " + values, columns);
            Load load = bench().land("wide", data);
            assertThat(load.landings())
                    .allMatch(
                            landing -> landing.pinned() == landing.declaration().startsWith("varchar"));
            assertThat(bench().read("wide")).isEqualTo(bench().rows(data));
        }
        bench().land(
                        "many",
                        "SELECT "
                                + IntStream.range(0, 600)
                                        .mapToObj(index -> "'x' AS c" + index)
                                        .collect(joining(", ")));
        assertThat(bench().database().rows("SELECT c599 FROM many")).containsExactly("x");
    }

    @Test
    void refusesWhatTheServerWouldCutWithAWarning() {
        for (String value : List.of("'abcd'", "'abc '")) {
            Data data = new Data("SELECT " + value, List.of(new Column("label", DataType.sized(Kind.TEXT, 3))));
            assertFails(ErrorCode.UNLANDABLE_VALUE, () -> bench().land("cut", data), "label");
        }
        assertThat(bench().workingObjects()).isEmpty();
    }

    @Test
    void cancellingAReadEndsItsQueryOnTheServer() {
        bench().database().execute("CREATE VIEW slow AS SELECT sleep(600) AS id");
        String running = "SELECT 1 FROM information_schema.PROCESSLIST WHERE STATE = 'User sleep'";
        Step step = new Step();
        try (Rows rows = bench().table("slow")
                .read(new Scan(List.of("id"), Filter.EVERY_ROW, Scan.Chunking.AUTOMATIC, 1), step)) {
            CompletableFuture<?> read =
                    CompletableFuture.supplyAsync(rows.slices().getFirst()::next);
            while (bench().database().rows(running).isEmpty()) {
                assertThat(read).isNotDone();
            }
            step.cancel();
            assertThatThrownBy(read::join).cause().hasFieldOrPropertyWithValue("code", ErrorCode.CANCELLED);
            assertThat(bench().database().rows(running)).isEmpty();
        }
    }

    private List<String> ids(String table, Filter.Term term) {
        SourceTable source = bench().table(table);
        assertThat(source.fidelity(term)).isEqualTo(Fidelity.EXACT);
        return bench().rows(bench().extract(source, new Scan(List.of("id"), term, Scan.Chunking.AUTOMATIC, 1)));
    }
}
