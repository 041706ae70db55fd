package dev.dvt.project;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.dvt.federation.connector.Step;
import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.error.ErrorCode;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Standard nodes, hooks and artifacts through real dbt. */
class RunningTest {
    private final Step step = new Step();
    private TestProject project;

    @BeforeEach
    void create(@TempDir Path directory) {
        project = new TestProject(directory);
    }

    @Test
    void runsAMixedSelectionAndLeavesArtifactsThatDbtReadsBack() {
        project.write("dbt_project.yml", """
                        name: shop
                        profile: shop
                        on-run-start: "{{ print('start') if execute }}"
                        on-run-end:
                          - "{{ print('end ' ~ results | map(attribute='node.name') | sort | join(',') ~ schemas) if execute }}"
                        """)
                .write("packages.yml", "packages: [{local: tools}]")
                .write("dbt_packages/tools/dbt_project.yml", """
                        {name: tools, on-run-start: ["{{ print('tools') if execute }}"]}""")
                .write("models/orders.sql", "select 1 as n")
                .write("models/orders/namesake.sql", "select 1 as n")
                .write("models/odd dir/bad.sql", "select missing")
                .write("models/schema.yml", "models: [{name: orders, columns: [{name: n, data_tests: [unique]}]}]")
                .write("models/between.sql", "{{ config(materialized='ephemeral') }} from {{ ref('orders') }}")
                .federated("moved", ", target='away'", "from {{ ref('between') }}");

        try (PreparedRun run = project.prepare("build", "-s", "+moved", "bad")) {
            assertThat(run.nodes()).extracting(Node::name).containsExactly("bad", "orders", "unique_orders_n", "moved");
            assertThat(run.nodes().getLast().waitsFor())
                    .containsExactly("model.shop.orders", run.nodes().get(2).uniqueId());

            List<NodeResult> results = new ArrayList<>(run.runStartHooks(project, step));
            List<NodeResult> built =
                    new ArrayList<>(run.runStandard(List.of("model.shop.orders", "model.shop.bad"), project, step));
            assertThat(built).extracting(NodeResult::status).containsExactly("success", "error");
            built.add(new NodeResult("model.shop.moved", NodeResult.ERROR, "no", 1, 0.5, null, null));
            results.addAll(built);
            results.addAll(run.runEndHooks(built, project, step));
            run.writeResults(results, Duration.ofSeconds(1));

            assertThat(results).hasSize(6);
        }
        assertThat(project.messages("LogStartLine")).hasSize(2);
        assertThat(project.messages(DbtEvent.TEXT)).containsExactly("start", "tools", "end bad,moved,orders['mart']");
        assertThat(project.events).noneMatch(event -> event.message().contains(".dvt/"));
        Path target = project.directory.resolve("target");
        assertThat(target.resolve("run/shop/models/orders.sql")).exists();
        assertThat(target.resolve("manifest.json")).content().doesNotContain("dvt_", ".dvt");
        assertThat(Disk.walk(project.directory))
                .filteredOn(file -> Disk.readText(file).contains(TestProject.PASSWORD))
                .containsExactly(project.directory.resolve("profiles.yml"));

        project.events.clear();
        project.write("models/orders.sql", "select 2 as n");
        project.execute("ls", "-q", "--state", "target", "-m", "result:error", "state:modified", "--output", "name");
        assertThat(project.messages(DbtEvent.TEXT)).containsExactlyInAnyOrder("bad", "moved", "orders");
    }

    @Test
    void handsAStandardProjectToOneDbtAsItIs() {
        Path calls = project.directory.resolve("calls");
        Dbt real = project.open("sync").defaultDbt(project, step);
        project.write("own-dbt", "#!/bin/sh\necho \"$3\" >>'" + calls + "'\nexec '" + real.executable() + "' \"$@\"\n")
                .write("models/bad.sql", "select missing");
        assertThat(project.directory.resolve("own-dbt").toFile().setExecutable(true))
                .isTrue();
        project.environment.put("DVT_DBT", project.directory.resolve("own-dbt").toString());

        try (PreparedRun run = project.prepare("run")) {
            assertThat(run.whollyStandard()).isTrue();
            assertThat(run.runPlain(project, step)).isEqualTo(1);
        }

        assertThat(calls).hasContent("run");
        assertThat(project.messages("RunResultError")).anyMatch(message -> message.contains("missing"));
        assertThat(project.directory.resolve("target/run_results.json")).exists();
    }

    @Test
    void cancellingInterruptsDbt() {
        project.write(
                "models/endless.sql",
                "{{ config(materialized='table') }} select sum(hash(range)) from range(1e15::long)");
        DbtListener cancelOnStart = event -> {
            project.on(event);
            if (event.name().equals("LogStartLine")) {
                step.cancel();
            }
        };

        try (PreparedRun run = project.prepare("run")) {
            assertThatThrownBy(() -> run.runPlain(cancelOnStart, step))
                    .isInstanceOfSatisfying(
                            DvtException.class,
                            error -> assertThat(error.code()).isEqualTo(ErrorCode.CANCELLED));
        }
        assertThat(ProcessHandle.current().children())
                .noneMatch(child -> child.info().commandLine().orElse("").contains("dbt"));
    }

    @Test
    void aSecondCommandTakesASlotOfItsOwn() {
        Path state = project.directory.resolve(".dvt");
        Path first;
        try (Slot one = Slot.take(state);
                Slot two = Slot.take(state)) {
            first = one.directory();
            assertThat(two.directory()).isNotEqualTo(first);
        }
        try (Slot again = Slot.take(state)) {
            assertThat(again.directory()).isEqualTo(first);
        }
    }

    @Test
    void checksTheAdapterOfEachOutput() {
        Project opened = project.open("debug");

        assertThat(List.of(opened.checkAdapter("home", project, step), opened.checkAdapter("lake", project, step)))
                .extracting(Project.AdapterCheck::installed, Project.AdapterCheck::passed)
                .containsExactly(tuple(true, true), tuple(false, false));
    }
}
