package dev.dvt.connectors.sqlite;

import static dev.dvt.connectors.testing.Workbench.assertFails;
import static org.assertj.core.api.Assertions.assertThat;

import dev.dvt.connectors.testing.Data;
import dev.dvt.connectors.testing.Feed;
import dev.dvt.connectors.testing.FilterCheck;
import dev.dvt.connectors.testing.TestingDatabase;
import dev.dvt.connectors.testing.Workbench;
import dev.dvt.federation.connector.Delta;
import dev.dvt.federation.connector.Filter;
import dev.dvt.federation.connector.Hooks;
import dev.dvt.federation.connector.Load;
import dev.dvt.federation.connector.Rows;
import dev.dvt.federation.connector.Scan;
import dev.dvt.federation.connector.Step;
import dev.dvt.federation.connector.Target;
import dev.dvt.federation.duck.Jdbc;
import dev.dvt.federation.error.ErrorCode;
import dev.dvt.federation.names.Address;
import dev.dvt.federation.names.Relation;
import dev.dvt.federation.types.Column;
import dev.dvt.federation.types.DataType;
import dev.dvt.federation.types.Kind;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(120)
class SqliteLoadingTest {
    private Workbench bench;
    private TestingDatabase database;

    @BeforeEach
    void open(@TempDir Path project) {
        database = TestingSqlite.createDatabase(project);
        bench = new Workbench(database);
    }

    @AfterEach
    void close() {
        bench.close();
    }

