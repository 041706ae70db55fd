package dev.dvt.connectors.json;

import static dev.dvt.connectors.testing.Workbench.assertFails;
import static org.assertj.core.api.Assertions.assertThat;

import dev.dvt.connectors.seeds.SeedFixture;
import dev.dvt.federation.connector.SourceTable;
import dev.dvt.federation.error.ErrorCode;
import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class JsonReaderTest extends SeedFixture {
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
    12345678901234567890123            | DECIMAL(38,0)  | 12345678901234567890123
    0.12345678901234567890             | DECIMAL(38,20) | 0.12345678901234567890
    1e5                                | INTEGER        | 100000
    1.234                              | DOUBLE         | 1.234
    1e400                              | VARCHAR        | 1e400
    "1.10"                             | VARCHAR        | 1.10
    "true"                             | VARCHAR        | true
    "fedcba9876543210fedcba9876543210" | VARCHAR        | fedcba9876543210fedcba9876543210
    "2024-01-31"                       | DATE           | 2024-01-31
    "01/02/2024"                       | VARCHAR        | 01/02/2024
    {"a": [1.10, null]}                | JSON           | {"a":[1.10,null]}
    """)
    void keepsEachValue(String json, String type, String value) throws IOException {
        SourceTable table = open(write("sample.json", "\uFEFF[{\"Cell\": " + json + "}, {}]"));
        assertThat(columns(table)).containsExactly("cell " + type);
        assertThat(read(table)).containsExactly(value, "NULL");
    }

    @Test
    void takesPythonsNaN() throws IOException {
        assertThat(read(open(write("sample.jsonl", "{\"n\": NaN}{\"n\": -Infinity}{\"n\": 0.5}"))))
                .containsExactly("nan", "-inf", "0.5");
    }

    @Test
    void aLateKeyOrValueCounts() throws IOException {
        SourceTable table = open(write(
                "late.jsonl",
                "{\"n\": 1, \"m\": 1}\n\n".repeat(3000) + "{\"rare\": \"x\\u0000\\ny\", \"n\": 3.25, \"m\": \"\"}"));
        assertThat(read(table)).hasSize(3001).startsWith("1.0|1|NULL").endsWith("3.25||x\0\ny");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
    {"a": 1, "a": 2} | Duplicate field 'a'
    [{"a": 1}        | line 1
    [1]              | no object
    []               | no key
    {"a": "\\ud800"} | column a
    """)
    void namesWhatItCannotRead(String json, String cause) {
        assertFails(ErrorCode.MALFORMED_FILE, () -> open(write("sample.json", json)), cause);
    }
}
