package dev.dvt.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dvt.connectors.testing.TestingServer;
import dev.dvt.federation.store.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Whole commands, with real dbt, PostgreSQL as the default target and MariaDB as a source. */
class EndToEndTest extends TwoEngines {
    private static final String STAGING_TABLES =
            "select count(*) from pg_tables where tablename like '\\_dvt\\_%' and tablename <> '_dvt_loads'";
    private static final String SLEEPING =
            "select count(*) from pg_stat_activity where wait_event = 'PgSleep' and datname = current_database()";

    @Test
    void aBuildInterleavesDbtAndFederatedModels() throws Exception {
        write("models/first.sql", "select * from {{ source('home', 'towns') }}");
        write(
                "models/joined.sql",
                FEDERATED
                        + "select town, amount from {{ ref('first') }} join {{ source('shop', 'sales') }} using (id)");
        write("models/last.sql", "select sum(amount) as total from {{ ref('joined') }}");
        write("models/joined.yml", "models: [{name: joined, columns: [{name: town, data_tests: [unique]}]}]");

        DvtProcess.Result build = dvt("build");
        assertThat(build.output())
                .containsSubsequence(
                        "1 of 4 OK created sql view model public.first",
                        "2 of 4 START sql f_table model public.joined",
                        "3 of 4 PASS unique_joined_town",
                        "[SELECT 2 in",
                        "4 of 4 OK",
                        "Done. PASS=4 WARN=0 ERROR=0 SKIP=0 NO-OP=0 TOTAL=4");
        assertThat(build.output()).containsOnlyOnce("Done.");
        assertThat(build.exitCode()).isZero();
        assertThat(warehouse.rows("table last")).containsExactly("42.50");
        assertThat(statuses()).containsOnly("success", "pass").hasSize(4);
        assertThat(project.resolve(".dvt/runs/test")).isEmptyDirectory();

        warehouse.execute("alter table joined alter town type text");
        assertThat(dvt("metadata", "status").output())
                .contains(
                        "joined: public.joined on warehouse, 2 rows",
                        "column town was declared character varying(9), but is text");
        assertThat(dvt("run", "-s", "joined", "--log-format", "json")
                        .output()
                        .lines()
                        .map(line ->
                                Json.read(line, JsonNode.class).at("/info/name").asText()))
                .containsSubsequence("LogStartLine", "LogModelResult", "StatsLine");
        assertNoPasswordIsStored();
    }

    @Test
    void eachKindOfBadInputGivesOneCodedErrorAndLeavesTheOldTable() throws Exception {
        Map<String, String> broken = Map.of(
                "no_table", "select * from {{ source('shop', 'vanished') }}",
                "no_column", "select amout from {{ source('shop', 'sales') }}",
                "no_login", "select * from {{ source('locked', 'sales') }}",
                "no_syntax", "select from where {{ source('shop', 'sales') }}",
                "no_cast", "select note::int as n from {{ source('shop', 'sales') }}",
                "no_room", "select note || chr(0) as with_nul from {{ source('shop', 'sales') }}");
        for (Map.Entry<String, String> model : broken.entrySet()) {
            write("models/" + model.getKey() + ".sql", FEDERATED + model.getValue());
            warehouse.execute("create table " + model.getKey() + " as select 'old' as state");
        }
        write("models/child.sql", "select * from {{ ref('no_table') }}");
        write("models/bystander.sql", FEDERATED + "select id from {{ source('shop', 'sales') }}");

        DvtProcess.Result run = dvt("run");
        assertThat(run.output())
                .containsPattern("DVT200 in model no_table \\(models/no_table.sql\\)\\s.*vanished")
                .containsPattern("DVT300 in model no_column \\(models/no_column.sql\\)\\s.*amout")
                .contains("DVT100 in model no_login", "DVT300 in model no_syntax")
                .containsPattern("DVT301 in model no_cast .*\\s.*'few'")
                .containsPattern("DVT400 in model no_room .*\\s.*with_nul")
                .contains("PASS=1 WARN=0 ERROR=6 SKIP=1")
                .doesNotContain("attempt", "\tat ", "a-wrong-password");
        assertThat(run.exitCode()).isEqualTo(1);
        broken.keySet()
                .forEach(table -> assertThat(warehouse.rows("table " + table)).containsExactly("old"));
        assertThat(warehouse.rows("table bystander")).containsExactlyInAnyOrder("1", "2");
        assertThat(warehouse.rows(STAGING_TABLES)).containsExactly("0");
        assertNoPasswordIsStored();

        DvtProcess.Result debug = dvt("debug", "--all");
        assertThat(debug.output()).contains("DVT100 in output locked", "Checks failed for: locked");
        assertThat(debug.exitCode()).isEqualTo(1);
    }

