package dev.dvt.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import org.junit.jupiter.api.Test;

/** dbt's other verbs and flags, in a project with federated nodes. */
class DbtVerbsTest extends TwoEngines {
    @Test
    void deferEmptyAndCloneCoverFederatedModels() throws IOException {
        write("models/parent.sql", FEDERATED + "select id from " + SALES);
        write("models/child.sql", FEDERATED + "select count(*) as n from {{ ref('parent') }}");
        dvt.expect(0, "run", "--verify", "values");
        write("prod/manifest.json", dvt.read("target/manifest.json"));
        write("models/child.sql", FEDERATED + "select count(*) + 10 as n from {{ ref('parent') }}");

        dvt.expect(0, "run", "-t", "dev", "-s", "state:modified", "--defer", "--state", "prod");
        assertThat(warehouse.rows("select n, to_regclass('dev.parent') from dev.child"))
                .containsExactly("12|NULL");

        dvt.expect(0, "clone", "-t", "dev", "-s", "parent", "--state", "prod");
        assertThat(warehouse.rows("table dev.parent")).hasSize(2);

        dvt.expect(0, "run", "-t", "dev", "--empty");
        assertThat(warehouse.rows("select n, (select count(*) from dev.parent) from dev.child"))
                .containsExactly("10|0");
    }

    @Test
    void aStandardChildReadsTheParentThatThisRunBuiltEvenUnderFavorState() throws IOException {
        write(
                "models/parent.sql",
                FEDERATED + "select '{{ target.name }}' as origin, '{{ target.database }}' as place");
        write("models/child.sql", "select * from {{ ref('parent') }}");
        dvt.expect(0, "run");
        write("prod/manifest.json", dvt.read("target/manifest.json"));

        dvt.expect(0, "run", "-t", "dev", "--defer", "--favor-state", "--defer-state", "prod");

        assertThat(warehouse.rows("select origin, place = current_database() from dev.child"))
                .containsExactly("dev|t");
    }

    @Test
    void aSemanticLayerMayStandOnAFederatedModel() throws IOException {
        write(
                "models/landed.sql",
                "{{ config(materialized='f_table', target='dev') }} select id, current_date as sold_on from " + SALES);
        write("models/metricflow_time_spine.sql", "select date '2024-01-01' as date_day");
        write("models/semantics.yml", """
                semantic_models:
                  - name: sold
                    model: ref('landed')
                    defaults: {agg_time_dimension: sold_on}
                    entities: [{name: sale, type: primary, expr: id}]
                    dimensions: [{name: sold_on, type: time, type_params: {time_granularity: day}}]
                    measures: [{name: sale_count, agg: sum, expr: '1'}]
                metrics: [{name: sale_count, label: Sales, type: simple, type_params: {measure: sale_count}}]
                saved_queries:
                  - name: totals
                    query_params: {metrics: [sale_count]}
                    exports: [{name: totals, config: {export_as: table}}]
                exposures: [{name: board, type: dashboard, owner: {name: finance}, depends_on: ["metric('sale_count')"]}]
                """);

        dvt.expect(0, "build", "-s", "+exposure:board");

        assertThat(warehouse.rows("select id from dev.landed")).containsExactlyInAnyOrder("1", "2");

        dvt.expect(0, "parse");
        assertThat(dvt.read("target/semantic_manifest.json"))
                .contains("\"schema_name\": \"dev\"")
                .doesNotContain("__dvt");
    }

    @Test
    void aMacroMayQueryTheIncrementalsOwnTable() throws IOException {
        write(
                "models/grown.sql",
                "{{ config(materialized='f_incremental', unique_key='id') }} select id from " + SALES
                        + " {% if is_incremental() %} where id > {{ run_query('select max(id) from ' ~ this)[0][0] }} {% endif %}");
        dvt.expect(0, "run");
        shop.execute("insert into sales (id) values (0), (3)");

        dvt.expect(0, "run");

        assertThat(warehouse.rows("table grown")).containsExactlyInAnyOrder("1", "2", "3");
    }

    @Test
    void aSnapshotAndAnOperationFollowAFederatedModel() throws IOException {
        write("models/landed.sql", FEDERATED + "from " + SALES);
        write("snapshots/history.sql", """
                {% snapshot history %}{{ config(strategy='check', unique_key='id', check_cols='all') }}
                select * from {{ ref('landed') }}{% endsnapshot %}""");
        write(
                "macros/tally.sql",
                "{% macro tally() %}{{ print('versions: ' ~ run_query('select count(*) from ' ~ ref('history'))[0][0]) }}{% endmacro %}");
        dvt.expect(0, "build");
        warehouse.execute("update landed set amount = 3 where id = 1");

        dvt.expect(0, "snapshot");

        assertThat(dvt.expect(0, "run-operation", "tally")).contains("versions: 3");
    }

    @Test
    void showCrossesEnginesAndLandsNothing() throws IOException {
        String join =
                "select town, amount from " + SALES + " join {{ source('home', 'towns') }} using (id) order by id";
        write("models/joined.sql", FEDERATED + join);

        assertThat(dvt.expect(0, "show", "-s", "joined")).containsSubsequence("north", "2.50", "south", "40.00");
        assertThat(dvt.expect(0, "show", "--inline", join, "--limit", "1"))
                .contains("north")
                .doesNotContain("south");
        assertThat(warehouse.rows("select to_regclass('joined')")).containsExactly("NULL");
    }

    @Test
    void seedsOfEveryFormatLandAnywhereAndCanBeReferenced() throws IOException {
        write(
                "dbt_project.yml",
                "{name: test, profile: test, seeds: {test: {prices: {+target: shop, +column_types: {unit_price: 'decimal(6, 2)'}}}}}");
        write("seeds/prices.csv", "\uFEFFPrice list\n\nItem Code;Unit Price\n007;1,5\n");
        write("seeds/labels.jsonl", "{\"itemCode\": \"007\", \"label\": \"bond\"}\n");
        write("models/priced.sql", FEDERATED + "from {{ ref('prices') }} join {{ ref('labels') }} using (item_code)");

        dvt.expect(0, "build");

        assertThat(warehouse.rows("table priced")).containsExactly("007|1.50|bond");
    }
}
