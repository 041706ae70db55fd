package dev.dvt.connectors.differential;

import static dev.dvt.connectors.testing.Workbench.assertFails;
import static org.assertj.core.api.Assertions.assertThat;

import dev.dvt.connectors.sqlite.TestingSqlite;
import dev.dvt.connectors.testing.TestingDatabase;
import dev.dvt.federation.connector.Connector;
import dev.dvt.federation.connector.Filter;
import dev.dvt.federation.connector.Load;
import dev.dvt.federation.connector.Output;
import dev.dvt.federation.connector.Rows;
import dev.dvt.federation.connector.Scan;
import dev.dvt.federation.connector.SourceTable;
import dev.dvt.federation.connector.Step;
import dev.dvt.federation.connector.Target;
import dev.dvt.federation.error.ErrorCode;
import dev.dvt.federation.names.Address;
import dev.dvt.federation.planner.Plan;
import dev.dvt.federation.planner.Thresholds;
import dev.dvt.federation.sql.SqlTable;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What queries over SQLite and DuckDB files meet that generated ones do not. */
class FileQueriesTest {
    private static final String TOTALS = "select k, sum(price) as total from <a> group by k";

    @TempDir
    Path folder;

    private Laboratory lab;
    private TestingDatabase database;
    private Map<String, Address> tables;

    @AfterEach
    void close() {
        lab.close();
    }

    private void open(TestingDatabase opened, String... statements) {
        lab = new Laboratory(folder, Thresholds.USUAL);
        database = lab.add(opened);
        database.execute(
                "CREATE TABLE a (k INTEGER, price DECIMAL(10, 2), label TEXT)",
                "INSERT INTO a VALUES (1, 0.1, 'x'), (1, 0.2, 'y'), (2, -3, NULL)");
        database.execute(statements);
        tables = Map.of("a", Laboratory.address(database, "a"));
    }

    private TestingDatabase duckDb() {
        return TestingDatabase.inFile(
                new Output("local", "duckdb", Map.of("path", "shop.duckdb"), folder),
                "jdbc:duckdb:" + folder.resolve("shop.duckdb"));
    }

    private Laboratory.Outcome check(String sql, Address target) {
        tables.values().forEach(lab::copy);
        Trial trial = new Trial(lab, new Query(sql), tables, target);
        assertThat(trial.run()).isEqualTo(Trial.Verdict.SAME_ROWS);
        return trial.outcome();
    }

    @Test
    void noRowLeavesSqliteForItsOwnFile() {
        open(TestingSqlite.createDatabase(folder));
        assertThat(check(TOTALS, Laboratory.address(database, "totals")).step().rows())
                .isZero();
        assertThat(database.rows("SELECT total FROM totals ORDER BY k")).containsExactly("0.3", "-3.0");
    }

    @Test
    void sqliteLeavesTextWithANulToDuckDb() {
        open(TestingSqlite.createDatabase(folder), "INSERT INTO a VALUES (3, 1, 'a' || char(0) || 'b')");
        assertThat(check("select length(label) as n from <a>", Laboratory.ELSEWHERE)
                        .step()
                        .survived())
                .hasSize(1);
    }

    @Test
    void sqliteNoticesAValueThatArrivesAfterPlanning() {
        open(TestingSqlite.createDatabase(folder));
        Plan.Subquery totals =
                lab.plan(TOTALS, tables, Laboratory.ELSEWHERE).subqueries().getFirst();
        SqlTable table =
                lab.connector("lite").table(tables.get("a"), new Step()).sql().orElseThrow();
        database.execute("INSERT INTO a VALUES (1, 'n/a', 'z')");
        try (Rows rows = table.engine()
                .read(new dev.dvt.federation.sql.Query(totals.sql(), totals.columns(), List.of(table)), new Step())) {
            assertFails(ErrorCode.SOURCE_CHANGED, rows.slices().getFirst()::next, "price");
        }
    }

    @Test
    void sqliteIsNotSentAJoinThatNoIndexCanServe() {
        open(
                TestingSqlite.createDatabase(folder),
                "WITH RECURSIVE n(i) AS (SELECT 3 UNION ALL SELECT i + 1 FROM n WHERE i < 3000) INSERT INTO a SELECT i, i, i FROM n");
        String count = "select count(*) as n from <a> x join <a> y on ";
        assertThat(lab.plan(count + "x.label = y.label", tables, Laboratory.ELSEWHERE)
                        .direct())
                .isNotNull();
        assertThat(lab.plan(count + "x.price = y.price", tables, Laboratory.ELSEWHERE)
                        .direct())
                .isNull();
    }

    @Test
    void duckDbJoinsAViewToATableInPlace() {
        open(duckDb(), "CREATE VIEW b AS SELECT k FROM shop.main.a");
        tables = Map.of("a", tables.get("a"), "b", Laboratory.address(database, "b"));
        Laboratory.Outcome outcome =
                check("select k, price from <a> join <b> using (k)", Laboratory.address(database, "joined"));
        assertThat(outcome.plan().direct().inPlace()).isTrue();
        assertThat(outcome.step().survived()).isEmpty();
    }

    @Test
    void duckDbShowsItsStagedRows() {
        open(duckDb());
        Connector connector = lab.connector("local");
        Step step = new Step();
        SourceTable source = connector.table(tables.get("a"), step);
        Address copy = Laboratory.address(database, "copy");
        Load load = new Load(copy, connector.target().landings(copy, source.columns()), "run", 1, List.of());
        try (Rows rows = source.read(
                        new Scan(List.of("k", "price", "label"), Filter.EVERY_ROW, Scan.Chunking.AUTOMATIC, 1), step);
                Target.Staged staged = connector.target().stage(load, rows, step)) {
            tables = Map.of("a", staged.address());
            check(TOTALS, Laboratory.ELSEWHERE);
            assertThat(lab.ask("from <a>", tables).rows()).hasSize(3);
        }
    }
}
