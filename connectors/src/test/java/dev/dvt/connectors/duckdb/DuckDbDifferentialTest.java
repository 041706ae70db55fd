package dev.dvt.connectors.duckdb;

import dev.dvt.connectors.differential.DifferentialContract;
import dev.dvt.connectors.testing.TestingDatabase;
import java.nio.file.Path;
import java.util.Map;

class DuckDbDifferentialTest extends DifferentialContract {
    @Override
    protected TestingDatabase createDatabase(Path projectDirectory) {
        return DuckDbContractTest.database(projectDirectory);
    }

    @Override
    protected boolean holdsNonFinite() {
        return true;
    }

    @Override
    protected Map<String, String> declarations(String table) {
        return table.equals("a")
                ? Map.of("loose", "VARCHAR COLLATE nocase")
                : Map.of("label", "VARCHAR COLLATE noaccent", "counter", "UBIGINT", "big", "HUGEINT");
    }
}
