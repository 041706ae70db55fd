package dev.dvt.connectors.postgres;

import static dev.dvt.connectors.testing.Workbench.assertFails;
import static org.assertj.core.api.Assertions.assertThat;

import dev.dvt.connectors.testing.Data;
import dev.dvt.connectors.testing.Feed;
import dev.dvt.federation.connector.Load;
import dev.dvt.federation.connector.Publication;
import dev.dvt.federation.connector.Step;
import dev.dvt.federation.connector.Target;
import dev.dvt.federation.duck.Jdbc;
import dev.dvt.federation.error.ErrorCode;
import dev.dvt.federation.names.Address;
import dev.dvt.federation.names.Naming;
import dev.dvt.federation.names.Relation;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class PostgresPublishingTest extends PostgresFixture {
    private static final String FIRST = "SELECT 1 AS id, 'a' AS code, 5 AS extra";
    private static final String REBUILT = "SELECT 1 AS id, 'b' AS code, 6 AS extra";
    private static final String RESHAPED = "SELECT true AS fresh, 1 AS id, 'b' AS code";

    private static final String ADORNMENTS = """
            SELECT indexdef FROM pg_indexes WHERE tablename = 'stock'
            UNION ALL SELECT conname || pg_get_constraintdef(oid) FROM pg_constraint
                WHERE 'stock'::regclass IN (conrelid, confrelid) AND contype <> 'n'
            UNION ALL SELECT tgname FROM pg_trigger WHERE tgrelid = 'stock'::regclass AND NOT tgisinternal
            UNION ALL SELECT concat(policyname, roles, qual) FROM pg_policies
            UNION ALL SELECT concat(relowner::regrole, relacl, relrowsecurity, obj_description(oid, 'pg_class'))
                FROM pg_class WHERE relname = 'stock'
            UNION ALL SELECT concat(attname, attnotnull, atthasdef, attacl, col_description(attrelid, attnum))
                FROM pg_attribute WHERE attrelid = 'stock'::regclass AND attname IN ('id', 'code')
            UNION ALL SELECT concat(relname, reloptions) FROM pg_class WHERE relname = 'report'
            ORDER BY 1""";

    private void adorn() {
        bench.land("stock", FIRST);
        database.execute(
                "ALTER TABLE stock ADD PRIMARY KEY (id), ADD CHECK (code <> ''), ALTER code SET DEFAULT 'x'",
                "CREATE UNIQUE INDEX \"By code\" ON stock (lower(code)) WHERE id > 0",
                "CREATE TRIGGER quiet BEFORE UPDATE ON stock FOR EACH ROW EXECUTE FUNCTION suppress_redundant_updates_trigger()",
                "CREATE POLICY some_rows ON stock USING (id > 0); ALTER TABLE stock ENABLE ROW LEVEL SECURITY",
                "ALTER TABLE stock OWNER TO pg_monitor",
                "GRANT SELECT ON stock TO PUBLIC; GRANT UPDATE (code) ON stock TO dvt_reader WITH GRANT OPTION",
                "COMMENT ON TABLE stock IS 'it''s stock'; COMMENT ON COLUMN stock.code IS 'a code'",
                "CREATE TABLE cascading (id int REFERENCES stock ON DELETE CASCADE); INSERT INTO cascading VALUES (1)",
                "CREATE TABLE checking (id int REFERENCES stock); INSERT INTO checking VALUES (1)",
                "CREATE VIEW report WITH (security_barrier) AS SELECT code FROM stock",
                "ALTER DEFAULT PRIVILEGES GRANT INSERT ON TABLES TO dvt_reader");
    }

    @Test
    void allThatHangsOnATableSurvivesNewRowsAndNewColumns() {
        adorn();
        List<String> before = database.rows(ADORNMENTS);
        database.execute("CREATE INDEX by_extra ON stock (extra)");
        bench.land("stock", REBUILT);
        assertThat(database.rows(ADORNMENTS)).containsAll(before).hasSize(before.size() + 1);
        bench.land("stock", RESHAPED);
        assertThat(database.rows(ADORNMENTS)).isEqualTo(before);
        assertThat(database.rows("SELECT * FROM stock, report, cascading")).containsExactly("t|1|b|b|1");
        assertThat(bench.workingObjects()).allMatch(name -> name.startsWith("_dvt_loads"));
    }

    @Test
    void rowsThatBreakAKeyLeaveTheOldTable() {
        adorn();
        assertFails(ErrorCode.ROWS_REJECTED, () -> bench.land("stock", "SELECT 2 AS id, 'b' AS code, 6 AS extra"));
        assertFails(
                ErrorCode.ROWS_REJECTED, () -> bench.land("stock", "SELECT 1 AS id, '' AS code"), "stock_code_check");
        assertThat(database.rows("SELECT * FROM stock, cascading")).containsExactly("1|a|5|1");
    }

    @Test
    void aTriggerThatKeepsOldRowsIsRefused() {
        bench.land("stock", FIRST);
        database.execute(
                "CREATE FUNCTION veto() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NULL; END'",
                "CREATE TRIGGER veto BEFORE DELETE ON stock FOR EACH ROW EXECUTE FUNCTION veto()");
        assertFails(ErrorCode.ROWS_REJECTED, () -> bench.land("stock", REBUILT), "trigger");
    }

    @Test
    void onlyTheProjectsOwnBrokenViewsAreDropped() {
        bench.land("stock", FIRST);
        database.execute("CREATE VIEW own AS SELECT extra FROM stock", "CREATE VIEW theirs AS TABLE own");
        Data data = bench.data(RESHAPED);
        Load plain = bench.newLoad("stock", data);
        Load load = new Load(
                plain.address(),
                plain.landings(),
                plain.run(),
                plain.extractedAt(),
                List.of(new Relation(null, "public", "own")));
        assertFails(ErrorCode.DEPENDENT_OBJECT, () -> bench.publish(load, data, Feed.DUCK), "theirs");
        database.execute("DROP VIEW theirs");
        bench.publish(load, data, Feed.DUCK);
        assertThat(database.rows("SELECT *, to_regclass('own') FROM stock")).containsExactly("t|1|b|NULL");
    }

    @Test
    void aColumnIsAddedInPlaceUnderWhatCannotBeRebound() {
        bench.land("stock", FIRST);
        database.execute("CREATE MATERIALIZED VIEW stored AS SELECT id FROM stock");
        bench.land("stock", "SELECT 2 AS id, 'b' AS code, true AS fresh");
        database.execute("REFRESH MATERIALIZED VIEW stored");
        assertThat(database.rows("SELECT * FROM stock, stored")).containsExactly("2|b|t|2");
    }

    @Test
    void aViewOfTheSameNameIsReplaced() {
        database.execute(
                "CREATE VIEW stock AS SELECT 9 AS id",
                "CREATE VIEW report AS TABLE stock",
                "CREATE MATERIALIZED VIEW stored AS SELECT 9 AS id");
        bench.land("stock", FIRST);
        bench.land("stored", FIRST);
        assertThat(database.rows("SELECT * FROM report, stored")).containsExactly("1|1|a|5");
    }

    @Test
    void olderSnapshotsSeeOldRowsOrAllNewOnes() throws SQLException {
        for (String table : List.of("plain", "held", "indexed")) {
            bench.land(table, FIRST);
        }
        database.execute("CREATE INDEX ON indexed (id)");
        try (Connection reader = transaction("SELECT FROM held")) {
            for (String table : List.of("plain", "held", "indexed")) {
                bench.land(table, REBUILT);
            }
            String query = "SELECT plain.code || held.code || indexed.code FROM plain, held, indexed";
            assertThat(Jdbc.query(reader, new Step(), query, row -> row.getString(1)))
                    .containsExactly("baa");
            assertThat(database.rows(query)).containsExactly("bbb");
        }
    }

    @Test
    void theLeftoversOfDeadLoadsGoAndThoseOfLiveOnesStay() {
        Data data = bench.data(FIRST);
        String dead = Naming.newStagingName(bench.address("stock").relation());
        database.execute("CREATE TABLE " + dead + " ()");
        try (Target.Staged live = bench.stage(bench.newLoad("stock", data), data, Feed.DUCK)) {
            bench.stage(bench.newLoad("stock", data), data, Feed.DUCK).close();
            assertThat(live.publish().rows()).isOne();
        }
        assertThat(bench.workingObjects()).doesNotContain(dead);
    }

    @Test
    void aLostConnectionIsTransientAndLeavesNothing() {
        Data data = bench.data(FIRST);
        try (Target.Staged staged = bench.stage(bench.newLoad("stock", data), data, Feed.DUCK)) {
            database.execute("SELECT pg_terminate_backend(pid, 60000) FROM pg_locks WHERE locktype = 'advisory'");
            assertFails(ErrorCode.CONNECTION_LOST, staged::publish);
        }
        assertThat(bench.workingObjects()).allMatch(name -> name.startsWith("_dvt_loads"));
    }

    @Test
    void loadsMayRaceToCreateASchema() {
        Data data = bench.data(FIRST);
        try (ExecutorService threads = Executors.newCachedThreadPool()) {
            List<CompletableFuture<Publication>> loads = IntStream.range(0, 18)
                    .mapToObj(index -> new Address("pg", new Relation(null, "New " + index / 6, "t" + index)))
                    .map(address ->
                            new Load(address, bench.target().landings(address, data.columns()), "run", 1, List.of()))
                    .map(load -> CompletableFuture.supplyAsync(() -> bench.publish(load, data, Feed.DUCK), threads))
                    .toList();
            assertThat(loads).allSatisfy(load -> assertThat(load.join().rows()).isOne());
        }
    }

    @Test
    void everyLaneOfATransferLandsTheSameRows() {
        database.execute("CREATE TYPE mood AS ENUM ('ok'); CREATE DOMAIN small AS int", """
                CREATE TABLE original AS SELECT id, 'a'::char(3) AS padded, 'ok'::mood AS mood, ARRAY[id]::small[] AS list,
                    to_jsonb(id) AS doc, (id / 7.0)::numeric(9, 2) AS amount FROM generate_series(1, 20000) id""");
        for (Tuning tuning : List.of(EAGER, new Tuning(false, 8192))) {
            String copy = bench.newName();
            transfer(tuning, "original", copy);
            assertThat(database.rows("SELECT t::text FROM " + copy + " t ORDER BY id"))
                    .isEqualTo(database.rows("SELECT t::text FROM original t ORDER BY id"));
        }
    }

    @Test
    void thePipeCarriesWhatArrowCannotAndMayFeedItsOwnSource() {
        database.execute(
                "CREATE TABLE odd AS SELECT '{{1},{2}}'::int[] AS grid, 'NaN'::numeric(3, 1) AS n, '::1'::inet AS host");
        transfer(EAGER, "odd", "odd");
        assertThat(database.rows("SELECT odd::text, pg_typeof(host) FROM odd"))
                .containsExactly("(\"{{1},{2}}\",NaN,::1)|inet");
    }
}
