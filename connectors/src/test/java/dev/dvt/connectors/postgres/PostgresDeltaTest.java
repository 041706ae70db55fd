package dev.dvt.connectors.postgres;

import static dev.dvt.connectors.testing.Workbench.assertFails;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.dvt.connectors.testing.Data;
import dev.dvt.connectors.testing.Feed;
import dev.dvt.federation.connector.Delta;
import dev.dvt.federation.connector.Hooks;
import dev.dvt.federation.connector.Load;
import dev.dvt.federation.connector.Step;
import dev.dvt.federation.duck.Jdbc;
import dev.dvt.federation.error.ErrorCode;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Deltas, hooks and declarations where PostgreSQL has ways of its own. */
class PostgresDeltaTest extends PostgresFixture {
    private static final Delta MERGE = new Delta(Delta.Strategy.MERGE, List.of("code"), List.of("id"));

    private Data declared(String query, String type) {
        return new Data(
                query,
                List.of(
                        bench.target().declare("id", "int", new Step()),
                        bench.target().declare("code", type, new Step())));
    }

    private void merge(String values, String type) {
        Data data = declared("VALUES " + values, type);
        bench.publish(bench.newLoad("stock", data, MERGE, Hooks.NONE), data, Feed.DUCK);
    }

    @Test
    void aRowWhoseUpdateATriggerSkipsIsNotAddedAgain() {
        database.execute(
                "CREATE TABLE stock (id int, code text)",
                "INSERT INTO stock VALUES (1, 'a')",
                "CREATE TRIGGER lazy BEFORE UPDATE ON stock FOR EACH ROW EXECUTE FUNCTION suppress_redundant_updates_trigger()");

        merge("(1, 'a'), (2, 'b')", "text");

        assertThat(database.rows("SELECT id FROM stock ORDER BY id")).containsExactly("1", "2");
    }

    @Test
    void keysMatchAsDuckDbReadsThem() {
        database.execute(
                "CREATE EXTENSION citext",
                "CREATE COLLATION blind (provider = icu, locale = 'und-u-ks-level1', deterministic = false)",
                "CREATE TYPE mood AS ENUM ('a', 'A')",
                "CREATE DOMAIN short AS varchar(3)");
        // Each type, with two values that must stay apart.
        for (String sample : List.of(
                "citext|a|A",
                "text COLLATE blind|a|A",
                "char(4)|a|A",
                "mood|a|A",
                "short|a|A",
                "json|[1]|[ 1]",
                "jsonb|1.0|1.00",
                "point|(1,2)|(1,3)",
                "int[]|{}|{NULL}",
                "bit(2)|01|10",
                "money|1|2")) {
            String[] parts = sample.split("\\|", -1);
            String type = parts[0].replace(" COLLATE blind", "");
            database.execute(
                    "DROP TABLE IF EXISTS stock",
                    "CREATE TABLE stock (id int, code " + parts[0] + ")",
                    "INSERT INTO stock VALUES (1, '" + parts[1] + "'), (2, '" + parts[2] + "'), (3, NULL)");
            String first = "'" + parts[1].replace("{}", "[]") + "'";

            merge("(4, " + first + ")", type);
            assertThat(database.rows("SELECT id FROM stock ORDER BY id"))
                    .as(sample)
                    .containsExactly("2", "3", "4");
            merge("(5, " + first + "), (6, NULL)", type);
            assertThat(database.rows("SELECT id FROM stock ORDER BY id"))
                    .as(sample)
                    .containsExactly("2", "5", "6");
        }
        assertFails(
                ErrorCode.UNLANDABLE_VALUE, () -> bench.land("bits", declared("SELECT 1, '101'", "bit(2)")), "code");
        assertFails(
                ErrorCode.UNLANDABLE_VALUE, () -> bench.land("words", declared("SELECT 1, 'long'", "short")), "code");
    }

    @Test
    void theGreatestTextGoesByBytes() {
        database.execute(
                "CREATE TABLE stock (code text COLLATE \"en-x-icu\")", "INSERT INTO stock VALUES ('a'), ('B'), (NULL)");

        assertThat(bench.rows(bench.extract(
                        bench.table("stock").greatest("code", new Step()).orElseThrow(), new Step())))
                .containsExactly("a");
    }

    @Test
    void aDeltaNeitherWaitsForAReaderNorShowsItAnything() throws SQLException {
        bench.land("stock", "SELECT 1 AS id, 'a' AS code");
        try (Connection reader = transaction("SELECT FROM stock")) {
            merge("(2, 'a'), (3, 'b')", "text");

            assertThat(Jdbc.query(reader, new Step(), "SELECT id FROM stock", row -> row.getInt(1)))
                    .containsExactly(1);
        }
        assertThat(bench.read("stock")).containsExactly("2|a", "3|b");
    }

    @Test
    void aUsersSettingsAndSecretsGoNoFurther() {
        Data data = bench.numbered(1, 1);
        String readOnly = "SET default_transaction_read_only = on";
        bench.publish(bench.newLoad("stock", data, null, new Hooks(List.of(readOnly), List.of())), data, Feed.DUCK);
        bench.connector().execute("DELETE FROM stock; VACUUM stock;" + readOnly, 1, new Step());
        Load failing = bench.newLoad("stock", data, null, new Hooks(List.of("SELECT nothing('hunter2')"), List.of()));

        assertThatThrownBy(() -> bench.publish(failing, data, Feed.DUCK))
                .hasMessageContaining("SELECT nothing( ...")
                .hasMessageNotContaining("hunter2");
        bench.land("stock", bench.numbered(1, 2));
        assertThat(bench.read("stock")).containsExactly("0|2");
    }

    @Test
    void dropsAMaterializedView() {
        database.execute("CREATE MATERIALIZED VIEW report AS SELECT 1 AS id");

        assertThat(bench.target().drop(bench.address("report"), new Step())).isTrue();
        assertThat(bench.connector().tables(null, new Step())).isEmpty();
    }
}
