package dev.dvt.connectors.folder;

import static dev.dvt.connectors.bucket.Lake.model;
import static dev.dvt.connectors.testing.Workbench.assertFails;
import static org.assertj.core.api.Assertions.assertThat;

import dev.dvt.connectors.bucket.Lake;
import dev.dvt.connectors.testing.Data;
import dev.dvt.federation.error.ErrorCode;
import dev.dvt.federation.names.Address;
import java.io.IOException;
import java.nio.file.Files;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FormatsTest extends FolderFixture {
    private static final String AWKWARD = """
            SELECT 1 AS "order id", 0.5::DECIMAL(3,3) AS order_id, 'é' AS "2 €", MAP {2: ['\\x00'::BLOB], 1: NULL} AS by_number,
                MAP {[1, 2]: 'a'} AS by_list, [{moment: TIMESTAMPTZ '2024-01-01 01:02:03+00', sum: 5::HUGEINT, doc: '{"a": 1.10}'::JSON,
                share: 'NaN'::DOUBLE, id: '0a1b2c3d-4e5f-4071-8293-a4b5c6d7e8f9'::UUID}, NULL] AS nested""";

    @ParameterizedTest
    @ValueSource(strings = {"parquet", "csv.gz", "csv.zst", "json.gz", "jsonl", "avro", "ipc"})
    void keepsAwkwardNamesAndNestedValuesOrNoRowAtAll(String format) {
        Lake lake = new Lake(folder.bench());
        Data data = folder.bench().data(AWKWARD);
        for (Address address : List.of(model(format, null, false), model(format, null, false, "2 €"))) {
            lake.land(address, AWKWARD);
            assertThat(lake.read(address)).isEqualTo(folder.bench().rows(data));
            lake.land(address, AWKWARD + " WHERE false");
            assertThat(lake.read(address)).isEmpty();
            assertThat(folder.bench().table("stock").columns()).isEqualTo(data.columns());
        }
    }

    @Test
    void refusesACompressedFileThatIsCutOff() throws IOException {
        for (String format : List.of("csv.gz", "csv.zst")) {
            new Lake(folder.bench())
                    .land(model(format, null, false), "SELECT md5(range::VARCHAR) AS id FROM range(9000)");
            byte[] whole = Files.readAllBytes(folder.file("stock." + format));
            Files.write(folder.file("cut." + format), Arrays.copyOf(whole, whole.length - 3));
            assertFails(ErrorCode.MALFORMED_FILE, () -> folder.read("cut." + format), "cut." + format);
        }
    }
}
