package dev.dvt.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.dvt.connectors.mysql.TestingMariaDb;
import dev.dvt.connectors.mysql.TestingMySql;
import dev.dvt.connectors.sqlite.TestingSqlite;
import dev.dvt.connectors.testing.TestingDatabase;
import dev.dvt.federation.store.Json;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Default targets whose dbt adapters need an older dbt than the one that compiles for DuckDB. */
class DefaultTargetTest {
    @ParameterizedTest
    @ValueSource(strings = {"sqlite", "mariadb", "mysql"})
    void aMixedProjectBuilds(String engine, @TempDir Path project) throws IOException {
        try (TestingDatabase target = switch (engine) {
            case "sqlite" -> TestingSqlite.createDatabase(project);
            case "mariadb" -> TestingMariaDb.createDatabase(project);
            default -> TestingMySql.createDatabase(project);
        }) {
            InProcess dvt = new InProcess(project);
            Map<String, Object> outputs =
                    Map.of("home", target.output().fields(), "lake", Map.of("type", "filesystem", "path", "lake"));
            dvt.write("profiles.yml", Json.write(Map.of("test", Map.of("target", "home", "outputs", outputs))));
            dvt.write("dbt_project.yml", "name: test\nprofile: test\n");
            dvt.write("lake/sales.csv", "id,amount\n1,5\n2,7\n");
            dvt.write("seeds/towns.csv", "id,town\n1,north\n2,north\n");
            dvt.write("models/schema.yml", """
                    sources: [{name: lake, connection: lake, tables: [{name: sales}]}]
                    models: [{name: total, columns: [{name: town, tests: [unique]}]}]
                    """);
            dvt.write(
                    "models/joined.sql",
                    "{{ config(materialized='f_incremental', unique_key='id', watermark_column='id') }}"
                            + " from {{ source('lake', 'sales') }} join {{ ref('towns') }} using (id)");
            dvt.write("models/total.sql", "select town, sum(amount) as amount from {{ ref('joined') }} group by town");

            assertThat(dvt.expect(0, "build")).contains("PASS=4");
            dvt.write("lake/sales.csv", "id,amount\n2,10\n");
            dvt.expect(0, "build");

            assertThat(target.rows("select * from total")).containsExactly("north|15");
        }
    }
}
