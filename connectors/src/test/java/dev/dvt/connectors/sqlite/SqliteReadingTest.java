package dev.dvt.connectors.sqlite;

import static dev.dvt.connectors.testing.Workbench.assertFails;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.dvt.connectors.testing.FilterCheck;
import dev.dvt.connectors.testing.TestingDatabase;
import dev.dvt.connectors.testing.Workbench;
import dev.dvt.federation.connector.Fidelity;
import dev.dvt.federation.connector.Filter;
import dev.dvt.federation.connector.Scan;
import dev.dvt.federation.connector.SourceTable;
import dev.dvt.federation.connector.Step;
import dev.dvt.federation.duck.Jdbc;
import dev.dvt.federation.error.ErrorCode;
import dev.dvt.federation.types.Kind;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SqliteReadingTest {
    @TempDir
    Path project;

    private Workbench bench;
    private TestingDatabase database;

    @BeforeEach
    void open() {
        database = TestingSqlite.createDatabase(project);
        bench = new Workbench(database);
    }

    @AfterEach
    void close() {
        bench.close();
    }

    @Test
    void readingNeverCreatesTheFile() {
        assertFails(ErrorCode.TABLE_NOT_FOUND, () -> bench.table("stock"), "lite.db");
        assertThat(bench.connector().check(new Step())).contains("no file yet");
        assertThat(bench.target().inspect(bench.address("stock"), new Step())).isEmpty();
        assertThat(project).isEmptyDirectory();
    }

    @Test
    void refusesAFileThatIsNoDatabase() throws IOException {
        Path file = Files.writeString(project.resolve("lite.db"), "not a database\n".repeat(100));
        assertFails(ErrorCode.MALFORMED_FILE, () -> bench.table("stock"), "lite.db");
        assertFails(ErrorCode.MALFORMED_FILE, () -> bench.land("stock", "SELECT 1 AS id"), "lite.db");
        assertThat(file).content().isEqualTo("not a database\n".repeat(100));
    }

    @Test
    void typesExpressionsAndGeneratedColumnsByTheirValues() {
        database.execute(
                "CREATE TABLE stock (id INTEGER PRIMARY KEY, label TEXT, twice AS (id * 2))",
                "INSERT INTO stock VALUES (1, 'a'), (2, 'b')",
                "CREATE VIEW totals AS SELECT sum(twice) AS total, avg(id) AS mean, max(label) || '!' AS last FROM stock");
        assertThat(bench.read("STOCK")).containsExactly("1|a|2", "2|b|4");
        assertThat(bench.table("totals").columns())
                .extracting(column -> column.type().kind())
                .containsExactly(Kind.BIGINT, Kind.DOUBLE, Kind.TEXT);
        assertThat(bench.read("totals")).containsExactly("6|1.5|b!");
    }

    @Test
    void saysWhichValueChangedAColumnsType() {
        database.execute(
                "CREATE TABLE stock (id INTEGER, amount INTEGER)",
                "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT 20000) INSERT INTO stock SELECT i, iif(i = 19999, 'n/a', i) FROM n");
        Step step = new Step();
        bench.table("stock")
                .read(new Scan(List.of("amount"), Filter.EVERY_ROW, Scan.Chunking.AUTOMATIC, 1), step)
                .close();
        assertThat(step.notes()).singleElement().asString().contains("amount", "VARCHAR", "'n/a'");
    }

    @Test
    void refusesBlobsAmongNumbersOnlyWhereTheyAreRead() {
        database.execute("CREATE TABLE stock (id INTEGER, jumble)", "INSERT INTO stock VALUES (1, x'00'), (2, 42)");
        assertFails(ErrorCode.UNREADABLE_VALUE, () -> bench.read("stock"), "jumble", "42");
        assertThat(bench.rows(bench.extract(bench.table("stock"), scan("id", Filter.EVERY_ROW))))
                .containsExactly("1", "2");
    }

    @Test
    void noticesAValueOfAnotherTypeThatArrivesLate() {
        database.execute("CREATE TABLE stock (id INTEGER, amount INTEGER)", "INSERT INTO stock VALUES (1, 1)");
        SourceTable table = bench.table("stock");
        database.execute("INSERT INTO stock VALUES (2, 'many')");
        Filter few = new Filter.Term("amount", Filter.Operator.LESS, List.of("5"));
        assertFails(
                ErrorCode.SOURCE_CHANGED,
                () -> bench.extract(table, scan("amount", Filter.EVERY_ROW)),
                "amount",
                "many");
        assertFails(ErrorCode.SOURCE_CHANGED, () -> bench.extract(table, scan("id", few)), "amount");
        assertThat(bench.read("stock")).containsExactly("1|1", "2|many");
    }

    @Test
    void comparesTextAsTextUnderNumericAffinity() {
        database.execute(
                "CREATE TABLE stock (id INTEGER, code STRING)", "INSERT INTO stock VALUES (1, '10a'), (2, 'b')");
        assertExact("stock", new Filter.Term("code", Filter.Operator.LESS, List.of("9")));
    }

    @Test
    void pushesComparisonsOfOrdinaryDecimals() {
        bench.land(
                "stock",
                "SELECT range AS id, (range / 10)::DECIMAL(9,2) AS narrow, (range / 10)::DECIMAL(38,10) AS wide, range::UBIGINT AS whole FROM range(9)");
        assertExact("stock", new Filter.Term("narrow", Filter.Operator.LESS_OR_EQUAL, List.of("0.30")));
        assertExact("stock", new Filter.Term("wide", Filter.Operator.GREATER, List.of("0.7000000000")));
        assertExact("stock", new Filter.Term("whole", Filter.Operator.NOT_EQUAL, List.of("3")));
        new FilterCheck(bench, "stock")
                .verify(new Filter.Term("wide", Filter.Operator.LESS, List.of("10000000000000000000.0000000001")));
    }

    @Test
    void readsAndWritesUtf16Files() {
        database.execute(
                "PRAGMA encoding = 'UTF-16le'",
                "CREATE TABLE stock (id INTEGER, label VARCHAR(2), sold DATE)",
                "INSERT INTO stock VALUES (1, 'Ā🎉', '2024-02-29'), (2, 'b', NULL)");
        bench.land("copy", bench.extract("stock"));
        assertThat(bench.read("copy")).containsExactly("1|Ā🎉|2024-02-29", "2|b|NULL");
        new FilterCheck(bench, "stock").verify(new Filter.Term("label", Filter.Operator.LESS, List.of("c")));
    }

    @Test
    void readsAWideTable() {
        bench.land(
                "wide",
                IntStream.range(0, 1500)
                        .mapToObj(index -> index + " AS n" + index)
                        .collect(joining(", ", "SELECT ", "")));
        assertThat(bench.read("wide"))
                .singleElement()
                .asString()
                .startsWith("0|1|")
                .endsWith("|1499");
    }

    @Test
    void readsTheOldRowsAfterAWriterWasKilled() throws Exception {
        bench.land("stock", bench.numbered(20_000, 1));
        Path crashed = Files.createDirectory(project.resolve("crashed"));
        try (Connection writer = database.connect()) {
            // A tiny cache spills the open transaction into the file, which then needs its journal.
            for (String sql : List.of("PRAGMA cache_size = 1", "BEGIN", "UPDATE stock SET version = 2")) {
                Jdbc.execute(writer, new Step(), sql);
            }
            for (String name : List.of("lite.db", "lite.db-journal")) {
                Files.copy(project.resolve(name), crashed.resolve(name));
            }
        }
        try (Workbench survivor = new Workbench(TestingSqlite.createDatabase(crashed))) {
            assertThat(survivor.read("stock")).hasSize(20_000).allMatch(row -> row.endsWith("|1"));
        }
    }

    private void assertExact(String table, Filter filter) {
        FilterCheck check = new FilterCheck(bench, table);
        assertThat(check.fidelity(filter)).isEqualTo(Fidelity.EXACT);
        check.verify(filter);
    }

    private static Scan scan(String column, Filter filter) {
        return new Scan(List.of(column), filter, Scan.Chunking.AUTOMATIC, 1);
    }
}
