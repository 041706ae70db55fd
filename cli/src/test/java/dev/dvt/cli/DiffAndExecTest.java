package dev.dvt.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Commands on tables that are named by their outputs, which need no dbt. */
class DiffAndExecTest {
    @TempDir
    Path folder;

    private InProcess dvt;

    @BeforeEach
    void createProject() throws IOException {
        dvt = new InProcess(folder);
        dvt.write("dbt_project.yml", "name: test\nprofile: test\n");
        dvt.write("profiles.yml", """
                test:
                  target: duck
                  outputs:
                    duck: {type: duckdb, path: duck.duckdb}
                    lite: {type: sqlite, path: lite.db}
                    files: {type: filesystem, path: files}
                """);
    }

    @Test
    void rowsArePairedByKeyAcrossEngines() {
        dvt.expect(0, "exec", """
                create table a (id bigint, name text, n bigint, extra int);
                insert into a values (1, 'same', 1, 0), (2, 'old', 1, 0), (null, 'x', 1, 0), (4, 'gone', 1, 0), (7, 'twice', 1, 0), (7, 'twice', 1, 0)""");
        dvt.expect(0, "exec", "-t", "lite", """
                create table b (n integer, ID integer, name text);
                insert into b values (1, 1, 'same'), (1, 2, 'Old'), (null, null, 'x'), (1, 5, 'new'), (1, 7, 'twice')""");

        assertThat(dvt.expect(1, "diff", "duck:a", "lite:main.b", "--key", "id").replaceAll(" +", " "))
                .containsSubsequence(
                        "Column extra is only in A",
                        "A has 1 duplicate key: (7)",
                        "Rows: 6 in A, 5 in B; 2 equal, 2 changed, 2 only in A, 1 only in B",
                        "Column name differs in 1 row",
                        "Column n differs in 1 row",
                        "| A | 2 | old | 1 |\n| B | 2 | Old | 1 |\n| A | 4 | gone | 1 |\n| B | 5 | new | 1 |\n| A | 7 | twice | 1 |",
                        "| A | NULL | x | 1 |\n| B | NULL | x | NULL |")
                .doesNotContain("same", "Raise");
        assertThat(dvt.expect(1, "diff", "duck:a", "lite:b", "--limit", "1"))
                .contains("2 equal, 0 changed, 4 only in A, 3 only in B", "Raise --limit");
        assertThat(dvt.expect(0, "diff", "duck:a", "duck:a", "--key", "id"))
                .contains("duplicate key", "A and B are equal");
        assertThat(dvt.expect(2, "diff", "duck:a", "lite:b", "--key", "extra"))
                .contains("DVT001", "they share: id, name, n");
        assertThat(dvt.expect(2, "diff", "duck:a", "lite:absent")).contains("DVT200");
    }

