package dev.dvt.project;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.dvt.federation.connector.Scan;
import dev.dvt.federation.connector.Step;
import dev.dvt.federation.model.Model;
import dev.dvt.federation.names.Address;
import dev.dvt.federation.names.Naming;
import dev.dvt.federation.names.Relation;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Federated models through real dbt. */
class CompilingTest {
    private TestProject project;

    @BeforeEach
    void create(@TempDir Path directory) {
        project = new TestProject(directory.resolve("my prøject"));
        project.write("models/sources.yml", """
                sources:
                  - {name: one, schema: public, connection: away, tables: [{name: towns}, {name: Towns}, {name: gone}]}
                  - {name: two, schema: public, database: near, config: {connection: twin}, tables: [{name: towns}]}
                  - name: files
                    meta: {connection: lake}
                    tables: [{name: logs, identifier: 'a "b"/*.csv'}, {name: moved, config: {connection: away}}]
                  - {name: raw, config: {meta: {connection: away}}, tables: [{name: items}]}
                  - {name: local, tables: [{name: notes}]}
                """);
    }

    private static Model compile(PreparedRun run, String name) {
        return run.recipe("model.shop." + name, new Step()).compile(false);
    }

    private static Address address(String connection, String database, String schema, String name) {
        return new Address(connection, new Relation(database, schema, name));
    }

    @Test
    void placesEveryInputAndTarget() {
        project.write("dbt_project.yml", "{name: shop, profile: shop, macro-paths: [../common]}")
                .write("../common/own.sql", """
                        {% macro generate_schema_name(custom, node) -%}
                          {{ custom ~ '_of_' if custom }}{{ target.schema }}
                        {%- endmacro %}
                        {% macro ref() %}{{ return(builtins.ref(*varargs).include(database=false)) }}{% endmacro %}
                        """)
                .write("models/inner.sql", "{{ config(materialized='ephemeral') }} from {{ source('raw', 'items') }}")
                .write("models/seen.sql", "select 1 as n")
                .federated(
                        "first",
                        ", target='away', schema='x', alias='Same', database='far'",
                        "select '{{ this.schema }}'")
                .federated("second", ", target='twin', schema='x', alias='Same'", "from {{ this }}")
                .write(
                        "models/filed.sql",
                        "{{ config(meta={'materialized': 'federated_table', 'target': 'lake', 'format': 'csv',"
                                + " 'path': 'marts', 'partition_by': 'day',"
                                + " 'alias': 'out', 'chunk_size': 9, 'federation_direct': false}) }} select 1")
                .federated("everything", "", """
                        -- depends_on: {{ source('one', 'gone') }}
                        from {{ source('one', 'towns') }}, {{ source('one', 'Towns') }}, {{ source('two', 'towns') }},
                        {{ source('files', 'logs') }}, {{ source('files', 'moved') }}, {{ source('local', 'notes') }},
                        {{ ref('inner') }}, {{ ref('seen') }}, {{ ref('first') }}, {{ ref('second') }}, {{ ref('filed') }}
                        where {{ dbt.datediff('a', 'b', 'day') }} > 1""");

        try (PreparedRun run = project.prepare("run")) {
            Model model = compile(run, "everything");
            assertThat(model.inputs())
                    .extracting(Model.Input::address)
                    .containsExactlyInAnyOrder(
                            address("away", null, "public", "towns"),
                            address("away", null, "public", "Towns"),
                            address("twin", "near", "public", "towns"),
                            address("lake", null, null, "a \"b\"/*.csv"),
                            address("away", null, "files", "moved"),
                            address("away", null, "raw", "items"),
                            address("home", "home", "local", "notes"),
                            address("home", "home", "mart", "seen"),
                            address("away", "far", "x_of_sales", "Same"),
                            address("twin", null, "x_of_sales", "Same"),
                            new Address(
                                    "lake",
                                    new Relation(null, null, "out"),
                                    "csv",
                                    new Address.Filing("marts", List.of("day"), false)));
            assertThat(model.inputs()).extracting(Model.Input::schema).doesNotHaveDuplicates();
            assertThat(model.inputs())
                    .allSatisfy(input -> assertThat(model.sql())
                            .contains(Naming.DUCKDB.qualify(Model.INPUT_CATALOG, input.schema(), input.table())));
            assertThat(model.projectViews()).containsExactly(new Relation("home", "mart", "seen"));
            assertThat(compile(run, "first").sql()).contains("'x_of_sales'");
            assertThat(compile(run, "second").inputs().getFirst().address())
                    .isEqualTo(compile(run, "second").target());
            assertThat(compile(run, "filed").direct()).isFalse();
            assertThat(compile(run, "filed").chunking()).isEqualTo(new Scan.Chunking(null, 9L));
            assertThat(project.requests).isEmpty();
        }
    }

