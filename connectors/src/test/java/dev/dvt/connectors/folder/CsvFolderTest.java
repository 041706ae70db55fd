package dev.dvt.connectors.folder;

import dev.dvt.connectors.bucket.BucketContract;
import dev.dvt.connectors.testing.TestingDatabase;
import java.nio.file.Path;

class CsvFolderTest extends BucketContract {
    @Override
    protected TestingDatabase createDatabase(Path project) {
        return TestingDatabase.withoutSql(TestingFolder.oddlyNamed(project, "csv"));
    }
}
