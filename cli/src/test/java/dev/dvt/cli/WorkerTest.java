package dev.dvt.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.dvt.activities.Runs;
import dev.dvt.federation.store.LocalFiles;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import org.junit.jupiter.api.Test;

/** How workers share work, and how they come and go. */
class WorkerTest extends ClusterProject {
    private static final List<String> PARTS = List.of("a", "b", "c", "d");

    @Test
    void extractsSpreadOverTheWorkersUnlessTheirSourceIsCapped() throws Exception {
        StringJoiner open = new StringJoiner(" union all ");
        StringJoiner capped = new StringJoiner(" union all ");
        // Each read holds a shared lock for a while, and gives the number of reads that hold it.
        database.execute("""
                create function readers() returns bigint language sql as $$
                  select pg_advisory_xact_lock_shared(2);
                  select pg_sleep(0.4);
                  select count(*) from pg_locks where locktype = 'advisory' and objid = 2;
                $$""");
        for (String part : PARTS) {
            database.execute(
                    "create view open_" + part + " as table gated",
                    "create view capped_" + part + " as select readers() as n");
            open.add("select n from {{ source('open', 'open_" + part + "') }}");
            capped.add("select n from {{ source('capped', 'capped_" + part + "') }}");
        }
        write("models/sources.yml", """
                sources:
                  - {name: open, schema: public, connection: crm, tables: [{name: open_a}, {name: open_b}, {name: open_c}, {name: open_d}]}
                  - {name: capped, schema: public, connection: capped, tables: [{name: capped_a}, {name: capped_b}, {name: capped_c}, {name: capped_d}]}
                """);
        // The source could answer either model in one query.
        String extracting = "{{ config(materialized='f_table', federation_direct=false) }}\n";
        write("models/wide.sql", extracting + open);
        write("models/narrow.sql", extracting + "-- depends_on: {{ ref('wide') }}\n" + capped);
        closeGate();

        String run = runId(succeeded(dvt("submit", "--detach")));

        // A worker has two slots, so four reads at once take both.
        awaitAtGate(PARTS.size());
        openGate();
        succeeded(dvt("status", run));
        assertThat(database.rows("select count(*) from wide")).containsExactly("4");
        assertThat(database.rows("table narrow")).containsExactly("1", "1", "1", "1");
        for (TestingWorker worker : cluster.workers()) {
            assertThat(worker.log()).contains("extract open.open_");
        }
        assertThat(stored()).isNotEmpty().noneMatch(key -> key.contains("/data/") || key.startsWith("leases/"));
        record("run", "shop/" + run);
    }

    @Test
    void aStepThatOutlastsTheDrainIsHandedOverAndOneWithinItFinishes() throws Exception {
        write("models/copy.sql", FEDERATED + "select n from {{ source('crm', 'gated') }}");
        closeGate();
        String run = runId(succeeded(dvt("submit", "--detach", "--task-queue=draining")));

        try (TestingWorker hasty = cluster.startWorker(Map.of(), "--task-queue=draining", "--drain-seconds=0")) {
            awaitAtGate(1);
            hasty.drain();
            assertThat(succeeded(hasty.awaitEnd()))
                    .contains("its worker was told to stop", "Stopped")
                    .doesNotContain("\tat ");
            assertThat(atGate()).isEmpty();
        }
        try (TestingWorker patient = cluster.startWorker(Map.of(), "--task-queue=draining", "--drain-seconds=600")) {
            awaitAtGate(1);
            assertThat(patient.awaitPolling().get("/readyz").statusCode()).isEqualTo(200);
            patient.drain();
            Patience.until("it is not ready", () -> patient.get("/readyz").statusCode() == 503);
            assertThat(patient.get("/healthz").statusCode()).isEqualTo(200);
            openGate();
            assertThat(succeeded(patient.awaitEnd()))
                    .contains("transfer model.shop.copy: 1 rows", "Stopped")
                    .doesNotContain("\tat ");
        }
        assertThat(database.rows("table copy")).containsExactly("1");
        try (TestingWorker _ = cluster.startWorker(Map.of(), "--task-queue=draining")) {
            assertThat(succeeded(dvt("status", run))).contains("transfer failed on attempt 1", "PASS=1");
        }
    }

    @Test
    void aRelativeOutputLandsInTheSubmittersFolderOrIsRefused() throws Exception {
        write("models/export.sql", "{{ config(materialized='f_table', target='exports') }} select 1 as n");
        write("dvt_project.yml", "store: " + store() + "\nschedules: {export: {cron: '@yearly'}}");
        succeeded(dvt("schedule", "apply"));
        succeeded(dvt("submit"));
        assertThat(project.resolve("exports")).isDirectoryRecursivelyContaining("glob:**/export*.parquet");

        // To the workers, the folder is now another that happens to have the same path.
        LocalFiles.deleteTree(project.resolve("exports"));
        LocalFiles.deleteTree(project.resolve(".dvt"));
        Runs runs = new Runs(openStore(), store(), "shop");
        succeeded(dvt("schedule", "trigger", "export"));
        Patience.until(
                "the run begins",
                () -> runs.ids().size() == 2 && runs.find(runs.ids().getLast()).isPresent());
        DvtProcess.Result refused = dvt("status", runs.ids().getLast());

        assertThat(refused.output()).contains("Cannot use output exports", "this worker does not share: exports");
        assertThat(refused.exitCode()).isNotZero();
        assertThat(project.resolve("exports")).doesNotExist();
    }
}
