package dev.dvt.connectors.sqlite;

import dev.dvt.connectors.differential.DifferentialContract;
import dev.dvt.connectors.testing.TestingDatabase;
import java.nio.file.Path;
import java.util.Map;

class SqliteDifferentialTest extends DifferentialContract {
    @Override
    protected TestingDatabase createDatabase(Path projectDirectory) {
        return TestingSqlite.createDatabase(projectDirectory);
    }

    @Override
    protected boolean holdsNonFinite() {
        return false;
    }

    @Override
    protected Map<String, String> declarations(String table) {
        return table.equals("a")
                ? Map.of("loose", "TEXT COLLATE NOCASE", "code", "CHAR(4) COLLATE RTRIM")
                : Map.of("label", "VARCHAR(20) COLLATE NOCASE", "digits", "", "share", "NUMERIC", "k", "");
    }
}
