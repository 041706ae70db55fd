package dev.dvt.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RetryTest extends ClusterProject {
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aFailedLoadIsRepeatedFromItsResultAndAnEditedModelFromTheTop(boolean submitted) throws Exception {
        // The direct path would store no result.
        String stored = "{{ config(materialized='f_table', federation_direct=false) }}\n";
        String total = "select sum(amount)::int as total from {{ source('crm', 'sales') }}";
        for (String model : List.of("fine", "kept", "edited")) {
            write("models/" + model + ".sql", stored + total);
        }
        write("models/child.sql", FEDERATED + "select total from {{ ref('kept') }}");
        database.execute("""
                create function refuse() returns event_trigger language plpgsql as $$ begin
                  if to_regclass('kept') is not null or to_regclass('edited') is not null then
                    raise 'No space left on device' using errcode = 'disk_full';
                  end if;
                end $$""", "create event trigger full_disk on ddl_command_end execute function refuse()");

        DvtProcess.Result failed = submitted ? dvt("submit") : embedded("run");

        assertThat(failed.output()).contains("No space left on device", "PASS=1 WARN=0 ERROR=2 SKIP=1");
        assertThat(failed.exitCode()).isOne();

        // Only a model that reads its source again can see the new amounts.
        database.execute("drop event trigger full_disk", "update sales set amount = amount * 10");
        write("models/edited.sql", stored + total + " where id = 2");
        String retried = succeeded(submitted ? dvt("retry") : embedded("retry"));

        assertThat(retried).contains("PASS=3 WARN=0 ERROR=0 SKIP=0").doesNotContain("public.fine");
        assertThat(retried.contains("Submitted run")).isEqualTo(submitted);
        assertThat(database.rows("select * from fine, kept, child, edited")).containsExactly("42|42|42|400");
        assertThat(stored()).noneMatch(key -> key.endsWith(".parquet"));
        assertThat(succeeded(dvt("retry"))).contains("Nothing to retry");
    }
}
