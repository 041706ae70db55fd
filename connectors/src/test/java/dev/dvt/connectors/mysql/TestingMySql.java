package dev.dvt.connectors.mysql;

import static org.junit.jupiter.api.Assumptions.abort;

import dev.dvt.connectors.testing.LocalServer;
import dev.dvt.connectors.testing.MySqlFamilyServer;
import dev.dvt.connectors.testing.TestingDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** The MySQL server of the tests. Debian has none, so {@code run-tests} puts conda-forge's into the user's cache. */
public final class TestingMySql extends MySqlFamilyServer {
    private static final TestingMySql SERVER = new TestingMySql();

    private TestingMySql() {
        super("mysql", "mysql", "mysql:9", List.of("--mysqlx=OFF", "--innodb-redo-log-capacity=64M"));
    }

    /** An empty database, as the output {@code mysql}. Closing it drops it. */
    public static TestingDatabase createDatabase(Path projectDirectory) {
        return SERVER.newDatabase(projectDirectory);
    }

    @Override
    protected void startLocally(LocalServer server) throws IOException {
        Path program = LocalServer.installed("mysql/bin/mysqld");
        if (!Files.isExecutable(program)) {
            abort("MySQL needs Docker, or micromamba for ./run-tests to install " + program);
        }
        start(server, program.toString(), "--initialize-insecure", program.toString());
    }
}
