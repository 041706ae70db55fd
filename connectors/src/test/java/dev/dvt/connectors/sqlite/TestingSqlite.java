package dev.dvt.connectors.sqlite;

import dev.dvt.connectors.testing.TestingDatabase;
import dev.dvt.federation.connector.Output;
import java.nio.file.Path;
import java.util.Map;

/** SQLite files for tests. */
public final class TestingSqlite {
    private TestingSqlite() {}

    /** The output {@code lite}, whose file {@code lite.db} does not exist yet. */
    public static TestingDatabase createDatabase(Path projectDirectory) {
        Output output = new Output("lite", "sqlite", Map.of("type", "sqlite", "path", "lite.db"), projectDirectory);
        return TestingDatabase.inFile(
                output, "jdbc:sqlite:" + projectDirectory.resolve("lite.db").toUri());
    }
}
