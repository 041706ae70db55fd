package dev.dvt.connectors.folder;

import static dev.dvt.connectors.bucket.Lake.model;
import static dev.dvt.connectors.testing.Workbench.assertFails;
import static org.assertj.core.api.Assertions.assertThat;

import dev.dvt.connectors.bucket.Lake;
import dev.dvt.connectors.testing.Data;
import dev.dvt.connectors.testing.Feed;
import dev.dvt.federation.connector.Delta;
import dev.dvt.federation.connector.Filter;
import dev.dvt.federation.connector.Load;
import dev.dvt.federation.connector.Publication;
import dev.dvt.federation.connector.Step;
import dev.dvt.federation.connector.Target;
import dev.dvt.federation.error.ErrorCode;
import dev.dvt.federation.names.Address;
import dev.dvt.federation.names.Relation;
import dev.dvt.federation.store.Bucket;
import dev.dvt.federation.store.LocalFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Where a model lands, and what becomes of its folder in other hands. */
class ModelFolderTest extends FolderFixture {
    private static final Address BY_SHOP = model("csv", null, true, "SHOP");
    private static final String SHOPS = "SELECT * FROM (VALUES (1, 'a'), (2, 'b')) t(id, shop)";

    private Lake lake() {
        return new Lake(folder.bench());
    }

    private Path part(String shop) throws IOException {
        return LocalFiles.children(folder.file("stock/shop=" + shop)).getFirst();
    }

    @Test
    void aPathIsAFolderOrOneFileWithinTheOutput() {
        lake().land(model(null, "out/v1.2", false), "SELECT 1 AS id");
        lake().land(model(null, "out/latest.jsonl.gz", true), "SELECT 2 AS id");
        assertThat(lake().keys()).containsExactly("out/.dvt_loads/*", "out/latest.jsonl.gz", "out/v1.2/stock.parquet");
        assertThat(lake().read(model(null, "out/latest.jsonl.gz", true))).containsExactly("2");

        for (String path : List.of(
                "../out",
                "a/../../out",
                "/tmp/out",
                "s3://other/out",
                "a\\b",
                "a*",
                ".dvt_loads",
                "out.orc",
                "out.csv")) {
            assertFails(
                    ErrorCode.INVALID_MODEL_SETTING,
                    () -> lake().land(model("parquet", path, false), "SELECT 1 AS id"),
                    path);
        }
        assertFails(
                ErrorCode.INVALID_MODEL_SETTING,
                () -> lake().land(model(null, "out.csv", false, "shop"), SHOPS),
                "partition_by");
    }

    @Test
    void partitionsKeepEveryValueAndItsType() {
        Address address = model("parquet", null, false, "shop", "day", "open");
        String rows =
                "SELECT unnest(['', 'NULL', NULL, '007', '../a', 'é=%41 ']) AS shop, DATE '2024-02-29' AS day, 1::TINYINT AS id, true AS open";
        lake().land(address, rows);
        assertThat(lake().read(address))
                .isEqualTo(folder.bench().rows(folder.bench().data(rows)));
        assertThat(lake().read(address, new Filter.Term("shop", Filter.Operator.EQUAL, List.of("NULL")), "shop"))
                .hasSize(1);
        assertThat(folder.columns("stock")).containsExactly("shop VARCHAR", "day DATE", "id TINYINT", "open BOOLEAN");
    }

    @Test
    void refusesPartitionsThatMakeNoSense() {
        Address address = model("parquet", null, false, "shop");
        assertFails(ErrorCode.INVALID_MODEL_SETTING, () -> lake().land(address, "SELECT 1 AS id"), "shop");
        assertFails(ErrorCode.INVALID_MODEL_SETTING, () -> lake().land(address, "SELECT 1 AS shop"), "no column");
        assertFails(
                ErrorCode.INVALID_MODEL_SETTING,
                () -> lake().land(address, "SELECT 1 AS id, 0.5::DOUBLE AS shop"),
                "DOUBLE");
        assertFails(
                ErrorCode.INVALID_MODEL_SETTING,
                () -> lake().land(address, "SELECT 1 AS id, range AS shop FROM range(10001)"),
                "10000");
        assertFails(
                ErrorCode.UNLANDABLE_VALUE,
                () -> lake().land(address, "SELECT 1 AS id, repeat('x', 300) AS shop"),
                "shop");
        assertThat(lake().keys()).isEmpty();
    }

    @Test
    void theFilesOfAKilledLoadAreNeverReadAndGoWithTheNext() throws IOException {
        lake().land(BY_SHOP, SHOPS);
        Path orphan = part("a").resolveSibling(part("b").getFileName());
        Files.copy(part("a"), orphan);
        assertThat(lake().read(BY_SHOP)).isEqualTo(folder.read("stock")).containsExactly("1|a", "2|b");

        Files.delete(folder.file("stock/.dvt_loads/manifest"));
        assertFails(ErrorCode.TABLE_NOT_FOUND, () -> folder.read("stock"));
        lake().land(model("csv", null, false), SHOPS);
        assertThat(lake().keys()).containsExactly(".dvt_loads/*", "stock.csv");
    }

    @Test
    void aRetryDeletesWhatItsLoadDiedBeforeDeletingAndNoRivalsFile() throws IOException {
        lake().land(BY_SHOP, SHOPS);
        Path old = part("a");
        Data data = folder.bench().data("SELECT 3 AS id, 'c' AS shop");
        Load load = lake().load(BY_SHOP, data, null);
        folder.bench().publish(load, data, Feed.DUCK);
        folder.write("stock/shop=a/" + old.getFileName(), "id\n1\n");
        folder.write("stock/shop=d/" + old.getFileName(), "id\n4\n");

        folder.bench().publish(load, data, Feed.DUCK);
        assertThat(lake().keys())
                .containsExactly("stock/.dvt_loads/manifest", "stock/shop=c/*.csv", "stock/shop=d/*.csv");
    }