    @Test
    void skipsDbtUntilSomethingThatItReadsChanges() throws Exception {
        project.federated("a", "", "select {{ env_var('N', '0') }}, 1");
        assertThat(sqlOfA()).endsWith("select 0, 1");

        Path mirrors = project.directory.resolve(".dvt/dbt/0");
        Stream.of("default/files", "duckdb/files").map(mirrors::resolve).forEach(Disk::deleteTree);
        project.environment.put("UNREAD", "x");
        assertThat(sqlOfA()).endsWith("select 0, 1");
        assertThat(List.of(mirrors.resolve("default/files"), mirrors.resolve("duckdb/files")))
                .noneMatch(Files::exists);

        project.environment.put("N", "7");
        assertThat(sqlOfA()).endsWith("select 7, 1");

        Path file = project.directory.resolve("models/a.sql");
        FileTime before = Files.getLastModifiedTime(file);
        project.federated("a", "", "select {{ env_var('N', '0') }}, 2");
        Files.setLastModifiedTime(file, before);
        assertThat(sqlOfA()).endsWith("select 7, 2");
    }

    private String sqlOfA() {
        try (PreparedRun run = project.prepare("run", "-s", "a")) {
            return compile(run, "a").sql();
        }
    }

    @Test
    void showsMacrosTheirInputsAndFailsOnlyTheBrokenModel() {
        project.federated("columns", "", """
                        select {% for c in adapter.get_columns_in_relation(source('two', 'towns')) %}{{ c.name }};{% endfor %}""")
                .federated("rows", "", """
                        {% set found = run_query('select "Town Name" from ' ~ source('one', 'towns') ~ ' where id = 2') %}
                        select '{{ found[0][0] if execute }}'""")
                .federated("absent", "", "{% do run_query('from ' ~ source('one', 'gone')) %} select 1")
                .federated("broken", "", "{{ exceptions.raise_compiler_error('out of order') if execute }}")
                .federated("fine", "", "select 5");

        try (PreparedRun run = project.prepare("run")) {
            List<CompletableFuture<Model>> models = Stream.of("columns", "rows", "absent", "broken", "fine")
                    .map(name -> CompletableFuture.supplyAsync(() -> compile(run, name), Thread::startVirtualThread))
                    .toList();

            assertThat(models.get(0).join().sql()).contains("id;Town Name;");
            assertThat(models.get(1).join().sql()).contains("'south'");
            assertThatThrownBy(models.get(2)::join).hasMessageContaining("Cannot find public.gone on away");
            assertThatThrownBy(models.get(3)::join).hasMessageContaining("out of order");
            assertThat(models.get(4).join().sql()).endsWith("select 5");
        }
        assertThat(project.requests)
                .filteredOn(request -> request.startsWith("rows"))
                .containsExactly("rows of one.towns");
    }

    @Test
    void compilesBothDialectsThoughAStandardModelFailsInDuckDbs() {
        project.write(
                        "models/native.sql",
                        "{{ exceptions.raise_compiler_error('no') if target.database == 'memory' }} select 'own'")
                .federated("a", "", "select 'duck' from {{ ref('native') }}");

        assertThat(project.execute("compile", "-q", "-s", "a", "native")).isZero();

        Path compiled = project.directory.resolve("target/compiled/shop/models");
        assertThat(compiled.resolve("a.sql")).content().contains("'duck' from \"dvt_inputs\"");
        assertThat(compiled.resolve("native.sql")).content().contains("'own'");
        assertThat(project.messages(DbtEvent.TEXT)).hasSize(2);
    }
}
