package dev.dvt.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dvt.connectors.postgres.TestingPostgres;
import dev.dvt.connectors.testing.TestingDatabase;
import dev.dvt.federation.store.Json;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The commands that set a project up, watch it and take it down, with real dbt. */
class ProjectCommandsTest {
    @TempDir
    Path folder;

    @Test
    void aNewProjectBuildsDriftsAndIsRetracted() throws IOException {
        new InProcess(folder).expect(0, "init", "2024 sales");
        InProcess dvt = new InProcess(folder.resolve("2024 sales"));
        dvt.write("seeds/customers.csv", dvt.read("seeds/customers.csv") + "4,Dara,west\n");
        assertThat(dvt.expect(2, "init")).contains("DVT005");
        assertThat(dvt.read("seeds/customers.csv")).contains("Dara");
        assertThat(dvt.expect(0, "build")).contains("PASS=7");

        assertThat(dvt.expect(0, "diff", "customer_orders", "shop.orders", "--ignore", "name,region,customer_id"))
                .contains("Key: order_id", "4 equal");
        assertThat(dvt.expect(2, "diff", "customer_order", "shop.orders")).contains("write customer_orders");

        dvt.expect(0, "metadata", "refresh");
        assertThat(dvt.expect(0, "metadata", "status"))
                .contains("source shop.orders")
                .doesNotContain("drift");
        dvt.write("landing/orders.csv", "order_id,customer_id,ordered_on,=total\nx,1,2025-01-06,3\n");
        assertThat(dvt.expect(0, "metadata", "status"))
                .containsSubsequence(
                        "drift: column order_id was",
                        "drift: column amount was",
                        "and is gone",
                        "drift: column =total is new",
                        "affects: customer_orders, revenue_by_region");
        assertThat(dvt.expect(0, "metadata", "refresh")).contains("drift: column =total");
        assertThat(dvt.expect(0, "metadata", "export"))
                .contains("source,shop.orders,landing,,orders,4,'=total,", "landed,customer_orders,warehouse,main,");
        dvt.expect(0, "metadata", "export", "--file", "columns.json");
        assertThat(Json.read(dvt.read("columns.json"), JsonNode.class)
                        .at("/3/column")
                        .asText())
                .isEqualTo("=total");

        assertThat(dvt.expect(2, "retract")).contains("seed customers", "add --yes");
        dvt.expect(0, "exec", "from revenue_by_region");
        assertThat(dvt.expect(0, "retract", "-y"))
                .containsSubsequence(
                        "Dropped model revenue_by_region", "Dropped model customer_orders", "Dropped seed customers");
        assertThat(dvt.expect(0, "exec", "show tables")).doesNotContain("customer", "revenue");
        assertThat(dvt.expect(0, "metadata", "status")).contains("landed nothing");
        assertThat(folder.resolve("2024 sales/landing/orders.csv")).exists();
    }

    @Test
    void generatedFilesBuildWhateverTheNames() throws IOException {
        InProcess dvt = project(Map.of(
                "home",
                Map.of("type", "duckdb", "path", "home.duckdb"),
                "crm",
                Map.of("type", "sqlite", "path", "crm.db")));
        String tables = """
                create table "Order Lines" ("select" bigint, "{{ 1/0 }} it's" text, "no" text, "a: #b" text);
                insert into "Order Lines" values (1, 'x', 'y', 'z');
                create table order_lines (n bigint);
                create table "../{% up"" %}" ("a""b\\" bigint)""";
        dvt.expect(0, "exec", tables);
        dvt.expect(0, "exec", "-t", "crm", tables);

        dvt.expect(0, "generate-sources");
        dvt.expect(0, "generate-sources", "crm");
        assertThat(dvt.expect(2, "generate-sources", "crm")).contains("DVT005", "--overwrite");
        dvt.write("models/base/crm/base_crm__order_lines.sql", "select 'mine' as owner");
        assertThat(dvt.expect(0, "generate-base-views")).contains("Kept models/base/crm/base_crm__order_lines.sql");

        assertThat(dvt.expect(0, "run")).contains("PASS=6", "view model main.base_home__order_lines_2");
        assertThat(dvt.expect(0, "exec", "from base_crm__order_lines")).contains("mine");
        assertThat(dvt.expect(0, "diff", "base_crm__order_lines_2", "home:Order Lines"))
                .contains("1 equal");
        dvt.expect(0, "diff", "base_home__order_lines_2", "crm.order_lines_2");
        String declared = dvt.read("models/sources/home.yml");
        assertThat(dvt.expect(0, "generate-sources", "--overwrite")).contains("Left out main.base_crm__order_lines");
        assertThat(dvt.read("models/sources/home.yml")).isEqualTo(declared);
    }

    @Test
    void retractLeavesSourcesAndWhatIsNotTheProjects() throws IOException {
        try (TestingDatabase postgres = TestingPostgres.createDatabase(folder)) {
            InProcess dvt = project(Map.of(
                    "home", Map.of("type", "duckdb", "path", "home.duckdb"),
                    "away", postgres.output().fields(),
                    "reader", postgres.output().fields(),
                    "lake", Map.of("type", "filesystem", "path", "lake/out"),
                    "whole", Map.of("type", "filesystem", "path", "lake")));
            dvt.write("models/sources.yml", """
                    sources:
                      - {name: again, schema: public, connection: reader, tables: [{name: shared}, {name: root}]}
                      - {name: files, connection: whole, tables: [{name: feed, identifier: "out/fe*.parquet"}]}
                    """);
            dvt.write("models/root.sql", "{{ config(materialized='f_table') }} select 1 as n");
            for (String model : List.of("shared away", "needed away", "free away", "feed lake", "filed lake")) {
                String[] parts = model.split(" ", -1);
                dvt.write(
                        "models/" + parts[0] + ".sql",
                        "{{ config(materialized='f_table', target='" + parts[1] + "') }} from {{ ref('root') }}");
            }
            dvt.write("models/namesake.sql", "{{ config(materialized='f_table', target='away') }} select 1 as n");
            dvt.expect(0, "run", "--exclude", "namesake");
            postgres.execute("create table namesake (n int)", "create view report as table needed");

            assertThat(dvt.expect(1, "retract", "--yes"))
                    .contains(
                            "source again.shared may read it",
                            "source files.feed may read it",
                            "DVT did not land it",
                            "DVT402",
                            "as needed was not dropped",
                            "DROPPED=2 ABSENT=0 KEPT=4 ERROR=1");
            assertThat(
                            postgres.rows(
                                    "select relname from pg_class where relnamespace = 'public'::regnamespace and relname !~ '^_dvt'"))
                    .containsExactlyInAnyOrder("shared", "needed", "report", "namesake");
            assertThat(folder.resolve("lake/out/feed.parquet")).exists();
            assertThat(folder.resolve("lake/out/filed.parquet")).doesNotExist();

            assertThat(dvt.expect(0, "retract", "-s", "root", "-y")).contains("DROPPED=1 ABSENT=0 KEPT=0");
        }
    }

    private InProcess project(Map<String, Object> outputs) throws IOException {
        InProcess dvt = new InProcess(folder);
        dvt.write("dbt_project.yml", "name: test\nprofile: test\n");
        dvt.write("profiles.yml", Json.write(Map.of("test", Map.of("target", "home", "outputs", outputs))));
        return dvt;
    }
}