    @Test
    void aSourceReadsWhatOthersAddedAndARefDoesNot() throws IOException {
        lake().land(BY_SHOP, SHOPS);
        folder.write("stock/shop=c/theirs.csv", "id\n3\n");
        assertThat(lake().read(BY_SHOP)).containsExactly("1|a", "2|b");
        assertThat(folder.read("stock")).containsExactly("1|a", "2|b", "3|c");
    }

    @Test
    void aDeletedFileTakesItsRowsAlongAndAnEditedOneIsRefused() throws IOException {
        lake().land(BY_SHOP, SHOPS);
        Files.delete(part("a"));
        assertThat(lake().read(BY_SHOP)).containsExactly("2|b");
        Files.writeString(part("b"), "id\n22\n");
        assertFails(ErrorCode.MALFORMED_FILE, () -> lake().read(BY_SHOP), "edited");
        Files.delete(part("b"));
        assertThat(folder.bench().target().standing(BY_SHOP, new Step())).isEmpty();
    }

    @Test
    void takesOnlyAppendsToAFolderOfTheSameShape() {
        Delta append = new Delta(Delta.Strategy.APPEND, List.of(), List.of());
        Target target = folder.bench().target();
        lake().land(model("csv", null, false), SHOPS);
        assertThat(target.applies(BY_SHOP, append, new Step())).isFalse();
        lake().land(BY_SHOP, SHOPS);
        assertThat(target.applies(BY_SHOP, append, new Step())).isTrue();
        assertThat(target.applies(BY_SHOP, new Delta(Delta.Strategy.MERGE, List.of("id"), List.of()), new Step()))
                .isFalse();
        assertThat(target.applies(model("avro", null, true, "shop"), append, new Step()))
                .isFalse();
        assertThat(target.applies(model("csv", null, true), append, new Step())).isFalse();
    }

    private static Address export(String path) {
        return new Address(
                "lake", new Relation(null, null, "export"), null, new Address.Filing(path, List.of(), false));
    }

    @Test
    void aFileLeavesTheTableOfItsStemAlone() {
        Address table = model("delta", null, false);
        lake().land(table, "SELECT 1 AS id");
        assertFails(ErrorCode.TABLE_NOT_FOUND, () -> lake().read(export("stock.csv")));
        lake().land(export("stock.csv"), "SELECT 2 AS id");
        assertThat(lake().read(export("stock.csv"))).containsExactly("2");
        assertThat(folder.bench().target().drop(export("stock.csv"), new Step()))
                .isTrue();
        assertThat(lake().read(table)).containsExactly("1");
    }

    @Test
    void anotherModelsSidecarStaysHoweverOld() throws IOException {
        Publication first = lake().land(export("today.csv"), "SELECT '7' AS code");
        for (String key : lake().bucket().list(".dvt_loads/", Bucket.Depth.ALL)) {
            Files.setLastModifiedTime(folder.file(key), FileTime.fromMillis(0));
        }
        lake().land(model(null, "today.parquet", false), "SELECT 1 AS id");
        assertThat(folder.bench().target().lastPublication(export("today.csv"), new Step()))
                .contains(first);
    }

    @Test
    void aPathAddsNoColumn() {
        Address address = model("parquet", "exports/dt=2027-01-08", false);
        lake().land(address, "SELECT 1 AS id");
        assertThat(lake().read(address)).containsExactly("1");
        assertThat(folder.bench()
                        .target()
                        .standing(address, new Step())
                        .orElseThrow()
                        .columns())
                .hasSize(1);
        assertThat(folder.read("exports")).containsExactly("1|2027-01-08");
    }

    @Test
    void aSourceAboveOrWithinAModelReadsOnlyWhatIsPublished() throws IOException {
        Address address = model("csv", "marts", true, "shop");
        lake().land(model("csv", "marts", false), "SELECT 0 AS id");
        Map<String, byte[]> older = new HashMap<>();
        lake().bucket()
                .list("", Bucket.Depth.ALL)
                .forEach(key -> older.put(key, lake().bucket().get(key).orElseThrow()));
        lake().land(address, "SELECT 1 AS id, 'a' AS shop");
        Path old = LocalFiles.children(folder.file("marts/stock/shop=a")).getFirst();
        lake().land(address, "SELECT 2 AS id, 'a' AS shop");
        Files.writeString(old, "id\n1\n");
        older.forEach(lake().bucket()::put);

        for (String source : List.of("marts", "marts/**/*.csv", "marts/stock/shop=a", "marts/stock/shop=a/*.csv")) {
            assertThat(folder.read(source)).as(source).containsExactly("2|a");
        }
    }

    @Test
    void aKilledDropOfATableIsFinishedByARebuildOrARetract() throws IOException {
        Address file = model("parquet", null, false);
        for (boolean retracts : List.of(true, false)) {
            lake().land(model("delta", null, false), "SELECT 1 AS id");
            folder.write("stock/_delta_log/_dropped_by_dvt", "");
            if (retracts) {
                assertThat(folder.bench().target().drop(file, new Step())).isTrue();
            } else {
                lake().land(file, "SELECT 2 AS id");
            }
            assertThat(lake().keys()).isEqualTo(retracts ? List.of() : List.of("stock.parquet"));
        }
    }
}
