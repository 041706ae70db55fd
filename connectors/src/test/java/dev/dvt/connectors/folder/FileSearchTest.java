package dev.dvt.connectors.folder;

import static dev.dvt.connectors.testing.Workbench.assertFails;
import static org.assertj.core.api.Assertions.assertThat;

import dev.dvt.federation.error.ErrorCode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class FileSearchTest extends FolderFixture {
    @Test
    void findsAFileByItsStemOrWholeName() throws IOException {
        folder.write("orders.CSV", "n\n1\n");
        folder.write("orders.2023.csv", "n\n2\n");
        folder.write("odd [1]*.csv", "n\n3\n");
        folder.write("odd 1x.csv", "n\n4\n");
        assertThat(folder.read("orders")).containsExactly("1");
        assertThat(folder.read("orders.2023")).containsExactly("2");
        assertThat(folder.read("orders.2023.csv")).containsExactly("2");
        assertThat(folder.read("odd [1]*")).containsExactly("3");
    }

    @Test
    void namesTheFilesThatShareAStem() throws Exception {
        folder.write("orders.csv", "n\n1\n");
        folder.writeParquet("orders.parquet", "SELECT 2 AS n");
        assertFails(ErrorCode.AMBIGUOUS_SOURCE, () -> folder.read("orders"), "orders.csv", "orders.parquet");
        assertFails(ErrorCode.AMBIGUOUS_SOURCE, () -> folder.read("*"), "orders.csv", "orders.parquet");
        assertFails(ErrorCode.TABLE_NOT_FOUND, () -> folder.read("order"), "order.csv", "order.parquet");
    }

    @Test
    void matchesGlobsAtAnyDepth() throws IOException {
        folder.write("logs/a.csv", "n\n1\n");
        folder.write("logs/old/b.CSV", "n\n2\n");
        folder.write("logs/.hidden.csv", "n\n3\n");
        assertThat(folder.read("logs/*.csv")).containsExactly("1");
        assertThat(folder.read("logs/**/*.csv")).containsExactly("1", "2");
        assertFails(ErrorCode.TABLE_NOT_FOUND, () -> folder.read("logs/[a"), "logs/[a");
    }

    @Test
    void takesPartitionsFromFoldersWithoutChangingThem() throws IOException {
        folder.write("sales/year=2023/shop=007/day=2023-05-06/a.csv", "n\n1\n");
        folder.write("sales/year=2024/shop=a%2Fb+c/day=__HIVE_DEFAULT_PARTITION__/a.csv", "n\n2\n");
        folder.write("sales/_SUCCESS", "");
        folder.write("sales/_temporary/a.csv", "n\n3\n");
        assertThat(folder.columns("sales")).containsExactly("n BIGINT", "year BIGINT", "shop VARCHAR", "day DATE");
        assertThat(folder.read("sales")).containsExactly("1|2023|007|2023-05-06", "2|2024|a/b+c|NULL");
    }

    @Test
    void readsMorePartitionsThanAStatementMayNest() throws IOException {
        for (int part = 0; part < 1100; part++) {
            folder.write("sales/part=" + part + "/a.csv", "n\n1\n");
        }
        assertThat(folder.read("sales")).hasSize(1100).doesNotHaveDuplicates();
    }

    @Test
    void noNameLeavesTheFolder() throws IOException {
        Path outside = Files.writeString(project.resolve("outside.csv"), "n\n1\n");
        folder.write("inside/a.csv", "n\n1\n");
        for (String name : List.of("../outside", "inside/../../*.csv", outside.toString())) {
            assertFails(ErrorCode.TABLE_NOT_FOUND, () -> folder.read(name), "leads out of");
        }
        assertFails(ErrorCode.INVALID_RELATION_NAME, () -> folder.bench().land("../outside", "SELECT 1"));
        assertFails(ErrorCode.INVALID_OUTPUT, () -> new TestingFolder(project, Map.of("prefix", "../x")), "prefix");
    }

    @Test
    void refusesOtherFormatsRatherThanLeaveRowsOut() throws Exception {
        folder.write("events.orc", "{}");
        folder.write("mixed/a.csv", "n\n1\n");
        folder.write("mixed/b.csv.bz2", "");
        folder.write("delta/_delta_log/0.json", "{}");
        folder.writeParquet("delta/a.parquet", "SELECT 1");
        assertFails(ErrorCode.NOT_SUPPORTED, () -> folder.read("events"), "events.orc");
        assertFails(ErrorCode.NOT_SUPPORTED, () -> folder.read("mixed"), "b.csv.bz2");
        assertFails(ErrorCode.NOT_SUPPORTED, () -> folder.read("delta/*.parquet"), "Delta");
        try (TestingFolder xlsx = new TestingFolder(project, Map.of("format", "xlsx"))) {
            assertFails(ErrorCode.NOT_SUPPORTED, () -> xlsx.bench().land("stock", "SELECT 1"), "xlsx");
        }
    }

    @Test
    void refusesTheFilesWithinATableThatKeepsALog() throws IOException {
        folder.write("delta/_delta_log/0.json", "{}");
        folder.write("delta/day=1/a.parquet", "");
        folder.write("ice/metadata/v1.metadata.json", "{}");
        folder.write("ice/data/day=1/a.parquet", "");
        for (String source : List.of("delta/day=1", "delta/day=1/*.parquet")) {
            assertFails(ErrorCode.NOT_SUPPORTED, () -> folder.read(source), "Delta table");
        }
        for (String source : List.of("ice", "ice/data", "ice/data/day=1/*", "i*/**/*.parquet")) {
            assertFails(ErrorCode.NOT_SUPPORTED, () -> folder.read(source), "Iceberg table");
        }
    }
}
