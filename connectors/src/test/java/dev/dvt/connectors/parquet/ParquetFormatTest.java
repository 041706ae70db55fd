package dev.dvt.connectors.parquet;

import static dev.dvt.connectors.testing.Workbench.assertFails;
import static org.assertj.core.api.Assertions.assertThat;

import dev.dvt.connectors.folder.FolderFixture;
import dev.dvt.connectors.lake.TestingPython;
import dev.dvt.federation.connector.Filter;
import dev.dvt.federation.connector.Load;
import dev.dvt.federation.connector.Scan;
import dev.dvt.federation.connector.Step;
import dev.dvt.federation.duck.Duck;
import dev.dvt.federation.error.ErrorCode;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ParquetFormatTest extends FolderFixture {
    /** Columns id, wide DECIMAL(40,2), and the INT96 timestamps whole and finer, of which finer has nanoseconds. */
    private void copyTraps() throws IOException {
        try (InputStream traps = getClass().getResourceAsStream("traps.parquet")) {
            Files.copy(traps, folder.file("traps.parquet"));
        }
    }

    private List<String> read(String table, String... columns) {
        Scan scan = new Scan(List.of(columns), Filter.EVERY_ROW, Scan.Chunking.AUTOMATIC, 1);
        return folder.bench().rows(folder.bench().extract(folder.bench().table(table), scan));
    }

    @Test
    void refusesOnlyTheColumnsThatWouldBeRounded() throws IOException {
        copyTraps();
        assertThat(read("traps", "id", "whole")).containsExactly("1|9999-12-31 23:59:59.999999");
        assertFails(ErrorCode.UNREADABLE_VALUE, () -> read("traps", "wide"), "wide", "DECIMAL(40,2)");
        assertFails(ErrorCode.UNREADABLE_VALUE, () -> read("traps", "finer"), "finer", "123456789");
    }

    @Test
    void unifiesFilesByNameWithoutLoss() throws Exception {
        folder.writeParquet(
                "parts/a.parquet",
                "SELECT 2.5::DECIMAL(3,1) AS n, -1::TINYINT AS i, {x: 1} AS s, DATE '2024-01-02' AS d");
        folder.writeParquet(
                "parts/b.parquet",
                "SELECT TIMESTAMP '2024-01-02 03:04:05' AS d, 'late' AS added, {y: 'z', x: 0.5} AS s,"
                        + " 4000000000::UINTEGER AS i, 6000.375::DECIMAL(7,3) AS N");
        assertThat(folder.read("parts"))
                .containsExactly(
                        "2.500|-1|{'x': 1.0, 'y': NULL}|2024-01-02 00:00:00|NULL",
                        "6000.375|4000000000|{'x': 0.5, 'y': z}|2024-01-02 03:04:05|late");
    }

    @Test
    void refusesAColumnWhoseFilesNoTypeJoins() throws Exception {
        folder.writeParquet("parts/a.parquet", "SELECT 3::BIGINT AS small, 9007199254740993 AS large, [1] AS shape");
        folder.writeParquet("parts/b.parquet", "SELECT 0.5::DOUBLE AS small, 0.5::DOUBLE AS large, true AS shape");
        assertThat(read("parts", "small")).containsExactly("0.5", "3.0");
        assertFails(ErrorCode.UNREADABLE_VALUE, () -> read("parts", "large"), "large", "9007199254740993");
        assertFails(ErrorCode.UNREADABLE_VALUE, () -> read("parts", "shape"), "shape", "b.parquet");
    }

    @Test
    void namesADamagedFile() throws IOException {
        folder.write("broken.parquet", "half a file, and no footer");
        assertFails(ErrorCode.MALFORMED_FILE, () -> folder.read("broken"), "broken.parquet");
    }

    @Test
    void otherToolsSeeNaturalTypes() throws IOException {
        folder.bench().land("totals", "SELECT sum(range) AS total, [sum(range)] AS totals, uuid() AS id FROM range(3)");
        assertThat(folder.bench()
                        .compute("SELECT column_type FROM (DESCRIBE FROM "
                                + Duck.literal(folder.file("totals.parquet").toString()) + ")"))
                .containsExactly("DECIMAL(38,0)", "DECIMAL(38,0)[]", "UUID");
        assertThat(folder.columns("totals")).containsExactly("total HUGEINT", "totals HUGEINT[]", "id UUID");
    }

    @Test
    void aFileThatPyarrowRewroteIsNotDvts() throws IOException {
        Load load = folder.bench().land("stock", "SELECT 1 AS id");
        TestingPython.run(Map.of("file", folder.file("stock.parquet").toString()), """
                import pyarrow.parquet as pq
                pq.write_table(pq.ParquetFile(file).read(), file)
                assert b'dvt.provenance' in pq.read_metadata(file).metadata""");

        assertThat(folder.bench().target().drop(load.address(), new Step())).isFalse();
        assertThat(folder.read("stock")).containsExactly("1");
    }
}
