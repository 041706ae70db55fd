package dev.dvt.connectors.duckdb;

import static dev.dvt.connectors.testing.Workbench.assertFails;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.dvt.connectors.sql.PublicationTable;
import dev.dvt.connectors.testing.Data;
import dev.dvt.connectors.testing.Feed;
import dev.dvt.connectors.testing.TestingDatabase;
import dev.dvt.connectors.testing.Workbench;
import dev.dvt.federation.connector.Connector;
import dev.dvt.federation.connector.Delta;
import dev.dvt.federation.connector.Filter;
import dev.dvt.federation.connector.Hooks;
import dev.dvt.federation.connector.Output;
import dev.dvt.federation.connector.Rows;
import dev.dvt.federation.connector.Scan;
import dev.dvt.federation.connector.SourceTable;
import dev.dvt.federation.connector.Step;
import dev.dvt.federation.error.ErrorCode;
import dev.dvt.federation.names.Address;
import dev.dvt.federation.names.Relation;
import dev.dvt.federation.types.Column;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DuckDbFileTest {
    /** Holds a file open, as dbt would, until its input ends. */
    static final class OtherProcess {
        public static void main(String[] arguments) throws Exception {
            try (Connection _ = DriverManager.getConnection("jdbc:duckdb:" + arguments[0])) {
                System.out.println("open");
                System.in.readAllBytes();
            }
        }
    }

    @TempDir
    private Path project;

    private Workbench bench;

    @BeforeEach
    void open() {
        bench = new Workbench(DuckDbContractTest.database(project));
    }

    @AfterEach
    void close() {
        bench.close();
    }

    private Output output(Map<String, Object> fields) {
        return new Output("other", "duckdb", fields, project);
    }

    private List<String> attached() {
        return bench.compute("SELECT database_name, readonly FROM duckdb_databases() WHERE path IS NOT NULL");
    }

    private static Scan scan(String column) {
        return new Scan(List.of(column), Filter.EVERY_ROW, Scan.Chunking.AUTOMATIC, 1);
    }

    @Test
    void attachesOnlyWhileReadingAndOnlyForReading() {
        bench.database().execute("CREATE TABLE stock AS SELECT 1 AS n");
        SourceTable table = bench.table("STOCK");
        assertThat(attached()).isEmpty();
        try (Rows rows = table.read(scan("n"), new Step());
                VectorSchemaRoot _ = rows.slices().getFirst().next()) {
            assertThat(attached()).containsExactly("shop|true");
        }
        assertThat(attached()).isEmpty();
    }

    @Test
    void aValueRefusedLateInAStreamKeepsItsCode() {
        bench.database()
                .execute(
                        "CREATE TABLE ticks AS SELECT if(range < 2000000, '00:00:00', '00:00:00.000000001')::TIME_NS AS clock FROM range(2000001)");
        try (Rows rows = bench.table("ticks").read(scan("clock"), new Step())) {
            Rows.Slice slice = rows.slices().getFirst();
            assertFails(
                    ErrorCode.UNREADABLE_VALUE,
                    () -> Stream.generate(slice::next)
                            .takeWhile(Objects::nonNull)
                            .forEach(VectorSchemaRoot::close),
                    "clock");
        }
    }

    @Test
    void readingNeverCreatesTheFile() {
        assertFails(ErrorCode.TABLE_NOT_FOUND, () -> bench.table("stock"), "shop.duckdb");
        assertThat(bench.target().lastPublication(bench.address("stock"), new Step()))
                .isEmpty();
        assertThat(project.resolve("shop.duckdb")).doesNotExist();
    }

    @Test
    void createsAFileThatOlderVersionsOpenAndLeavesNoLog() {
        bench.land("stock", "SELECT 1 AS n");
        assertThat(project.resolve("shop.duckdb.wal")).doesNotExist();
        assertThat(bench.database()
                        .rows("SELECT tags['storage_version'] FROM duckdb_databases() WHERE database_name = 'shop'"))
                .containsExactly("v1.0.0+");
    }

    @Test
    void waitsForAnotherProcessAndThenSaysItIsBusy() throws Exception {
        bench.land("stock", "SELECT 1 AS n");
        Process other = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-cp",
                        System.getProperty("java.class.path"),
                        OtherProcess.class.getName(),
                        project.resolve("shop.duckdb").toString())
                .start();
        try {
            assertThat(other.inputReader().readLine()).isEqualTo("open");
            assertFails(ErrorCode.BUSY, () -> bench.read("stock"), "another process", "shop.duckdb");
            other.getOutputStream().close();
            assertThat(bench.read("stock")).containsExactly("1");
        } finally {
            other.destroy();
        }
    }

    @Test
    void viewsOfFilesWithOneNameReadTheirOwnTables() throws Exception {
        Path twin = Files.createDirectory(project.resolve("twin")).resolve("shop.duckdb");
        Output twinOutput = output(Map.of("path", twin.toString()));
        String view = "CREATE VIEW report AS FROM shop.main.stock";
        bench.database().execute("CREATE TABLE stock AS SELECT 1 AS n", view);
        TestingDatabase.inFile(twinOutput, "jdbc:duckdb:" + twin).execute("CREATE TABLE stock AS SELECT 2 AS n", view);
        try (Connector other = bench.connect(twinOutput);
                ExecutorService thread = Executors.newSingleThreadExecutor()) {
            Function<String, List<String>> read =
                    name -> bench.rows(bench.extract(other.table(bench.address(name), new Step()), scan("n")));
            Future<List<String>> report;
            try (Rows _ = bench.table("report").read(scan("n"), new Step())) {
                report = thread.submit(() -> read.apply("report"));
                assertThat(read.apply("stock")).containsExactly("2");
            }
            assertThat(report.get()).containsExactly("2");
        }
    }

    @Test
    void outputsThatNameOneFileLandInItAtOnce() throws Exception {
        Files.createSymbolicLink(project.resolve("link"), project);
        Output linked = output(Map.of("path", "link/shop.duckdb", "schema", "marts"));
        try (Connector other = bench.connect(linked);
                ExecutorService threads = Executors.newFixedThreadPool(6)) {
            List<Future<List<String>>> models = IntStream.range(0, 12)
                    .mapToObj(model -> threads.submit(() -> {
                        bench.land("model" + model, bench.numbered(20_000, 0));
                        bench.land("model" + model, "SELECT " + model + " AS n");
                        return bench.rows(
                                bench.extract(other.table(bench.address("model" + model), new Step()), scan("n")));
                    }))
                    .toList();
            for (int model = 0; model < models.size(); model++) {
                assertThat(models.get(model).get()).containsExactly(String.valueOf(model));
            }
        }
        assertThat(attached()).isEmpty();
    }

    @Test
    void keepsConstraintsThroughNewRowsAndNewColumns() {
        bench.database()
                .execute(
                        "CREATE TABLE stock (id INTEGER PRIMARY KEY, n INTEGER NOT NULL CHECK (n > 0), gone INTEGER UNIQUE)",
                        "CREATE INDEX by_gone ON stock (gone)",
                        "INSERT INTO stock VALUES (1, 1, 1)");
        for (String last : List.of("2 AS gone", "'new' AS added")) {
            bench.land("stock", "SELECT 1 AS id, 2 AS n, " + last);
            for (String rejected :
                    List.of("1 AS id, 0 AS n", "1 AS id, NULL::INTEGER AS n", "unnest([1, 1]) AS id, 3 AS n")) {
                assertFails(ErrorCode.ROWS_REJECTED, () -> bench.land("stock", "SELECT " + rejected + ", " + last));
            }
        }
        assertThat(bench.read("stock")).containsExactly("1|2|new");
    }

    @Test
    void refusesToBreakAForeignKey() {
        bench.database()
                .execute(
                        "CREATE TABLE stock (id INTEGER PRIMARY KEY)",
                        "CREATE TABLE sales (item INTEGER REFERENCES stock (id))",
                        "INSERT INTO stock VALUES (1)",
                        "INSERT INTO sales VALUES (1)");
        assertFails(ErrorCode.DEPENDENT_OBJECT, () -> bench.land("stock", "SELECT 2 AS id"));
        assertFails(ErrorCode.DEPENDENT_OBJECT, () -> bench.land("stock", "SELECT 1 AS id, 2 AS n"), "sales");
        bench.land("sales", "SELECT 1 AS item, 2 AS n");
        assertFails(ErrorCode.ROWS_REJECTED, () -> bench.land("sales", "SELECT 5 AS item, 2 AS n"));
        assertThat(bench.read("stock")).containsExactly("1");
    }

    @Test
    void replacesAViewAndSweepsADeadLoad() {
        bench.database().execute("CREATE VIEW stock AS SELECT 1 AS n", "CREATE TABLE _dvt_stage_dead (n INTEGER)");
        bench.land("stock", "SELECT 2 AS n");
        assertThat(bench.read("stock")).containsExactly("2");
        assertThat(bench.workingObjects()).containsExactly(PublicationTable.NAME);
    }

    @Test
    void honoursOrRefusesEachField() {
        assertFails(ErrorCode.NOT_SUPPORTED, () -> bench.connect(output(Map.of())), ":memory:");
        assertThatThrownBy(() -> bench.connect(output(Map.of("path", "md:shop?motherduck_token=hush"))))
                .hasMessageContaining("md:")
                .hasMessageNotContaining("hush");
        assertFails(ErrorCode.INVALID_OUTPUT, () -> bench.connect(output(Map.of("path", "a.duckdb", "database", "b"))));
        Address attachedTable = new Address("local", new Relation("archive", "main", "stock"));
        assertFails(ErrorCode.NOT_SUPPORTED, () -> bench.connector().table(attachedTable, new Step()), "archive");

        bench.database().execute("CREATE TABLE stock AS SELECT 1 AS n", "CREATE VIEW report AS FROM stock");
        Map<String, Object> settings = Map.of("TimeZone", "Asia/Tokyo", "access_mode", "READ_ONLY", "threads", 1);
        try (Connector other = bench.connect(output(Map.of("path", "shop.duckdb", "config_options", settings)))) {
            List<Column> columns =
                    other.table(bench.address("stock"), new Step()).columns();
            assertFails(ErrorCode.NOT_SUPPORTED, () -> other.table(bench.address("report"), new Step()), "timezone");
            assertFails(ErrorCode.PERMISSION_DENIED, () -> other.target().landings(bench.address("stock"), columns));
        }
    }

    @Test
    void givesDbtAbsolutePaths() {
        Map<String, Object> server = Map.of("path", "dbname=shop", "type", "postgres");
        Output output =
                output(Map.of("path", "data/shop.duckdb", "attach", List.of(Map.of("path", "old.duckdb"), server)));
        assertThat(new DuckDbEngine().dbtFields(output))
                .containsEntry("path", project.resolve("data/shop.duckdb").toString())
                .containsEntry(
                        "attach",
                        List.of(Map.of("path", project.resolve("old.duckdb").toString()), server));
        assertThat(new DuckDbEngine().dbtFields(output(Map.of("path", ":memory:"))))
                .containsEntry("path", ":memory:");
    }

    @Test
    void keysMatchByBytesUnderACollation() {
        bench.database()
                .execute(
                        "CREATE TABLE stock (id INTEGER, code VARCHAR COLLATE nocase)",
                        "INSERT INTO stock VALUES (1, 'a'), (1, 'A'), (1, 'B')");

        bench.apply(
                "stock",
                "FROM (VALUES (2, 'a'), (2, 'b')) t(id, code)",
                new Delta(Delta.Strategy.MERGE, List.of("code"), List.of("id")));
        bench.apply(
                "stock",
                "SELECT 3 AS id, 'B' AS code",
                new Delta(Delta.Strategy.DELETE_INSERT, List.of("code"), List.of()));

        assertThat(bench.read("stock")).containsExactly("1|A", "2|a", "2|b", "3|B");
        assertThat(bench.rows(bench.extract(
                        bench.table("stock").greatest("code", new Step()).orElseThrow(), new Step())))
                .containsExactly("b");
    }

    @Test
    void userSqlLeavesTheComputingInstanceAlone() {
        String settings = "SELECT name, value FROM duckdb_settings() ORDER BY name";
        List<String> before = bench.compute(settings);
        Data data = bench.numbered(1, 1);
        Consumer<String> hook = sql ->
                bench.publish(bench.newLoad("stock", data, null, new Hooks(List.of(sql), List.of())), data, Feed.DUCK);

        hook.accept("SET TimeZone = 'Asia/Tokyo'");
        for (String sql : List.of(
                "SET threads = 7",
                "SET GLOBAL default_order = 'desc'",
                "PRAGMA threads = 7",
                "ATTACH ':memory:' AS extra")) {
            assertFails(ErrorCode.HOOK_FAILED, () -> hook.accept(sql), "pre-hook 1");
        }
        bench.connector().execute("SET GLOBAL default_order = 'desc'; CHECKPOINT", 1, new Step());

        assertThat(bench.compute(settings)).isEqualTo(before);
        assertThat(attached()).isEmpty();
    }
}
