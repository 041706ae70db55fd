package dev.dvt.connectors.mysql;

import dev.dvt.connectors.testing.TestingDatabase;
import java.nio.file.Path;

class MySqlDifferentialTest extends MariaDbDifferentialTest {
    @Override
    protected TestingDatabase createDatabase(Path projectDirectory) {
        return TestingMySql.createDatabase(projectDirectory);
    }
}