    @Test
    void landedValuesAreNaturalToQuery() {
        bench.land("sales", """
                SELECT id, price::DECIMAL(9,2) AS price, price::DECIMAL(38,10) AS total, id::HUGEINT AS units,
                       DATE '2024-02-29' AS sold, TIMESTAMPTZ '2024-02-29 10:00:00.5+02' AS paid, [id] AS tags
                FROM (VALUES (1, 9.5), (2, 10.25), (3, 1000000.5)) AS given(id, price)""");
        assertThat(
                        database.rows(
                                "SELECT count(*), sum(price), sum(total), sum(units) FROM sales WHERE price > 9.75 AND total > 9.75"))
                .containsExactly("2|1000010.75|1000010.75|5");
        assertThat(database.rows("SELECT date(sold, '+1 day'), time(paid), tags ->> 0 FROM sales WHERE id = 1"))
                .containsExactly("2024-03-01|08:00:00|1");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "(hash(range) % 1000000000000000)::DECIMAL(15,0) * -0.001",
                "(hash(range) >> (range % 64)::UBIGINT)::DECIMAL(20,0) * 0.0000001",
                "(hash(range) >> (range % 64)::UBIGINT)::DECIMAL(20,0) * 0.00000000000000001",
                "(hash(range) % 1000)::DECIMAL(38,0) * (10 ** (range % 20))::DECIMAL(38,0)",
                "hash(range)::DOUBLE * 10 ** (range % 560 - 290)",
                "DATE '1970-01-01' + (hash(range) % 8000000)::INTEGER - 4000000",
                "make_timestamp((hash(range) >> (range % 40 + 6)::UBIGINT)::BIGINT * (1 - range % 2 * 2))"
            })
    void scatteredValuesComeBackAndAreFound(String value) {
        Data data = bench.data("SELECT range AS id, " + value + " AS " + Data.VALUE + " FROM range(5000)");
        bench.land("scattered", data);
        assertThat(bench.table("scattered").columns().getLast().type())
                .isEqualTo(data.columns().getLast().type());
        assertThat(bench.read("scattered")).isEqualTo(bench.rows(data));
        FilterCheck check = new FilterCheck(bench, "scattered");
        check.verify(new Filter.Term(
                Data.VALUE, Filter.Operator.IN, check.constants().subList(0, 600)));
    }

    @Test
    void keepsTriggersWithoutFiringThem() {
        bench.land("stock", bench.numbered(1, 1));
        database.execute(
                "CREATE TABLE audit (version)",
                "CREATE TRIGGER logged AFTER INSERT ON stock BEGIN INSERT INTO audit VALUES (new.version); END");
        bench.land("stock", bench.numbered(1, 2));
        database.execute("INSERT INTO stock VALUES (1, 7)");
        bench.land("stock", "SELECT 0 AS id, 3 AS version, 4 AS added");
        database.execute("INSERT INTO stock VALUES (1, 8, 0)");
        assertThat(database.rows("SELECT * FROM audit")).containsExactly("7", "8");
        assertFails(ErrorCode.DEPENDENT_OBJECT, () -> bench.land("stock", "SELECT 0 AS id"), "logged");
    }

    @ParameterizedTest
    @ValueSource(strings = {"SELECT \"version\" FROM stock", "SELECT version FROM everything"})
    void findsViewsThatBreakIndirectly(String query) {
        bench.land("stock", bench.numbered(1, 1));
        database.execute("CREATE VIEW everything AS SELECT * FROM stock", "CREATE VIEW report AS " + query);
        assertFails(ErrorCode.DEPENDENT_OBJECT, () -> bench.land("stock", "SELECT 0 AS id"), "report");
    }

    @Test
    void dropsOnlyTheIndexesOfRemovedColumnsAndIgnoresViewsThatWereBroken() {
        bench.land("stock", bench.numbered(1, 1));
        database.execute(
                "CREATE INDEX kept ON stock (id)",
                "CREATE UNIQUE INDEX quoted ON stock (\"version\")",
                "CREATE INDEX computed ON stock (version + 1)",
                "CREATE VIEW stale AS SELECT * FROM vanished");
        bench.land("stock", "SELECT range AS id FROM range(2)");
        assertThat(database.rows("SELECT name FROM pragma_index_list('stock')")).containsExactly("kept");
    }

    @Test
    void constraintsNeitherDropNorInventValues() {
        database.execute(
                "CREATE TABLE stock (id INTEGER PRIMARY KEY ON CONFLICT IGNORE)", "INSERT INTO stock VALUES (9)");
        assertFails(ErrorCode.ROWS_REJECTED, () -> bench.land("stock", "SELECT 1::BIGINT AS id FROM range(2)"), "id");
        assertFails(ErrorCode.ROWS_REJECTED, () -> bench.land("stock", "SELECT NULL::BIGINT AS id"), "id");
        assertThat(bench.read("stock")).containsExactly("9");
    }

    @Test
    void replacesAViewAndANameInAnotherCase() {
        database.execute("CREATE VIEW stock AS SELECT 1 AS n");
        Data old = bench.numbered(1, 1);
        Load older = bench.newLoad("STOCK", old);
        bench.land("Stock", bench.numbered(1, 2));
        assertFails(ErrorCode.SUPERSEDED, () -> bench.publish(older, old, Feed.DUCK));
        assertThat(bench.read("stock")).containsExactly("0|2");
    }

    @Test
    void refusesNamesThatSqliteCannotStore() {
        assertFails(
                ErrorCode.INVALID_RELATION_NAME, () -> bench.land("sqlite_stock", "SELECT 1 AS id"), "sqlite_stock");
        List<Column> twins = Stream.of("id", "ID")
                .map(name -> new Column(name, DataType.of(Kind.BIGINT)))
                .toList();
        assertFails(ErrorCode.UNLANDABLE_VALUE, () -> bench.target().landings(bench.address("stock"), twins), "ID");
    }

    @ParameterizedTest
    @ValueSource(strings = {"delete", "wal"})
    void modelsThatReadAndWriteOneFileAllFinish(String journalMode) {
        database.execute("PRAGMA journal_mode = " + journalMode);
        Data data = bench.numbered(50_000, 1);
        bench.land("stock", data);
        try (ExecutorService threads = Executors.newCachedThreadPool()) {
            List<CompletableFuture<Long>> copies = Stream.of("stock", "north", "south", "east")
                    .map(table ->
                            CompletableFuture.supplyAsync(() -> streamStockInto(bench.newLoad(table, data)), threads))
                    .toList();
            assertThat(copies).extracting(CompletableFuture::join).containsOnly(50_000L);
        }
        assertThat(database.rows("PRAGMA journal_mode")).containsExactly(journalMode);
    }

    private long streamStockInto(Load load) {
        Step step = new Step();
        Scan scan = new Scan(List.of("id", "version"), Filter.EVERY_ROW, Scan.Chunking.AUTOMATIC, 1);
        try (Rows rows = bench.table("stock").read(scan, step);
                Target.Staged staged = bench.target().stage(load, rows, step)) {
            return staged.publish().rows();
        }
    }

    @Test
    void aWaitForAnotherProgramsLockCanBeCancelled() throws SQLException {
        bench.land("stock", bench.numbered(1, 1));
        try (Connection other = database.connect()) {
            Jdbc.execute(other, new Step(), "BEGIN EXCLUSIVE");
            Step step = new Step();
            CompletableFuture.delayedExecutor(200, TimeUnit.MILLISECONDS).execute(step::cancel);
            assertFails(ErrorCode.CANCELLED, () -> bench.connector().table(bench.address("stock"), step));
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT 1",
                "CREATE INDEX blind ON stock (code)",
                "CREATE INDEX exact ON stock (code COLLATE BINARY)"
            })
    void keysMatchByBytesUnderNocase(String index) {
        database.execute(
                "CREATE TABLE stock (rowid INT4, code TEXT COLLATE NOCASE)",
                index,
                "INSERT INTO stock VALUES (1, 'a'), (1, 'A')");

        bench.apply(
                "stock",
                "FROM (VALUES (2, 'a'), (2, 'b')) t(rowid, code)",
                new Delta(Delta.Strategy.MERGE, List.of("code"), List.of("rowid")));
        bench.apply(
                "stock",
                "SELECT 3 AS rowid, 'B' AS code",
                new Delta(Delta.Strategy.DELETE_INSERT, List.of("code"), List.of()));

        assertThat(bench.read("stock")).containsExactly("1|A", "2|a", "2|b", "3|B");
        assertThat(bench.rows(bench.extract(
                        bench.table("stock").greatest("code", new Step()).orElseThrow(), new Step())))
                .containsExactly("b");
    }

    @Test
    void refusesKeysThatAnotherProgramSpelled() {
        database.execute(
                "CREATE TABLE stock (id INT4, seen DATETIME)", "INSERT INTO stock VALUES (1, '2024-01-01T08:00:00')");
        Delta delta = new Delta(Delta.Strategy.DELETE_INSERT, List.of("seen"), List.of());

        assertFails(
                ErrorCode.INVALID_MODEL_SETTING,
                () -> bench.apply("stock", "SELECT 2 AS id, TIMESTAMP '2024-01-01 08:00:00' AS seen", delta),
                "seen");
    }

    @Test
    void refusesDigitsThatADeclaredAffinityWouldRound() {
        List<Column> columns = List.of(bench.target().declare("total", "decimal(30,10)", new Step()));

        assertFails(
                ErrorCode.UNLANDABLE_VALUE,
                () -> bench.land("stock", new Data("SELECT 12345678901234567890.0123456789", columns)),
                "total");
    }

    @Test
    void userSqlNamesSchemasAsUnderDbt() {
        database.execute("CREATE TABLE audit (seen INTEGER)");
        Data data = bench.numbered(3, 1);
        Address address = new Address(database.output().name(), new Relation(null, "marts", "stock"));
        Hooks hooks = new Hooks(
                List.of(),
                List.of(
                        "INSERT INTO main.audit SELECT count(*) FROM \"marts\".\"stock\"",
                        "INSERT INTO audit SELECT max(s.id) FROM marts.stock s"));

        bench.publish(
                new Load(
                        address,
                        bench.target().landings(address, data.columns()),
                        "run",
                        1,
                        List.of(),
                        null,
                        null,
                        hooks),
                data,
                Feed.DUCK);

        assertThat(bench.read("audit")).containsExactly("2", "3");
        assertThat(bench.connector()
                        .execute("SELECT count(*) FROM marts.stock, audit; ", 1, new Step())
                        .rows())
                .containsExactly(List.of("6"));
    }
}
