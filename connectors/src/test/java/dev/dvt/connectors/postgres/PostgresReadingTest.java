package dev.dvt.connectors.postgres;

import static dev.dvt.connectors.testing.Workbench.assertFails;
import static org.assertj.core.api.Assertions.assertThat;

import dev.dvt.connectors.testing.Data;
import dev.dvt.connectors.testing.Feed;
import dev.dvt.connectors.testing.TestingServer;
import dev.dvt.federation.connector.Connector;
import dev.dvt.federation.connector.Filter;
import dev.dvt.federation.connector.Load;
import dev.dvt.federation.connector.MergedSlices;
import dev.dvt.federation.connector.Output;
import dev.dvt.federation.connector.Rows;
import dev.dvt.federation.connector.Scan;
import dev.dvt.federation.connector.SourceTable;
import dev.dvt.federation.connector.Step;
import dev.dvt.federation.error.ErrorCode;
import dev.dvt.federation.names.Address;
import dev.dvt.federation.names.Relation;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.junit.jupiter.api.Test;

class PostgresReadingTest extends PostgresFixture {
    private static final String NUMBERS = "SELECT id, nullif(id % 7, 0) AS day FROM generate_series(1, 30000) id";

    private static List<Integer> ids(Rows rows) {
        List<Integer> ids = new ArrayList<>();
        try (MergedSlices slices = new MergedSlices(rows)) {
            for (VectorSchemaRoot next = slices.next(); next != null; next = slices.next()) {
                try (VectorSchemaRoot batch = next) {
                    IntStream.range(0, batch.getRowCount())
                            .forEach(row -> ids.add((Integer) batch.getVector(0).getObject(row)));
                }
            }
        }
        Collections.sort(ids);
        return ids;
    }

    private static void assertWhole(Rows rows) {
        assertThat(ids(rows)).isEqualTo(IntStream.rangeClosed(1, 30000).boxed().toList());
    }

    @Test
    void slicesOfEveryKindOfTableShareOneSnapshot() {
        database.execute(
                "CREATE TABLE plain AS " + NUMBERS,
                "CREATE TABLE parted (id int, day int) PARTITION BY RANGE (id)",
                "CREATE TABLE low PARTITION OF parted FOR VALUES FROM (0) TO (9000)",
                "CREATE TABLE high PARTITION OF parted FOR VALUES FROM (9000) TO (40000)",
                "INSERT INTO parted TABLE plain",
                "CREATE TABLE parent AS SELECT * FROM plain WHERE id <= 100",
                "CREATE TABLE child () INHERITS (parent)",
                "INSERT INTO child SELECT * FROM plain WHERE id > 100");
        List<Scan.Chunking> chunkings = List.of(
                Scan.Chunking.AUTOMATIC,
                new Scan.Chunking(null, 4000L),
                new Scan.Chunking("day", null),
                new Scan.Chunking("id", 999L));
        try (Connector connector = new PostgresConnector(database.output(), EAGER)) {
            for (String table : List.of("plain", "parted", "parent")) {
                for (Scan.Chunking chunking : chunkings) {
                    try (Rows rows = read(connector, table, chunking, new Step())) {
                        assertThat(rows.slices()).hasSize(3);
                        database.execute("UPDATE " + table + " SET id = id + 30000 WHERE id % 50 = 0 AND id < 9999");
                        assertWhole(rows);
                        database.execute("UPDATE " + table + " SET id = id - 30000 WHERE id > 30000");
                    }
                }
            }
        }
    }

    @Test
    void aLaterSliceJoinsTheSnapshotAndAViewIsReadInOneStream() {
        database.execute("CREATE MATERIALIZED VIEW stored AS " + NUMBERS, "CREATE VIEW shown AS TABLE stored");
        Step step = new Step();
        try (Connector connector = new PostgresConnector(database.output(), EAGER);
                Rows stored = read(connector, "stored", Scan.Chunking.AUTOMATIC, step);
                Rows shown = read(connector, "shown", new Scan.Chunking("id", 10L), step)) {
            try (VectorSchemaRoot batch = stored.slices().getLast().next()) {
                assertThat(batch.getRowCount()).isPositive();
            }
            assertThat(shown.slices()).hasSize(1);
            assertWhole(shown);
            assertThat(step.notes()).singleElement().asString().contains("one stream");
        }
    }

    @Test
    void aSliceDoesNotQueueBehindAWaitingWriter() throws Exception {
        database.execute("CREATE TABLE plain AS " + NUMBERS);
        try (Connector connector = new PostgresConnector(database.output(), EAGER);
                Rows rows = read(connector, "plain", Scan.Chunking.AUTOMATIC, new Step())) {
            CompletableFuture<Void> writer = CompletableFuture.runAsync(() -> database.execute("TRUNCATE plain"));
            awaitBackends(1, "wait_event_type = 'Lock'");
            assertThat(rows.slices().getLast().next()).isNull();
            assertWhole(rows);
            writer.get();
        }
    }

    @Test
    void cancellingStopsTheQueryOnTheServer() {
        database.execute("CREATE VIEW slow AS SELECT 1 AS id FROM pg_sleep(600)");
        Step step = new Step();
        try (Rows rows = read(bench.connector(), "slow", Scan.Chunking.AUTOMATIC, step)) {
            CompletableFuture<Void> canceller = CompletableFuture.runAsync(() -> {
                awaitBackends(1, "wait_event = 'PgSleep'");
                step.cancel();
            });
            assertFails(ErrorCode.CANCELLED, () -> ids(rows));
            canceller.join();
            awaitBackends(0, "wait_event = 'PgSleep'");
        }
    }

