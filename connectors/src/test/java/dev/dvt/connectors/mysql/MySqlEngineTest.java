package dev.dvt.connectors.mysql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.dvt.federation.connector.Output;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MySqlEngineTest {
    @Test
    void givesDbtTheLoginThatTheConnectorUses(@TempDir Path project) {
        Map<String, Object> fields = Map.of(
                "type",
                "mariadb",
                "host",
                "db",
                "unix_socket",
                "run/socket",
                "database",
                "shop",
                "user",
                "me",
                "pass",
                "word");
        assertThat(new MySqlEngine().dbtFields(new Output("main", "mariadb", fields, project)))
                .isEqualTo(Map.of(
                        "type",
                        "mariadb",
                        "unix_socket",
                        project.resolve("run/socket").toString(),
                        "schema",
                        "shop",
                        "user",
                        "me",
                        "password",
                        "word"));
    }
}
