package dev.dvt.connectors.bucket;

import static dev.dvt.connectors.bucket.Lake.model;
import static dev.dvt.connectors.testing.Workbench.assertFails;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.dvt.connectors.testing.ConnectorContract;
import dev.dvt.connectors.testing.Data;
import dev.dvt.connectors.testing.Feed;
import dev.dvt.connectors.testing.Gap;
import dev.dvt.federation.connector.Delta;
import dev.dvt.federation.connector.Fidelity;
import dev.dvt.federation.connector.Filter;
import dev.dvt.federation.connector.Landed;
import dev.dvt.federation.connector.Load;
import dev.dvt.federation.connector.Publication;
import dev.dvt.federation.connector.Step;
import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.error.ErrorCode;
import dev.dvt.federation.names.Address;
import dev.dvt.federation.names.Relation;
import dev.dvt.federation.store.Bucket;
import dev.dvt.federation.store.Bucket.Depth;
import dev.dvt.federation.store.Bucket.Entry;
import dev.dvt.federation.types.Kind;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a folder and every cloud's bucket must do, beyond what every connector must. */
public abstract class BucketContract extends ConnectorContract {
    static final Delta APPEND = new Delta(Delta.Strategy.APPEND, List.of(), List.of());

    @Override
    public Set<Gap> gaps() {
        return Set.of(Gap.NO_SQL, Gap.NO_USERS);
    }

    @Override
    public Fidelity pushdown(Kind kind, Filter.Operator operator) {
        return Fidelity.EXACT;
    }

    protected Lake lake() {
        return new Lake(bench());
    }

    protected static Path randomFile(Path folder, int bytes) throws IOException {
        byte[] content = new byte[bytes];
        new Random(bytes).nextBytes(content);
        return Files.write(folder.resolve("random" + bytes), content);
    }