    @Test
    void valuesAreEqualOnlyIfTheyAreExactlySo() {
        List<List<String>> equal = List.of(
                List.of("1.50::decimal(5, 2)", "1.5::decimal(30, 20)"),
                List.of("100::decimal(5, 2)", "100::tinyint"),
                List.of("0::decimal(2, 2)", "0"),
                List.of("-0.5::decimal(2, 2)", "-0.5::decimal(9, 1)"),
                List.of("true", "1"),
                List.of("0.1::double", "0.1::decimal(38, 30)"),
                List.of("-(0::double)", "0"),
                List.of("1152921504606846976::double", "1152921504606846976"),
                List.of("'nan'::float", "'nan'::double"),
                List.of("date '2024-02-29'", "timestamp '2024-02-29 00:00:00'"),
                List.of("timestamptz '2024-01-01 02:00:00.5+02'", "timestamp_ns '2024-01-01 00:00:00.5'"),
                List.of("[{'a': null::int}]", "[{'a': null::int}]"),
                List.of("map {'a': 1}", "map {'a': 1}"));
        List<List<String>> different = List.of(
                List.of("9007199254740993", "9007199254740992::double"),
                List.of("0.1::double", "0.100000000000000000001"),
                List.of("0.1::float", "0.1::double"),
                List.of("1.5", "2"),
                List.of("2", "true"),
                List.of("interval 1 month", "interval 30 days"),
                List.of("[interval 1 day]", "[interval 24 hours]"),
                List.of("timestamp '2024-01-01'", "timestamp_ns '2024-01-01 00:00:00.000000001'"),
                List.of("'01'", "1"),
                List.of("'a'", "'a '"),
                List.of("''", "null::text"));

        createPair(equal);
        assertThat(dvt.expect(1, "diff", "duck:a", "duck:b", "--key", "id"))
                .contains("Column v0 is DECIMAL(5,2) in A and DECIMAL(30,20) in B", "differ only in their types");
        dvt.expect(0, "diff", "duck:b", "duck:a", "--ignore-types");
        createPair(different);
        assertThat(dvt.expect(1, "diff", "duck:a", "duck:b", "--key", "id", "--ignore-types"))
                .contains(IntStream.range(0, different.size())
                        .mapToObj(index -> "Column v" + index + " differs in 1 row")
                        .toList());
    }

    @Test
    void tablesLargerThanMemoryAreCompared() throws IOException {
        dvt.expect(0, "exec", """
                create table a as select range as id, repeat(md5(range::text), 3) as body, 0 as n from range(400000);
                create table b as select * replace ((id % 1000 = 7)::int as n) from a where id > 0""");
        dvt.write("dvt_project.yml", "federation_memory_limit: 100MB\n");

        assertThat(dvt.expect(1, "diff", "duck:a", "duck:b", "--key", "id", "--limit", "3"))
                .containsSubsequence(
                        "399,599 equal, 400 changed, 1 only in A, 0 only in B",
                        "Column n differs in 400 rows",
                        "| A  | 0 ",
                        "| B  | 7 ",
                        "| B  | 1007 ")
                .doesNotContain("| 2007 ");
    }

    @Test
    void execPrintsWhatTheLastStatementGives() throws IOException {
        assertThat(dvt.expect(0, "exec", "-- a comment\ncreate table t (n int); insert into t from range(150)"))
                .contains("150 rows changed");
        assertThat(dvt.expect(0, "exec", "from t")).contains("| 99 |", "100 rows; raise --limit");
        assertThat(dvt.expect(0, "exec", "from t", "--format", "csv")).hasLineCount(151);
        dvt.write("query.sql", "select '=1+1' as a, -2 as a, '' as \"@b\", null as c, 'x,' || chr(27) as d");
        assertThat(dvt.expect(0, "exec", "--file", "query.sql", "--format", "csv"))
                .endsWith("'@b,c,d\n'=1+1,-2,\"\",,\"x,\033\"\n");
        assertThat(dvt.expect(0, "exec", "--file", "query.sql", "--format", "json", "-t", "duck"))
                .contains("{\"a\":\"=1+1\",", "\"-2\",\"@b\":\"\",\"c\":null");
        assertThat(dvt.expect(0, "exec", "--file", "query.sql")).contains("NULL", "x,\\x1b");
        assertThat(dvt.expect(1, "exec", "from absent")).contains("Error DVT", "absent");
        assertThat(dvt.expect(2, "exec", "-t", "files", "select 1")).contains("DVT002");
        assertThat(dvt.expect(2, "exec", "select", "1")).contains("put quotes around it");
    }

    private void createPair(List<List<String>> values) {
        for (int side = 0; side < 2; side++) {
            StringBuilder sql =
                    new StringBuilder("create or replace table " + "ab".charAt(side) + " as select 1 as id");
            for (int index = 0; index < values.size(); index++) {
                sql.append(", ")
                        .append(values.get(index).get(side))
                        .append(" as v")
                        .append(index);
            }
            dvt.expect(0, "exec", sql.toString());
        }
    }
}
