package dev.dvt.connectors.mysql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.dvt.connectors.testing.TestingDatabase;
import dev.dvt.federation.connector.Output;
import dev.dvt.federation.connector.Step;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.Set;
import org.junit.jupiter.api.Test;

class MySqlConnectorTest extends MySqlFamilyContract {
    @Override
    protected TestingDatabase createDatabase(Path projectDirectory) {
        return TestingMySql.createDatabase(projectDirectory);
    }

    @Override
    public Set<String> refusedSamples() {
        Set<String> refused = new HashSet<>(super.refusedSamples());
        refused.add("decimal of only fraction");
        return refused;
    }

    @Test
    void usesTlsUnlessItIsDisabled() {
        assertThat(cipher(bench().database().output())).isNotEmpty();
        // Empties the cache of caching_sha2_password, so that the login needs the server's public key.
        bench().database().execute("FLUSH PRIVILEGES");
        assertThat(cipher(bench().database().outputWith("ssl_disabled", "true")))
                .isEmpty();
    }

    private static String cipher(Output output) {
        try (MySqlConnector connector = new MySqlConnector(new Server(output, "unused"))) {
            return connector
                    .server()
                    .call(
                            "query",
                            new Step(),
                            session -> session.query("SHOW STATUS LIKE 'Ssl_cipher'", row -> row.getString(2))
                                    .getFirst());
        }
    }
}
