package dev.dvt.connectors.bucket;

import static dev.dvt.connectors.bucket.Lake.model;
import static dev.dvt.connectors.testing.Workbench.assertFails;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;

import dev.dvt.connectors.bucket.FaultyProxy.Fault;
import dev.dvt.connectors.testing.Data;
import dev.dvt.connectors.testing.Feed;
import dev.dvt.connectors.testing.TestingDatabase;
import dev.dvt.connectors.testing.Workbench;
import dev.dvt.federation.connector.Connector;
import dev.dvt.federation.connector.Filter;
import dev.dvt.federation.connector.Step;
import dev.dvt.federation.error.ErrorCode;
import dev.dvt.federation.names.Address;
import dev.dvt.federation.store.Bucket;
import dev.dvt.federation.store.Bucket.Depth;
import dev.dvt.federation.store.Bucket.Entry;
import dev.dvt.federation.store.Store;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What a bucket behind a network must do besides. */
public abstract class CloudContract extends BucketContract {
    private TestingBucket server;

    protected abstract TestingBucket createBucket() throws IOException;

    /** The field of the output that names the bucket. */
    protected String bucketField() {
        return "bucket";
    }

    /** Opens the workers' store under the prefix {@code store}. */
    protected abstract Store openStore(TestingBucket bucket, Path scratch);

    @Override
    protected final TestingDatabase createDatabase(Path project) throws IOException {
        server = createBucket();
        return TestingDatabase.withoutSql(server.output(project, "parquet"));
    }

    /** The local folder tries each type and constant by itself, with the same code. */
    @Override
    public boolean hasSlowStatements() {
        return true;
    }

    protected final TestingBucket server() {
        return server;
    }

    /** Runs the test on a further connector, whose requests pass a proxy. */
    protected final void proxied(BiConsumer<Lake, FaultyProxy> test) throws IOException {
        try (FaultyProxy proxy = new FaultyProxy(server.port());
                Workbench bench = new Workbench(TestingDatabase.withoutSql(
                        server.behind(proxy).output(bench().database().output().projectDirectory(), "parquet")))) {
            test.accept(new Lake(bench), proxy);
        }
    }

    @Test
    void listsMoreThanOnePage() {
        Bucket bucket = lake().bucket();
        List<String> keys =
                IntStream.range(0, 1001).mapToObj(index -> "many/" + index).toList();
        Transfers.each(keys, new Step(), key -> bucket.put(key, new byte[1]));
        assertThat(bucket.list("many/", Depth.ALL, null).next()).isNotNull();
        assertThat(bucket.list("many/", Depth.CHILDREN)).containsExactlyInAnyOrderElementsOf(keys);
        assertThat(bucket.list("", Depth.CHILDREN)).containsExactly("many/");
    }

    @Test
    void servesAsTheWorkersStore(@TempDir Path scratch) {
        Store writer = openStore(server, scratch.resolve("writer"));
        Store reader = openStore(server, scratch.resolve("reader"));
        writer.once("run/step", String.class, folder -> {
            assertDoesNotThrow(() -> Files.writeString(folder.resolve("rows"), "text"));
            return "first";
        });
        assertThat(reader.once("run/step", String.class, _ -> "second")).isEqualTo("first");
        assertThat(reader.files("run/step").resolve("rows")).hasContent("text");
        assertThat(reader.list("run")).containsExactly("run/step");
        reader.delete("run");
        assertThat(writer.mark("run/step", String.class)).isEmpty();
    }

    @Test
    void aMissingBucketIsNotAMissingTable() {
        try (Connector other = bench().connect(bench().database().outputWith(bucketField(), "missing"))) {
            assertFails(
                    ErrorCode.UNREACHABLE, () -> other.table(bench().address("stock"), new Step()), "does not exist");
        }
    }

    @Test
    void saysWhichRightIsMissing() throws IOException {
        proxied((lake, proxy) -> {
            proxy.spoil(request -> request.writes() ? Fault.FORBID : Fault.NONE);
            assertThat(lake.bench().connector().check(new Step())).contains("read but not written");
            assertFails(ErrorCode.PERMISSION_DENIED, () -> lake.land(model("csv", null, false), "SELECT 1 AS id"));
            proxy.spoil(request -> request.writes() ? Fault.NONE : Fault.FORBID);
            assertFails(
                    ErrorCode.PERMISSION_DENIED,
                    () -> lake.bench().connector().check(new Step()),
                    "though it can be written");
        });
    }

    @ParameterizedTest
    @EnumSource(names = {"THROTTLE", "SERVER_ERROR", "CUT_REQUEST", "LOSE_ANSWER"})
    void anUploadOutlastsAPassingFault(Fault fault, @TempDir Path folder) throws IOException {
        Path sent = randomFile(folder, 11 << 20);
        AtomicInteger parts = new AtomicInteger();
        proxied((lake, proxy) -> {
            proxy.spoil(request -> request.bodyBytes() > 1 << 19 && parts.incrementAndGet() == 1 ? fault : Fault.NONE);
            lake.bucket().upload("file", sent);
        });
        assertThat(parts).hasValueGreaterThan(fault == Fault.LOSE_ANSWER ? 1 : 2);
        lake().bucket().download("file", folder.resolve("received"));
        assertThat(Files.mismatch(sent, folder.resolve("received"))).isEqualTo(-1);
    }

