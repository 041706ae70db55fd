package dev.dvt.connectors.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import dev.dvt.connectors.testing.TestingDatabase;
import dev.dvt.connectors.testing.Workbench;
import dev.dvt.federation.connector.Connector;
import dev.dvt.federation.connector.Filter;
import dev.dvt.federation.connector.Landing;
import dev.dvt.federation.connector.Load;
import dev.dvt.federation.connector.Rows;
import dev.dvt.federation.connector.Scan;
import dev.dvt.federation.connector.SourceTable;
import dev.dvt.federation.connector.Step;
import dev.dvt.federation.connector.Target;
import dev.dvt.federation.duck.Jdbc;
import dev.dvt.federation.types.Column;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** An empty database for each test, and the steps that tests of PostgreSQL's own behaviour share. */
@Timeout(value = 2, unit = TimeUnit.MINUTES, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
abstract class PostgresFixture {
    /** Makes a table of a few pages large enough to be split. */
    static final Tuning EAGER = new Tuning(true, 8192);

    Workbench bench;
    TestingDatabase database;

    @BeforeEach
    final void open(@TempDir Path projectDirectory) {
        database = TestingPostgres.createDatabase(projectDirectory);
        bench = new Workbench(database);
    }

    @AfterEach
    final void close() {
        bench.close();
    }

    Rows read(Connector connector, String name, Scan.Chunking chunking, Step step) {
        SourceTable table = connector.table(bench.address(name), step);
        List<String> columns = table.columns().stream().map(Column::name).toList();
        return table.read(new Scan(columns, Filter.EVERY_ROW, chunking, 3), step);
    }

    /** Copies one table to another as the direct path does. */
    void transfer(Tuning tuning, String from, String to) {
        Step step = new Step();
        try (Connector connector = new PostgresConnector(database.output(), tuning);
                Rows rows = read(connector, from, Scan.Chunking.AUTOMATIC, step)) {
            List<Landing> landings = connector.target().landings(bench.address(to), rows.columns());
            Load load = new Load(bench.address(to), landings, bench.newName(), 1, List.of());
            try (Target.Staged staged = connector.target().stage(load, rows, step)) {
                assertThat(staged.publish().rows()).isEqualTo(step.rows());
            }
        }
    }

    /** An open transaction that has run the statements. */
    Connection transaction(String sql) throws SQLException {
        Connection connection = database.connect();
        Jdbc.execute(connection, new Step(), "BEGIN ISOLATION LEVEL REPEATABLE READ; " + sql);
        return connection;
    }

    /** Waits until so many other backends of this database meet the condition. */
    void awaitBackends(int count, String condition) {
        String query = "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database()"
                + " AND pid <> pg_backend_pid() AND " + condition;
        while (!database.rows(query).equals(List.of(String.valueOf(count)))) {
            Session.pause(Duration.ofMillis(20));
        }
    }
}
