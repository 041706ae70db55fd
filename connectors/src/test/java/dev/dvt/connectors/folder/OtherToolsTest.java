package dev.dvt.connectors.folder;

import static dev.dvt.connectors.bucket.Lake.model;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.dvt.connectors.bucket.Lake;
import dev.dvt.connectors.testing.LocalServer;
import dev.dvt.federation.connector.Filter;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

/** pyarrow, fastavro and Python's own modules read what DVT wrote, and the other way round. */
class OtherToolsTest extends FolderFixture {
    /** The rows of other_tools.py. */
    private static final String ROWS = """
            SELECT 1::BIGINT AS id, 'a/b é' AS shop, true AS open, 0.1::DOUBLE AS share, '-1234567890123456789.05'::DECIMAL(21,2) AS price,
                DATE '1969-12-31' AS day, TIMESTAMPTZ '2024-02-29 01:02:03.000004+00' AS moment, 'it''s, "so"' || chr(10) || '🎉' AS label,
                '\\x00\\xFF'::BLOB AS bytes, [1, NULL]::BIGINT[] AS list, {n: 2::BIGINT} AS record, 7::HUGEINT AS total
            UNION ALL SELECT 2, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL""";

    private static final List<String> FORMATS =
            List.of("parquet", "ipc", "avro", "json", "jsonl", "jsonl.gz", "csv", "csv.zst");

    @Test
    void agreeWithDvtInBothDirections() throws Exception {
        Lake lake = new Lake(folder.bench());
        FORMATS.forEach(format -> lake.land(model(format, "ours/" + format + "/", false), ROWS));
        lake.land(model("parquet", "ours/partitioned", false, "shop"), ROWS);

        Process python = new ProcessBuilder(
                        LocalServer.program("uv", List.of(LocalServer.installed("uv/bin"))),
                        "run",
                        "--quiet",
                        "--script",
                        Path.of(getClass().getResource("other_tools.py").toURI())
                                .toString(),
                        project.resolve("lake").toString())
                .redirectErrorStream(true)
                .start();
        String said = new String(python.getInputStream().readAllBytes(), UTF_8);
        assertThat(python.waitFor()).as(said).isZero();

        for (String format : FORMATS) {
            boolean isText = format.matches("json.*|csv.*");
            String rows = isText ? "SELECT * EXCLUDE (bytes, list, record) FROM (" + ROWS + ")" : ROWS;
            assertThat(folder.read("theirs." + format))
                    .as(format)
                    .isEqualTo(folder.bench().rows(folder.bench().data(rows)));
        }
        assertThat(lake.read(folder.bench().address("partitioned"), Filter.EVERY_ROW, "id", "shop"))
                .containsExactly("1|a/b é", "2|NULL");
    }
}
