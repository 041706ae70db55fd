package dev.dvt.connectors.testing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.dvt.connectors.mysql.TestingMariaDb;
import dev.dvt.connectors.mysql.TestingMySql;
import dev.dvt.connectors.postgres.TestingPostgres;
import java.nio.file.Path;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Each fixture is the engine that it claims to be, and its databases are apart. */
class TestingServerTest {
    @TempDir
    Path project;

    @Test
    void postgres() {
        assertServes(TestingPostgres::createDatabase, "PostgreSQL .*");
    }

    @Test
    void mariaDb() {
        assertServes(TestingMariaDb::createDatabase, ".*MariaDB.*");
    }

    @Test
    void mySql() {
        assertServes(TestingMySql::createDatabase, "[\\d.]+");
    }

    private void assertServes(Function<Path, TestingDatabase> fixture, String version) {
        try (TestingDatabase first = fixture.apply(project);
                TestingDatabase second = fixture.apply(project)) {
            assertThat(first.rows("SELECT version()").getFirst()).matches(version);
            first.execute("CREATE TABLE stock (id INTEGER)");
            assertThat(first.tables()).contains("stock");
            assertThat(second.tables()).doesNotContain("stock");
        }
    }
}
