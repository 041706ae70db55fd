package dev.dvt.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import org.junit.jupiter.api.Test;

class HooksTest extends TwoEngines {
    @Test
    void hooksRunOnTheirOwnTargetAndTheRunsHooksOnce() throws IOException {
        warehouse.execute("create table audit (entry text)");
        shop.execute("create table audit (entry text)");
        write("dbt_project.yml", """
                name: test
                profile: test
                on-run-start: insert into audit values ('{{ flags.WHICH }} {{ invocation_id }} {{ run_started_at }}')
                on-run-end: update audit set entry = 'end of {{ results | length }}' where entry = 'build {{ invocation_id }} {{ run_started_at }}'
                seeds:
                  +post-hook: insert into audit select 'seed ' || count(*) from {{ this }}
                """);
        write("seeds/codes.csv", "code\n007\n");
        write("models/first.sql", "select * from {{ ref('codes') }}");
        write("models/there.sql", """
                {{ config(materialized='f_table', target='shop', alias='Renamed', pre_hook="insert into audit values ('{{ target.type }}')",
                    post_hook="insert into audit select concat('rows ', count(*)) from {{ this }}") }}
                from {{ ref('first') }}""");
        write("models/back.sql", FEDERATED + "from {{ ref('there') }}");
        write("models/last.sql", "select * from {{ ref('back') }}");

        dvt.expect(0, "build");

        assertThat(warehouse.rows("table audit")).containsExactly("seed 1", "end of 5");
        assertThat(shop.rows("select * from audit")).containsExactly("mariadb", "rows 1");
        assertThat(warehouse.rows("table last")).containsExactly("007");
    }

    @Test
    void aFailingHookLeavesTheOldTableAndOneThatQueriesIsRefused() throws IOException {
        warehouse.execute("create table kept as select 0 as id");
        write(
                "models/kept.sql",
                "{{ config(materialized='f_table', post_hook='select 1 / 0') }} select id from " + SALES);
        write(
                "models/asking.sql",
                "{{ config(materialized='f_table', post_hook=\"{{ run_query('select 1') and '' }}\") }} select 1 as id");

        assertThat(dvt.expect(1, "run", "-s", "kept")).contains("DVT406", "division by zero");
        assertThat(warehouse.rows("table kept")).containsExactly("0");
        assertThat(dvt.run("run", "-s", "asking").output()).contains("DVT014", "a hook queries the database");
    }

    @Test
    void grantsAndCommentsReachTheTarget() throws IOException {
        write("models/shown.sql", FEDERATED + "select id from " + SALES);
        write("models/schema.yml", """
                models:
                  - name: shown
                    description: It's for all
                    config: {grants: {select: [pg_monitor]}, persist_docs: {relation: true, columns: true}}
                    columns: [{name: id, description: The key}]
                """);

        dvt.expect(0, "run");

        assertThat(
                        warehouse.rows(
                                "select has_table_privilege('pg_monitor', 'shown', 'select'), obj_description('shown'::regclass), col_description('shown'::regclass, 1)"))
                .containsExactly("t|It's for all|The key");
    }

    @Test
    void aHookThatAddsAnIndexWorksOnEveryRun() throws IOException {
        String indexes = "'create unique index by_note on {{ this }} (note, id)'";
        String model =
                "{{ config(materialized='f_table', target='%s', post_hook=[%s]) }} select id, note::varchar(9) as note, amount from "
                        + SALES;
        write(
                "models/here.sql",
                model.formatted(
                        "warehouse",
                        indexes
                                + ", 'alter table {{ this }} add primary key (id); create index on {{ this }} (amount)', 'alter table {{ this }} add constraint positive check (id > 0)'"));
        write(
                "models/there.sql",
                model.formatted("shop", "'alter table {{ this }} add primary key (id), add index (amount)'"));
        write("models/lite.sql", model.formatted("lite", "'create index by_note on lite (note)'"));
        write("models/duck.sql", model.formatted("duck", indexes));

        dvt.expect(0, "run");
        dvt.expect(0, "run");

        assertThat(warehouse.rows("select count(*) from pg_indexes where tablename = 'here'"))
                .containsExactly("3");
        assertThat(shop.rows("show index from there")).hasSize(2);
    }

    @Test
    void testsSeeWhatAPostHookLeaves() throws IOException {
        write(
                "models/pruned.sql",
                "{{ config(materialized='f_table', target='shop', post_hook='delete from {{ this }} where id is null') }} select nullif(id, 1) as id from "
                        + SALES);
        write("models/schema.yml", "models: [{name: pruned, columns: [{name: id, data_tests: [not_null]}]}]");

        dvt.expect(0, "build");

        assertThat(results("run_results.json")).containsExactly("pruned success", "not_null_pruned_id pass");
    }
}