    @Test
    void aFailureAfterManyRowsIsNotTheEnd() {
        database.execute("CREATE VIEW broken AS SELECT id, 1 / (id - 25000) AS x FROM generate_series(1, 30000) id");
        assertFails(ErrorCode.ENGINE_FAILED, () -> bench.extract("broken"), "division by zero");
        assertFails(ErrorCode.ENGINE_FAILED, () -> transfer(EAGER, "broken", "copy"), "division by zero");
        assertThat(bench.workingObjects()).noneMatch(name -> !name.startsWith("_dvt_loads"));
    }

    @Test
    void aTypeThatChangedSincePlanningIsNoticed() {
        database.execute("CREATE TABLE plain AS SELECT 1 AS id");
        SourceTable table = bench.table("plain");
        database.execute("ALTER TABLE plain ALTER id TYPE real");
        Scan scan = new Scan(List.of("id"), Filter.EVERY_ROW, Scan.Chunking.AUTOMATIC, 1);
        assertFails(ErrorCode.SOURCE_CHANGED, () -> table.read(scan, new Step()), "id");
    }

    @Test
    void anotherDatabaseInAnotherEncodingComparesByUtf8() {
        database.execute(
                "CREATE DATABASE \"win 1252\" TEMPLATE template0 ENCODING 'WIN1252' LOCALE 'C'",
                "ALTER DATABASE \"win 1252\" SET standard_conforming_strings = off");
        Address address = new Address("pg", new Relation("win 1252", "public", "words"));
        Step step = new Step();
        Data words = bench.data("FROM (VALUES (1, '€'), (2, 'é'), (3, 'a\\''b')) t(id, word)");
        Load load = new Load(address, bench.target().landings(address, words.columns()), "run", 1, List.of());
        bench.publish(load, words, Feed.DUCK);
        SourceTable table = bench.connector().table(address, step);
        Map<Filter.Term, List<Integer>> expected = Map.of(
                new Filter.Term("word", Filter.Operator.GREATER, List.of("é")), List.of(1),
                new Filter.Term("word", Filter.Operator.IN, List.of("é", "字")), List.of(2),
                new Filter.Term("word", Filter.Operator.EQUAL, List.of("a\\'b")), List.of(3));
        expected.forEach((term, ids) -> {
            try (Rows rows = table.read(new Scan(List.of("id"), term, Scan.Chunking.AUTOMATIC, 1), step)) {
                assertThat(ids(rows)).isEqualTo(ids);
            }
        });
    }

    @Test
    void theProfilesFieldsReachTheSession() {
        database.execute(
                "CREATE VIEW facts AS SELECT current_user::text AS who, current_setting('search_path') AS path,"
                        + " current_setting('application_name') AS application, current_setting('TimeZone') AS zone",
                "GRANT SELECT (who, path, application, zone) ON facts TO " + TestingServer.READER);
        Map<String, Object> fields = new HashMap<>(database.output().fields());
        fields.put("pass", fields.remove("password"));
        fields.put("database", fields.remove("dbname"));
        fields.putAll(Map.of(
                "role",
                TestingServer.READER.toUpperCase(Locale.ROOT),
                "search_path",
                "a, public",
                "application_name",
                "it's me",
                "keepalives_idle",
                "30"));
        try (Connector connector = bench.connect(new Output("pg", "postgres", fields, Path.of(".")))) {
            Scan scan = new Scan(
                    List.of("who", "path", "application", "zone"), Filter.EVERY_ROW, Scan.Chunking.AUTOMATIC, 1);
            assertThat(bench.rows(bench.extract(connector.table(bench.address("facts"), new Step()), scan)))
                    .containsExactly(TestingServer.READER + "|a, public|it's me|UTC");
        }
    }

    @Test
    void failuresToConnectHaveTheirCodes() throws IOException {
        assertCheckFails(ErrorCode.LOGIN_REFUSED, "dbname", "absent");
        assertCheckFails(ErrorCode.LOGIN_REFUSED, "sslmode", "require");
        assertCheckFails(ErrorCode.INVALID_OUTPUT, "sslmode", "sometimes");
        assertCheckFails(ErrorCode.INVALID_OUTPUT, "host", "/a/folder");
        try (Socket deaf = new Socket()) {
            deaf.bind(new InetSocketAddress(InetAddress.ofLiteral(TestingServer.HOST), 0));
            assertCheckFails(ErrorCode.UNREACHABLE, "port", deaf.getLocalPort());
        }
    }

    private void assertCheckFails(ErrorCode code, String field, Object value) {
        assertFails(code, () -> {
            try (Connector connector = bench.connect(database.outputWith(field, value))) {
                connector.check(new Step());
            }
        });
    }

    @Test
    void aRootCertificateMakesRequireVerify() throws Exception {
        Files.writeString(database.output().resolve("root.crt"), "");
        Tls tls = new Tls(database.outputWith("sslrootcert", "root.crt"), Map.of("PGSSLMODE", "require"));
        assertThat(tls.properties()).containsEntry("sslmode", "verify-ca");
    }
}