    @Test
    void anInterruptedOrKilledRunLeavesTheOldTableAndTheNextOneRecovers() throws Exception {
        warehouse.execute(
                "create table copy as select 0 as n",
                "create table pause as select 600 as seconds",
                "create view slow as select n from generate_series(1, 50000) n where n < 50000 or pg_sleep((table pause)) is not null");
        write("models/copy.sql", FEDERATED + "select n from {{ source('home', 'slow') }}");

        DvtProcess interrupted = startUntilItSleeps();
        interrupted.interrupt();
        assertThat(interrupted.await().output())
                .contains("Cancelling", "Exited because of keyboard interrupt")
                .doesNotContain("\tat ");
        assertThat(warehouse.rows(SLEEPING)).containsExactly("0");
        assertThat(warehouse.rows(STAGING_TABLES)).containsExactly("0");
        assertThat(statuses()).containsExactly("skipped");

        DvtProcess killed = startUntilItSleeps();
        killed.kill();
        killed.await();
        assertThat(warehouse.rows("table copy")).containsExactly("0");

        warehouse.execute("update pause set seconds = 0");
        assertThat(dvt("run").exitCode()).isZero();
        assertThat(warehouse.rows("select count(*) from copy")).containsExactly("50000");
        assertThat(warehouse.rows(STAGING_TABLES)).containsExactly("0");
    }

    @Test
    void aLostConnectionIsRetriedByItself() throws Exception {
        warehouse.execute(
                "create table pause as select 600 as seconds",
                "create view slow as select 1 as n where pg_sleep((table pause)) is not null");
        write("models/copy.sql", FEDERATED + "select n + 1 as n from {{ source('home', 'slow') }}");

        DvtProcess run = startUntilItSleeps();
        warehouse.execute("update pause set seconds = 0", SLEEPING.replace("count(*)", "pg_terminate_backend(pid)"));
        assertThat(run.await().output()).contains("failed on attempt 1 with DVT102", "PASS=1");
        assertThat(warehouse.rows("table copy")).containsExactly("2");
    }

    @Test
    void aWrongCommandLineOrProjectExitsWithTwo() throws Exception {
        write("models/lost.sql", "{{ config(materialized='f_table', target='nowhere') }} select 1 as n");
        for (List<String> expected :
                List.of(List.of("run", "DVT020"), List.of("rn", "DVT001"), List.of("metadata", "DVT001"))) {
            DvtProcess.Result result = dvt(expected.getFirst());
            assertThat(result.output()).contains(expected.getLast(), "hint: ").doesNotContain("\tat ");
            assertThat(result.exitCode()).isEqualTo(2);
        }
        assertThat(dvt("run", "--help").output()).contains("--select");
    }

    private DvtProcess startUntilItSleeps() throws Exception {
        DvtProcess run = new DvtProcess(project, Map.of("DBT_PROFILES_DIR", project.toString()), "run");
        while (warehouse.rows(SLEEPING).equals(List.of("0"))) {
            if (!run.isAlive()) {
                throw new AssertionError("The run ended early: " + run.await());
            }
            Thread.sleep(50);
        }
        return run;
    }

    private DvtProcess.Result dvt(String... arguments) throws Exception {
        return new DvtProcess(project, Map.of("DBT_PROFILES_DIR", project.toString()), arguments).await();
    }

    private List<String> statuses() throws IOException {
        return results("run_results.json").stream()
                .map(result -> result.replaceFirst(".* ", ""))
                .toList();
    }

    private void assertNoPasswordIsStored() throws IOException {
        try (Stream<Path> paths = Files.walk(project)) {
            for (Path file : paths.filter(Files::isRegularFile)
                    .filter(path -> !path.equals(project.resolve("profiles.yml")))
                    .toList()) {
                assertThat(new String(Files.readAllBytes(file), UTF_8))
                        .as(file.toString())
                        .doesNotContain(TestingServer.PASSWORD, "a-wrong-password");
            }
        }
    }
}
