package dev.dvt.connectors.trino;

import dev.dvt.connectors.differential.DifferentialContract;
import dev.dvt.connectors.testing.TestingDatabase;
import java.nio.file.Path;

public class TrinoDifferentialTest extends DifferentialContract {
    @Override
    protected TestingDatabase createDatabase(Path projectDirectory) {
        return TestingTrino.createDatabaseWithoutBucket(projectDirectory);
    }

    /** It has no infinite dates. The other such values are added below. */
    @Override
    protected boolean holdsNonFinite() {
        return false;
    }

    @Override
    protected void gatherStatistics(TestingDatabase database, String table) {
        database.execute(
                "INSERT INTO " + table + " (id, k, small, extreme, single, due) VALUES"
                        + " (100, 1, 1, nan(), REAL 'NaN', DATE '-0043-03-15'), (101, 2, 2, infinity(), REAL '-0', NULL),"
                        + " (102, 1, 3, -infinity(), NULL, NULL), (103, 2, 0, nan(), REAL '0', NULL), (104, 1, 0, -0E0, NULL, NULL)");
    }

    @Override
    protected int queries() {
        return 30;
    }
}
