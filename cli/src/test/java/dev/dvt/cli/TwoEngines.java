package dev.dvt.cli;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dvt.connectors.mysql.TestingMariaDb;
import dev.dvt.connectors.postgres.TestingPostgres;
import dev.dvt.connectors.testing.TestingDatabase;
import dev.dvt.federation.store.Json;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** An empty project with PostgreSQL as its default target, {@code warehouse}, and MariaDB as the output {@code shop}. */
abstract class TwoEngines {
    static final String FEDERATED = "{{ config(materialized='f_table') }}\n";
    static final String SALES = "{{ source('shop', 'sales') }}";

    @TempDir
    Path project;

    TestingDatabase warehouse;
    TestingDatabase shop;
    InProcess dvt;

    @BeforeEach
    final void createProject() throws IOException {
        dvt = new InProcess(project);
        warehouse = TestingPostgres.createDatabase(project);
        shop = TestingMariaDb.createDatabase(project);
        warehouse.execute(
                "create table towns (id int, town varchar(9)); insert into towns values (1, 'north'), (2, 'south')");
        shop.execute(
                "create table sales (id int, amount decimal(7, 2), note text)",
                "insert into sales values (1, 2.5, 'few'), (2, 40, '7')");
        Map<String, Object> outputs = Map.of(
                "warehouse",
                warehouse.outputWith("threads", 4).fields(),
                "dev",
                warehouse.outputWith("schema", "dev").fields(),
                "shop",
                shop.output().fields(),
                "locked",
                shop.outputWith("password", "a-wrong-password").fields(),
                "lite",
                Map.of("type", "sqlite", "path", "lite.db"),
                "duck",
                Map.of("type", "duckdb", "path", "duck.duckdb"),
                "lake",
                Map.of("type", "filesystem", "path", "lake", "format", "csv"));
        write("profiles.yml", Json.write(Map.of("test", Map.of("target", "warehouse", "outputs", outputs))));
        write("dbt_project.yml", "name: test\nprofile: test\n");
        write("models/sources.yml", """
                sources:
                  - {name: home, schema: public, tables: [{name: towns}, {name: slow}]}
                  - {name: shop, schema: %1$s, connection: shop, tables: [{name: sales}, {name: vanished}]}
                  - {name: locked, schema: %1$s, connection: locked, tables: [{name: sales}]}
                """.formatted(shopSchema()));
    }

    @AfterEach
    final void dropDatabases() {
        warehouse.close();
        shop.close();
    }

    final String shopSchema() {
        return shop.output().requiredText("schema");
    }

    final void write(String file, String text) throws IOException {
        dvt.write(file, text);
    }

    /** Each node of an artifact such as run_results.json, as its name and status. */
    final List<String> results(String artifact) throws IOException {
        return Json.read(dvt.read("target/" + artifact), JsonNode.class)
                .path("results")
                .valueStream()
                .map(result -> result.path("unique_id")
                                .asText()
                                .replaceFirst("^\\w+\\.test\\.", "")
                                .replaceFirst("\\.\\p{XDigit}{10}$", "")
                        + " " + result.path("status").asText())
                .toList();
    }
}
