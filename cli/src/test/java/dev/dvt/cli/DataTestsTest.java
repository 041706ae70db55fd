package dev.dvt.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import org.junit.jupiter.api.Test;

class DataTestsTest extends TwoEngines {
    @Test
    void failingRowsAreNeverPublished() throws IOException {
        write("models/copied.sql", FEDERATED + "from " + SALES);
        write(
                "models/grown.sql",
                "{{ config(materialized='f_incremental', target='shop') }} select id, amount from " + SALES
                        + " {% if is_incremental() %} where amount > (select max(amount) from {{ this }}) {% endif %}");
        write("models/child.sql", "select * from {{ ref('copied') }}");
        write("models/schema.yml", """
                models:
                  - {name: copied, columns: [{name: id, data_tests: [unique, not_null]}]}
                  - {name: grown, columns: [{name: id, data_tests: [unique]}]}
                """);
        dvt.expect(0, "build");

        shop.execute("insert into sales values (2, 50, 'again')");
        assertThat(dvt.expect(1, "build")).contains("DVT409 in model copied", "DVT409 in model grown");

        assertThat(results("run_results.json"))
                .containsExactlyInAnyOrder(
                        "copied error",
                        "grown error",
                        "child skipped",
                        "unique_copied_id fail",
                        "not_null_copied_id pass",
                        "unique_grown_id fail");
        assertThat(warehouse.rows("select count(*) from copied")).containsExactly("2");
        assertThat(shop.rows("select count(*) from grown")).containsExactly("2");

        shop.execute("update sales set id = 3 where note = 'again'");
        dvt.expect(0, "retry");
        assertThat(warehouse.rows("select count(*) from child")).containsExactly("3");
        assertThat(shop.rows("select count(*) from grown")).containsExactly("3");
    }

    @Test
    void testsCrossEnginesWithDbtsSeverityAndThresholds() throws IOException {
        shop.execute("insert into sales values (3, 1, null), (4, 1, null)");
        write("models/more.yml", """
                sources:
                  - name: far
                    schema: %s
                    connection: shop
                    tables:
                      - name: sales
                        columns:
                          - name: id
                            data_tests:
                              - relationships: {name: orphans, arguments: {to: "source('home', 'towns')", field: id}}
                              - unique: {name: distinct_ids}
                          - name: note
                            data_tests:
                              - not_null: {name: mild, config: {severity: warn}}
                              - not_null: {name: tolerated, config: {error_if: '>2', warn_if: '>2'}}
                              - not_null: {name: narrowed, config: {where: id < 3}}
                """.formatted(shopSchema()));
        write("tests/singular.sql", "from " + SALES + " where amount > 10");

        assertThat(dvt.expect(1, "test", "--store-failures"))
                .contains("FAIL 2 orphans", "WARN 2 mild", "FAIL 1 singular");

        assertThat(results("run_results.json"))
                .containsExactlyInAnyOrder(
                        "orphans fail",
                        "distinct_ids pass",
                        "mild warn",
                        "tolerated pass",
                        "narrowed pass",
                        "singular fail");
        assertThat(warehouse.rows("table public_dbt_test__audit.orphans")).containsExactlyInAnyOrder("3", "4");
        assertThat(warehouse.rows("table public_dbt_test__audit.singular")).containsExactly("2|40.00|7");
    }

    @Test
    void aUnitTestRunsBeforeItsModelOnFixturesTypedAsTheSource() throws IOException {
        write(
                "models/doubled.sql",
                "{{ config(materialized='f_table', target='shop') }} select id, amount * 2 as twice from " + SALES);
        String unit = """
                unit_tests:
                  - name: doubles
                    model: doubled
                    given: [{input: "source('shop', 'sales')", rows: [{id: 1, amount: 1.25}]}]
                    expect: {rows: [{id: 1, twice: %s}]}
                """;
        write("models/unit.yml", unit.formatted("2.4"));
        dvt.expect(1, "build");
        assertThat(results("run_results.json")).containsExactlyInAnyOrder("doubled.doubles fail", "doubled skipped");

        write("models/unit.yml", unit.formatted("2.5"));
        dvt.expect(0, "build");
        assertThat(shop.rows("select twice from doubled")).containsExactlyInAnyOrder("5.00", "80.00");
    }

    @Test
    void aContractIsCheckedBeforeLoadingAndDeclaresTheColumns() throws IOException {
        write("models/bound.sql", FEDERATED + "select note, id from " + SALES);
        write("models/schema.yml", """
                models:
                  - name: bound
                    config: {contract: {enforced: true}}
                    columns:
                      - {name: id, data_type: bigint, constraints: [{type: not_null}]}
                      - {name: note, data_type: varchar(5)}
                """);
        dvt.expect(0, "run");
        assertThat(
                        warehouse.rows(
                                "select format_type(atttypid, atttypmod) from pg_attribute where attrelid = 'bound'::regclass and attnum > 0 order by attnum"))
                .containsExactly("bigint", "character varying(5)");

        shop.execute("insert into sales values (null, 1, 'x')");
        assertThat(dvt.expect(1, "run")).contains("DVT408", "NULL in column: id");
        shop.execute("update sales set id = 3, note = 'too long' where id is null");
        assertThat(dvt.expect(1, "run")).contains("DVT400", "note");
        assertThat(warehouse.rows("select count(*) from bound")).containsExactly("2");
    }

    @Test
    void freshnessCoversEveryOutput() throws IOException {
        shop.execute("create table beats as select utc_timestamp() - interval 3 hour as at");
        warehouse.execute("create table beats as select now() as at");
        String table =
                "{name: %s, identifier: beats, config: {loaded_at_field: 'at', freshness: {%s: {count: %d, period: hour}}}}";
        write(
                "models/more.yml",
                "sources:\n- {name: near, schema: public, tables: [" + table.formatted("fresh", "error_after", 1)
                        + "]}\n"
                        + "- {name: far, connection: shop, schema: " + shopSchema() + ", tables: ["
                        + String.join(
                                ", ",
                                table.formatted("fresh", "error_after", 4),
                                table.formatted("ageing", "warn_after", 2),
                                table.formatted("stale", "error_after", 2))
                        + "]}");

        dvt.expect(1, "source", "freshness");

        assertThat(results("sources.json"))
                .containsExactlyInAnyOrder("near.fresh pass", "far.fresh pass", "far.ageing warn", "far.stale error");
    }
}
