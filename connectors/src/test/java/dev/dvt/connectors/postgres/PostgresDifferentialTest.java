package dev.dvt.connectors.postgres;

import dev.dvt.connectors.differential.DifferentialContract;
import dev.dvt.connectors.mysql.MariaDbDifferentialTest;
import dev.dvt.connectors.testing.TestingDatabase;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

public class PostgresDifferentialTest extends DifferentialContract {
    @Override
    protected TestingDatabase createDatabase(Path projectDirectory) {
        return TestingPostgres.createDatabase(projectDirectory);
    }

    @Override
    protected boolean holdsNonFinite() {
        return true;
    }

    @Override
    protected List<String> preparations() {
        return List.of(
                "CREATE EXTENSION citext",
                "CREATE COLLATION blind (provider = icu, locale = 'und-u-ks-level1', deterministic = false)");
    }

    @Override
    protected Map<String, String> declarations(String table) {
        return table.equals("a")
                ? Map.of("label", "varchar(20) COLLATE \"en-x-icu\"", "loose", "text COLLATE blind", "code", "char(4)")
                : Map.of(
                        "label",
                        "text COLLATE \"tr-x-icu\"",
                        "loose",
                        "citext",
                        "code",
                        "char(6) COLLATE \"en-x-icu\"");
    }

    @Override
    protected void gatherStatistics(TestingDatabase database, String table) {
        database.execute("ANALYZE " + table);
    }

    @Override
    protected DifferentialContract partner() {
        return new MariaDbDifferentialTest();
    }
}
