package dev.dvt.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dvt.federation.store.Json;
import java.io.IOException;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

/** The planner's choices as a user meets them. */
class PlannerTest extends TwoEngines {
    private static final String TOWNS = "{{ source('home', 'towns') }}";

    @Test
    void explainsAndThenTakesEachPath() throws IOException {
        // No two reads of the view give the same.
        warehouse.execute("create view slow as select gen_random_uuid() as n");
        write("models/total.sql", FEDERATED + "select id, sum(amount) as total from " + SALES + " group by 1");
        write("models/home.sql", FEDERATED + "select town || '!' as town from " + TOWNS);
        write("models/ratio.sql", FEDERATED + "select 1 / (id - 1) as ratio from " + TOWNS);
        write(
                "models/remote.sql",
                "{{ config(materialized='f_table', compute='warehouse', target='shop') }} select town, amount * 2 as twice from "
                        + TOWNS + " join " + SALES + " using (id) where amount > 10");
        write(
                "models/refused.sql",
                "{{ config(materialized='f_table', compute='warehouse') }} select median(amount) as m from " + SALES);
        write("models/child.sql", FEDERATED + "select md5(town) as digest from {{ ref('home') }}");
        for (String name : new String[] {"first", "second"}) {
            write("models/" + name + "_reader.sql", FEDERATED + "select n from {{ source('home', 'slow') }}, " + SALES);
        }

        Map<String, JsonNode> models = Json.read(dvt.expect(1, "explain", "--output", "json"), JsonNode.class)
                .path("models")
                .valueStream()
                .collect(Collectors.toMap(model -> model.path("name").asText(), model -> model));
        JsonNode total = models.get("total");
        assertThat(total.path("path").asText()).isEqualTo("direct");
        assertThat(total.at("/sources/0/sql").asText()).contains("SUM(t1.`amount`)", "GROUP BY 1");
        assertThat(total.at("/columns/1").toString()).contains("DECIMAL(38,2)", "numeric(38,2)");
        assertThat(models.get("home").path("in_place").asBoolean()).isTrue();
        assertThat(models.get("refused").path("error").asText()).contains("DVT002", "median");
        assertThat(models.get("child").has("unplanned")).isTrue();
        assertThat(warehouse.rows("select tablename from pg_tables where schemaname = 'public'"))
                .containsExactly("towns");

        assertThat(dvt.expect(1, "run")).contains("PASS=7", "DVT002 in model refused");
        assertThat(warehouse.rows("select * from total order by 1")).containsExactly("1|2.50", "2|40.00");
        assertThat(warehouse.rows("select * from ratio order by 1")).containsExactly("1", "Infinity");
        assertThat(dvt.read("logs/dvt.log")).contains("the work that was pushed to its source failed");
        assertThat(shop.rows("select * from remote")).containsExactly("south|80.00");
        assertThat(warehouse.rows("select tablename from pg_tables where tablename like '\\_dvt\\_in%'"))
                .isEmpty();
        assertThat(warehouse.rows("select n from first_reader union select n from second_reader"))
                .hasSize(1);

        assertThat(dvt.expect(0, "explain", "-s", "child"))
                .contains("standard pipeline, because warehouse is not sent md5(VARCHAR)", "digest  (computed)");
    }
}
