package dev.dvt.connectors.mysql;

import dev.dvt.connectors.testing.LocalServer;
import dev.dvt.connectors.testing.MySqlFamilyServer;
import dev.dvt.connectors.testing.TestingDatabase;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** The MariaDB server of the tests. */
public final class TestingMariaDb extends MySqlFamilyServer {
    public static final TestingMariaDb SERVER = new TestingMariaDb();
    private static final List<Path> FOLDERS = List.of(Path.of("/usr/sbin"));

    private TestingMariaDb() {
        super(
                "maria",
                "mariadb",
                "mariadb:11.4",
                List.of("--character-set-server=utf8mb4", "--sync-frm=OFF", "--debug-no-sync"));
    }

    /** An empty database, as the output {@code maria}. Closing it drops it. */
    public static TestingDatabase createDatabase(Path projectDirectory) {
        return SERVER.newDatabase(projectDirectory);
    }

    @Override
    protected void startLocally(LocalServer server) throws IOException {
        start(
                server,
                LocalServer.program("mariadb-install-db", FOLDERS),
                "--skip-test-db",
                LocalServer.program("mariadbd", FOLDERS));
    }
}
