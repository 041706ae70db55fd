package dev.dvt.connectors.mysql;

import dev.dvt.connectors.differential.DifferentialContract;
import dev.dvt.connectors.testing.TestingDatabase;
import java.nio.file.Path;
import java.util.Map;

public class MariaDbDifferentialTest extends DifferentialContract {
    @Override
    protected TestingDatabase createDatabase(Path projectDirectory) {
        return TestingMariaDb.createDatabase(projectDirectory);
    }

    @Override
    protected boolean holdsNonFinite() {
        return false;
    }

    @Override
    protected Map<String, String> declarations(String table) {
        return table.equals("a")
                ? Map.of(
                        "label",
                        "varchar(20)",
                        "loose",
                        "text COLLATE utf8mb4_unicode_ci",
                        "code",
                        "char(4) CHARACTER SET latin1",
                        "moment",
                        "timestamp(6) NULL")
                : Map.of(
                        "label",
                        "varchar(20) COLLATE utf8mb4_bin",
                        "loose",
                        "varchar(20) CHARACTER SET utf16",
                        "code",
                        "char(6)",
                        "moment",
                        "timestamp(6) NULL",
                        "counter",
                        "bigint unsigned");
    }

    @Override
    protected void gatherStatistics(TestingDatabase database, String table) {
        database.execute("ANALYZE TABLE " + table);
    }
}
