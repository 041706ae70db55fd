package dev.dvt.connectors.sqlite;

import static dev.dvt.connectors.testing.Workbench.assertFails;
import static org.assertj.core.api.Assertions.assertThat;

import dev.dvt.connectors.testing.Data;
import dev.dvt.connectors.testing.Feed;
import dev.dvt.connectors.testing.TestingDatabase;
import dev.dvt.connectors.testing.Workbench;
import dev.dvt.federation.connector.Engine;
import dev.dvt.federation.connector.Load;
import dev.dvt.federation.connector.Output;
import dev.dvt.federation.connector.Step;
import dev.dvt.federation.error.ErrorCode;
import dev.dvt.federation.names.Address;
import dev.dvt.federation.names.Relation;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SqliteEngineTest {
    private final Engine engine = new SqliteEngine();

    @TempDir
    Path project;

    @Test
    void givesDbtItsFieldsForAPathAlone() {
        Output output = output(Map.of("path", "data/shop.db", "schema", "analytics", "threads", 1));
        assertThat(engine.file(output)).contains(project.resolve("data/shop.db"));
        assertThat(engine.schema(output)).contains("main");
        assertThat(engine.dbtFields(output))
                .isEqualTo(Map.of(
                        "threads",
                        1,
                        "database",
                        "database",
                        "schema",
                        "main",
                        "schemas_and_paths",
                        Map.of("main", project.resolve("data/shop.db").toString()),
                        "schema_directory",
                        project.resolve("data").toString()));
    }

    @Test
    void landsEachSchemaInItsFile() {
        Output output = output(Map.of(
                "schema",
                "marts",
                "schema_directory",
                "more",
                "schemas_and_paths",
                Map.of("main", "a.db", "marts", "new folder/b?mode=ro#%.db")));
        try (Workbench bench = new Workbench(TestingDatabase.withoutSql(output))) {
            bench.land("stock", "SELECT 1 AS id");
            Data data = bench.numbered(2, 1);
            Address staging = new Address("lite", new Relation(null, "staging", "stock"));
            bench.publish(
                    new Load(staging, bench.target().landings(staging, data.columns()), "run", 1, List.of()),
                    data,
                    Feed.DUCK);
            assertThat(bench.read("stock")).containsExactly("1");
            assertFails(
                    ErrorCode.INVALID_RELATION_NAME,
                    () -> bench.connector()
                            .table(new Address("lite", new Relation(null, "../a", "stock")), new Step()));
        }
        assertThat(project.resolve("new folder/b?mode=ro#%.db")).isNotEmptyFile();
        assertThat(project.resolve("more/staging.db")).isNotEmptyFile();
        assertThat(project.resolve("a.db")).doesNotExist();
    }

    @Test
    void refusesOutputsThatNameNoFile() {
        List<Map<String, Object>> wrong = List.of(
                Map.of(),
                Map.of("path", ":memory:"),
                Map.of("schemas_and_paths", "main=a.db"),
                Map.of("schemas_and_paths", Map.of("other", "a.db")),
                Map.of("path", "a.db", "schemas_and_paths", Map.of("main", "b.db")));
        wrong.forEach(fields -> assertFails(ErrorCode.INVALID_OUTPUT, () -> engine.file(output(fields)), "lite"));
    }

    private Output output(Map<String, Object> fields) {
        return new Output("lite", "sqlite", fields, project);
    }
}
