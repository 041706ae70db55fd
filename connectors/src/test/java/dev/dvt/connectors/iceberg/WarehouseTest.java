package dev.dvt.connectors.iceberg;

import static dev.dvt.connectors.testing.Workbench.assertFails;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.dvt.connectors.azure.TestingAzurite;
import dev.dvt.connectors.bucket.FaultyProxy;
import dev.dvt.connectors.bucket.TestingBucket;
import dev.dvt.connectors.gcs.TestingGcs;
import dev.dvt.connectors.lake.TestingPython;
import dev.dvt.connectors.s3.TestingMinio;
import dev.dvt.connectors.testing.TestingDatabase;
import dev.dvt.connectors.testing.Workbench;
import dev.dvt.federation.connector.Delta;
import dev.dvt.federation.connector.Filter;
import dev.dvt.federation.connector.Output;
import dev.dvt.federation.connector.Scan;
import dev.dvt.federation.connector.Step;
import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.error.ErrorCode;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.iceberg.catalog.TableIdentifier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Iceberg tables in each cloud's storage, on its stand-in. */
class WarehouseTest {
    private static final Delta MERGE = new Delta(Delta.Strategy.MERGE, List.of("id"), List.of("version"));

    @TempDir
    private Path project;

    private TestingCatalog catalog(TestingBucket bucket, String warehouse) throws IOException {
        return new TestingCatalog(project, warehouse + "/ware house", storage(bucket));
    }

    private static Map<String, Object> storage(TestingBucket bucket) {
        Map<String, Object> fields = new HashMap<>(bucket.fields());
        fields.put("endpoint_url", bucket.endpoint());
        fields.put("storage_type", bucket.type());
        return fields;
    }

    private Workbench bench(TestingCatalog server, Map<String, Object> storage) {
        Map<String, Object> fields = new HashMap<>(storage);
        fields.put("endpoint", server.url());
        return new Workbench(TestingDatabase.withoutSql(new Output("ice", "iceberg", fields, project)));
    }

    private static void roundTrip(Workbench bench) {
        bench.land("stock", bench.numbered(2, 1));
        bench.apply("stock", "SELECT 1 AS id, 2 AS version", MERGE);
        assertThat(bench.read("stock")).containsExactly("0|1", "1|2");
        assertThat(bench.connector().check(new Step())).endsWith("can be read and written");
    }

    @Test
    void usesTheKeysThatTheCatalogHandsOutUnlessTheOutputHasItsOwn() throws IOException {
        TestingBucket bucket = TestingMinio.createBucket().asOutput();
        try (TestingCatalog server = catalog(bucket, "s3://" + bucket.fields().get("bucket"));
                Workbench trusting = bench(server, Map.of());
                Workbench own = bench(server, storage(bucket));
                Workbench expired = bench(
                        server,
                        own.database().outputWith("session_token", "expired").fields())) {
            server.vended = Map.of(
                    "s3.endpoint", bucket.endpoint(),
                    "s3.access-key-id", bucket.fields().get("access_key_id").toString(),
                    "s3.secret-access-key",
                            bucket.fields().get("secret_access_key").toString(),
                    "client.region", "us-east-1");
            roundTrip(trusting);
            assertThat(TestingPython.run(Map.of("url", server.url()), """
                            from pyiceberg.catalog.rest import RestCatalog
                            table = RestCatalog('test', uri=url).load_table('default.stock')
                            table.append(table.scan('id = 0').to_arrow())
                            print(sorted(table.scan().to_arrow()['version'].to_pylist()))""")).containsExactly("[1, 1, 2]");

            server.vended =
                    Map.of("s3.endpoint", server.url(), "s3.access-key-id", "wrong", "s3.secret-access-key", "wrong");
            assertThat(own.read("stock")).containsExactly("0|1", "0|1", "1|2");
            assertThat(server.requests.getLast().headers()).doesNotContainKey("X-iceberg-access-delegation");
            assertFails(ErrorCode.LOGIN_REFUSED, () -> expired.read("stock"));
        }
    }

    @Test
    void landsInGcs() throws IOException {
        TestingBucket bucket = TestingGcs.createBucket();
        try (TestingCatalog server = catalog(bucket, "gs://" + bucket.fields().get("bucket"));
                Workbench bench = bench(server, storage(bucket));
                Workbench keyless = bench(
                        server,
                        bench.database().outputWith("keyfile", "lost.json").fields())) {
            roundTrip(bench);
            assertThatThrownBy(() -> keyless.read("stock"))
                    .isInstanceOf(DvtException.class)
                    .hasMessageContaining("keyfile");
        }
    }

    @Test
    void landsInAzure() throws IOException {
        TestingBucket bucket = TestingAzurite.createContainer();
        String host = bucket.fields().get("account") + ".dfs.core.windows.net";
        try (TestingCatalog server =
                        catalog(bucket, "abfss://" + bucket.fields().get("container") + "@" + host);
                FaultyProxy proxy = new FaultyProxy(bucket.port());
                Workbench bench = bench(server, storage(bucket));
                Workbench trusting = bench(
                        server,
                        Map.of(
                                "storage_type",
                                "azure",
                                "endpoint_url",
                                bucket.behind(proxy).endpoint()));
                Workbench own = bench(
                        server,
                        trusting.database()
                                .outputWith("sas_token", "sv=2025-01-05&sig=own")
                                .fields())) {
            roundTrip(bench);

            List<String> requests = new CopyOnWriteArrayList<>();
            proxy.spoil(request -> {
                requests.add(request.line());
                return FaultyProxy.Fault.FORBID;
            });
            server.vended = Map.of("adls.sas-token." + host, "sv=2025-01-05&sig=vended");
            assertThatThrownBy(() -> trusting.read("stock")).isInstanceOf(DvtException.class);
            assertThatThrownBy(() -> own.read("stock")).isInstanceOf(DvtException.class);
            assertThat(requests.getFirst()).contains("sig=vended");
            assertThat(requests.getLast()).contains("sig=own");
        }
    }

    @Test
    void fetchesOnlyWhatAReadNeedsAndStillFindsTheDeletedRow() throws IOException {
        TestingBucket bucket = TestingMinio.createBucket().asOutput();
        try (TestingCatalog server = catalog(bucket, "s3://" + bucket.fields().get("bucket"));
                FaultyProxy proxy = new FaultyProxy(bucket.port());
                Workbench writer = bench(server, storage(bucket));
                Workbench reader = bench(server, storage(bucket.behind(proxy)))) {
            writer.land("stock", "SELECT range AS id, md5(range::VARCHAR) AS filler FROM range(130000)");
            Scan last = new Scan(
                    List.of("id"),
                    new Filter.Term("id", Filter.Operator.GREATER, List.of("129997")),
                    Scan.Chunking.AUTOMATIC,
                    1);

            assertThat(reader.rows(reader.extract(reader.table("stock"), last))).containsExactly("129998", "129999");
            assertThat(proxy.takeAnsweredBytes()).as("of 4 MB").isLessThan(400_000);

            IcebergTableTest.deleteRows(server.catalog.loadTable(TableIdentifier.of("default", "stock")), 129_998);
            assertThat(reader.rows(reader.extract(reader.table("stock"), last))).containsExactly("129999");
            assertThat(reader.target()
                            .inspect(reader.address("stock"), new Step())
                            .orElseThrow()
                            .rows())
                    .isEqualTo(129_999);
        }
    }
}
