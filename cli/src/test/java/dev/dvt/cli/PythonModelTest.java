package dev.dvt.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.Map;
import org.junit.jupiter.api.Test;

class PythonModelTest extends TwoEngines {
    @Test
    void eachKindOfResultLandsWithItsTypes() throws IOException {
        String model = """
                def model(dbt, session):
                    dbt.config(%s)
                    print("reading")
                    return dbt.source("shop", "sales").join(dbt.source("home", "towns"), "id").select("town, amount")%s
                """;
        write("models/as_relation.py", model.formatted("target='shop'", ""));
        write("models/as_arrow.py", model.formatted("materialized='table'", ".to_arrow_table()"));
        write("models/as_pandas.py", model.formatted("target='lake'", ".df()"));
        write("models/as_polars.py", model.formatted("packages=['polars']", ".pl()"));
        write(
                "models/total.py",
                "def model(dbt, session):\n    return dbt.ref('as_relation').aggregate('sum(amount) as total')\n");

        assertThat(dvt.expect(0, "run")).contains("as_polars: reading");

        String[] rows = {"north|2.50", "south|40.00"};
        assertThat(shop.rows("select * from as_relation")).containsExactlyInAnyOrder(rows);
        assertThat(warehouse.rows("table as_arrow")).containsExactlyInAnyOrder(rows);
        assertThat(warehouse.rows("table as_polars")).containsExactlyInAnyOrder(rows);
        assertThat(dvt.read("lake/as_pandas.csv").lines())
                .containsExactlyInAnyOrder("town,amount", "north,2.5", "south,40.0");
        assertThat(warehouse.rows("table total")).containsExactly("42.50");
    }

    @Test
    void aTracebackPointsAtTheUsersLine() throws IOException {
        write("models/broken.py", "\n\ndef model(dbt, session):\n    share = 1 / 0\n    return share\n");

        assertThat(dvt.expect(1, "run"))
                .contains("DVT304", "ZeroDivisionError", "broken.py\", line 4", "share = 1 / 0")
                .doesNotContain("run_model.py");
    }

    @Test
    void cancellingEndsTheProcess() throws Exception {
        write("models/endless.py", """
                import os, time
                def model(dbt, session):
                    print("process", os.getpid(), "sleeps")
                    time.sleep(600)
                    return None
                """);
        DvtProcess run = new DvtProcess(project, Map.of("DBT_PROFILES_DIR", project.toString()), "run");
        while (run.isAlive() && !run.outputSoFar().contains("sleeps")) {
            Thread.sleep(50);
        }
        long pid = Long.parseLong(run.outputSoFar().replaceFirst("(?s).*process (\\d+) sleeps.*", "$1"));

        run.interrupt();

        assertThat(run.await().output()).contains("Cancelling");
        assertThat(ProcessHandle.of(pid)).isEmpty();
    }
}