    @Test
    void writesReadsAndDeletesOnlyTheVersionExpected() {
        Bucket bucket = lake().bucket();
        String key = "a b/é+%20&?#.bin";
        assertThat(bucket.find(key)).isEmpty();
        assertThat(bucket.get(key)).isEmpty();
        assertThat(bucket.putIfAbsent(key, "first".getBytes(UTF_8))).isTrue();
        assertThat(bucket.putIfAbsent(key, "rival".getBytes(UTF_8))).isFalse();
        Entry first = bucket.entries("a b/", Depth.CHILDREN).getFirst();
        assertThat(first.key()).isEqualTo(key);
        assertThat(bucket.find(key).map(Entry::version)).contains(first.version());
        assertThat(bucket.read(first, 1, 3)).contains("irs".getBytes(UTF_8));

        assertThat(bucket.putIf(key, "second".getBytes(UTF_8), first.version())).isTrue();
        assertThat(bucket.putIf(key, "rival".getBytes(UTF_8), first.version())).isFalse();
        assertThat(bucket.read(first, 1, 3)).isEmpty();
        bucket.deleteIfUnchanged(first);
        assertThat(bucket.get(key)).contains("second".getBytes(UTF_8));
        bucket.deleteIfUnchanged(bucket.find(key).orElseThrow());
        bucket.delete(List.of(key));
        assertThat(bucket.list("", Depth.ALL)).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 11 << 20})
    void uploadsFilesOfAnySizeOnACondition(int bytes, @TempDir Path folder) throws IOException {
        Bucket bucket = lake().bucket();
        Path sent = randomFile(folder, bytes);
        bucket.put("file", new byte[1]);
        assertThat(bucket.uploadIf("file", sent, null, null)).isFalse();
        assertThat(bucket.uploadIf(
                        "file", sent, bucket.find("file").orElseThrow().version(), "digest"))
                .isTrue();
        assertThat(bucket.find("file").orElseThrow().digest())
                .isEqualTo(bucket.file("file").isPresent() ? null : "digest");
        assertThat(bucket.download("file", folder.resolve("received"))).isTrue();
        assertThat(Files.mismatch(sent, folder.resolve("received"))).isEqualTo(-1);
    }

    @Test
    void saysThatItCanBeReadAndWritten() {
        lake().write("orders.csv", "n\n1\n");
        assertThat(bench().connector().check(new Step())).endsWith("can be read and written");
        assertThat(lake().keys()).containsExactly("orders.csv");
    }

    @Test
    void readsAStemAFolderOrAGlob() {
        lake().write("orders.csv", "n\n1\n");
        lake().write("orders_old.csv", "n\n2\n");
        lake().write("sales/year=2023/a.parquet", "SELECT 1::SMALLINT AS n", "FORMAT parquet");
        lake().write("sales/year=2024/a.parquet", "SELECT 'x' AS added, 2.5 AS n", "FORMAT parquet");
        lake().write("sales/_SUCCESS", "");
        lake().write("logs/a.jsonl.gz", "SELECT 1 AS n", "FORMAT json, COMPRESSION gzip");
        lake().write("logs/b.csv.zst", "SELECT 2 AS n", "FORMAT csv, COMPRESSION zstd");

        assertThat(bench().read("orders")).containsExactly("1");
        assertThat(bench().read("orders*.csv")).containsExactly("1", "2");
        assertThat(bench().read("sales")).containsExactly("1.0|2023|NULL", "2.5|2024|x");
        assertThat(bench().read("sales/*=2024/*")).containsExactly("x|2.5|2024");
        assertThat(bench().read("logs/a")).containsExactly("1");
        assertThat(bench().read("logs/*.zst")).containsExactly("2");
        assertThat(bench().connector().tables(null, new Step()))
                .extracting(Relation::name)
                .containsExactly("logs", "orders", "orders_old", "sales");
        assertFails(ErrorCode.AMBIGUOUS_SOURCE, () -> bench().read("logs"), "a.jsonl.gz", "b.csv.zst");
        assertFails(ErrorCode.TABLE_NOT_FOUND, () -> bench().read("order"), "order.csv");
        assertFails(ErrorCode.TABLE_NOT_FOUND, () -> bench().read("../orders"), "leads out of");
    }

    @Test
    void aBadFileIsNamedByItsPlace() {
        lake().write("bad/rows.csv", "a,b\n1,2\n1,2,3\n");
        lake().write("cut.csv.gz", "no gzip");
        assertFails(
                ErrorCode.MALFORMED_FILE,
                () -> bench().read("bad"),
                lake().bucket().location() + "/bad/rows.csv");
        assertFails(
                ErrorCode.MALFORMED_FILE,
                () -> bench().read("cut"),
                lake().bucket().location() + "/cut.csv.gz");
    }

    @Test
    void aRebuildInAnyFormLeavesOnlyItsOwnNewFilesAndThoseOfOthers() {
        lake().write("stock/notes.txt", "theirs");
        lake().write("stockpile.csv", "n\n1\n");
        String rows = "SELECT range AS id, range % 2 AS shop FROM range(3)";
        Map<Address, List<String>> forms = new LinkedHashMap<>();
        forms.put(model("csv.gz", null, false), List.of(".dvt_loads/*", "stock.csv.gz"));
        forms.put(
                model("parquet", null, false, "shop"),
                List.of("stock/.dvt_loads/manifest", "stock/shop=0/*.parquet", "stock/shop=1/*.parquet"));
        forms.put(model("jsonl", null, true), List.of("stock/*.jsonl", "stock/.dvt_loads/manifest"));
        forms.put(model("avro", null, false), List.of(".dvt_loads/*", "stock.avro"));
        forms.forEach((address, keys) -> {
            lake().land(address, rows.replace("(3)", "(4)"));
            Publication publication = lake().land(address, rows);
            assertThat(lake().keys())
                    .containsExactlyInAnyOrderElementsOf(
                            Stream.concat(keys.stream(), Stream.of("stock/notes.txt", "stockpile.csv"))
                                    .toList());
            assertThat(lake().read(address)).isEqualTo(bench().read("stock")).containsExactly("0|0", "1|1", "2|0");
            assertThat(bench().target().inspect(address, new Step()).orElseThrow())
                    .extracting(Landed::rows, Landed::publication)
                    .containsExactly(3L, publication);
        });
        assertThat(bench().target().drop(model("parquet", null, false), new Step()))
                .isTrue();
        assertThat(lake().keys()).containsExactly("stock/notes.txt", "stockpile.csv");
    }

    @Test
    void anAppendAddsFilesOnceAndNeverBesideARival() {
        Address address = model("parquet", "marts/eu", true, "shop");
        lake().land(address, "SELECT 1 AS id, 'a' AS shop, 5 AS amount");
        assertThat(bench().target().applies(address, APPEND, new Step())).isTrue();
        Data more = bench().data("SELECT 2 AS id, 'b/c %' AS shop");
        Load load = lake().load(address, more, APPEND);
        Load rival = lake().load(address, more, APPEND);

        assertThat(bench().publish(load, more, Feed.SLICES)).isEqualTo(load.publication(1));
        assertThat(bench().publish(load, more, Feed.DUCK)).isEqualTo(load.publication(1));
        assertFails(ErrorCode.SUPERSEDED, () -> bench().publish(rival, more, Feed.DUCK));
        assertThat(lake().read(address)).containsExactly("1|a|5", "2|b/c %|NULL");
        assertThat(lake().keys())
                .containsExactly(
                        "marts/eu/stock/.dvt_loads/manifest",
                        "marts/eu/stock/shop=a/*.parquet",
                        "marts/eu/stock/shop=b%2Fc%20%25/*.parquet");
        assertThat(bench().target().drop(address, new Step())).isTrue();
        assertThat(lake().keys()).isEmpty();
    }

    @Test
    void racingLoadsOfAFolderShowAReaderOnlyWholeResults() throws Exception {
        Address address = model("parquet", null, false, "shop");
        String rows = "SELECT range AS id, range %% 3 AS shop, %d AS version FROM range(3)";
        lake().land(address, rows.formatted(0));
        try (ExecutorService threads = Executors.newCachedThreadPool()) {
            List<Future<?>> loads = new ArrayList<>();
            for (int version = 1; version <= 4; version++) {
                Data data = bench().data(rows.formatted(version));
                Load load = lake().load(address, data, null);
                loads.add(threads.submit(() -> {
                    try {
                        bench().publish(load, data, Feed.DUCK);
                    } catch (DvtException lost) {
                        assertThat(lost.code()).isEqualTo(ErrorCode.SUPERSEDED);
                    }
                }));
            }
            while (!loads.stream().allMatch(Future::isDone)) {
                assertThat(String.join("", lake().read(address, Filter.EVERY_ROW, "version")))
                        .matches("(\\d)\\1\\1");
            }
            for (Future<?> load : loads) {
                load.get();
            }
        }
        assertThat(lake().read(address, Filter.EVERY_ROW, "version")).containsExactly("4", "4", "4");
        assertThat(lake().keys()).hasSize(4);
    }
}