    @Test
    void anUploadThatIsCutForGoodLeavesTheOldObject(@TempDir Path folder) throws IOException {
        Path sent = randomFile(folder, 11 << 20);
        lake().write("file", "old");
        proxied((lake, proxy) -> {
            proxy.spoil(request ->
                    request.bodyBytes() > 1 << 19 && request.bodyBytes() < 4 << 20 ? Fault.CUT_REQUEST : Fault.NONE);
            assertFails(ErrorCode.CONNECTION_LOST, () -> lake.bucket().upload("file", sent));
        });
        assertThat(lake().bucket().get("file")).contains("old".getBytes(UTF_8));
    }

    @Test
    void aCommitWhoseAnswerIsLostCountsOnce() throws IOException {
        proxied((lake, proxy) -> {
            Address address = model("csv", null, true);
            lake.land(model("csv", null, false), "SELECT 0 AS id");
            AtomicInteger writes = new AtomicInteger();
            // The first write is the file, and the second the manifest.
            proxy.spoil(request -> request.writes() && writes.incrementAndGet() == 2 ? Fault.LOSE_ANSWER : Fault.NONE);
            lake.land(address, "SELECT 1 AS id");
            writes.set(0);
            Data more = lake.bench().data("SELECT 2 AS id");
            lake.bench().publish(lake.load(address, more, APPEND), more, Feed.DUCK);
            assertThat(lake.read(address)).containsExactly("1", "2");
            assertThat(lake.keys()).containsExactly("stock/*.csv", "stock/*.csv", "stock/.dvt_loads/manifest");
        });
    }

    @Test
    void aDownloadThatIsCutIsNeverTakenForTheObject() throws IOException {
        lake().write("stock.csv", "n\n" + "1\n".repeat(5000));
        Entry object = lake().bucket().find("stock.csv").orElseThrow();
        proxied((lake, proxy) -> {
            proxy.spoil(_ -> Fault.CUT_ANSWER);
            assertFails(ErrorCode.CONNECTION_LOST, () -> lake.bucket().read(object, 0, (int) object.size()));
            assertFails(ErrorCode.CONNECTION_LOST, () -> lake.bucket().get(object.key()));
        });
    }

    @Test
    void fetchesOnlyWhatAReadNeedsAndOnlyOnce() throws IOException {
        String rows = "SELECT range AS id, md5(range::VARCHAR) AS wide, range % 7 AS narrow FROM range(100000)";
        for (String day : List.of("01", "02")) {
            lake().write("sales/day=2024-01-" + day + "/a.parquet", rows, "FORMAT parquet, ROW_GROUP_SIZE 10240");
        }
        long size = lake().bucket().entries("sales/", Depth.ALL).getFirst().size();
        Address sales = bench().address("sales");
        Filter day = new Filter.Term("day", Filter.Operator.EQUAL, List.of("2024-01-02"));
        Filter one = new Filter.All(List.of(day, new Filter.Term("id", Filter.Operator.IN, List.of("50000"))));
        proxied((lake, proxy) -> {
            assertThat(lake.read(sales, one, "wide", "narrow"))
                    .containsExactly(lake.bench().compute("SELECT md5('50000')").getFirst() + "|6");
            assertThat(proxy.takeAnsweredBytes())
                    .as("two footers and a row group")
                    .isLessThan(size / 4);
            assertThat(lake.read(sales, day, "narrow")).hasSize(100_000);
            assertThat(proxy.takeAnsweredBytes()).as("one column").isLessThan(size / 10);
            assertThat(lake.read(sales, day, "day")).hasSize(100_000);
            assertThat(proxy.takeAnsweredBytes()).as("no column").isLessThan(size / 100);
            assertThat(lake.read(sales, day)).hasSize(100_000);
            assertThat(proxy.takeAnsweredBytes()).as("one partition").isBetween(size, size * 11 / 10);
        });
    }

    @Test
    void aLaterRunDownloadsOnlyWhatHasChanged() throws IOException {
        lake().write("logs/a.csv", "n\n" + "1\n".repeat(50_000));
        lake().write("logs/b.csv", "n\n2\n");
        proxied((lake, _) -> assertThat(lake.bench().read("logs")).endsWith("1", "2"));
        lake().write("logs/b.csv", "n\n3\n");
        proxied((lake, proxy) -> {
            assertThat(lake.bench().read("logs")).endsWith("1", "3");
            assertThat(proxy.takeAnsweredBytes()).isLessThan(50_000);
        });
    }
}
