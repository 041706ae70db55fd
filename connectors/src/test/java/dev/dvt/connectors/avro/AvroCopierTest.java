package dev.dvt.connectors.avro;

import static dev.dvt.connectors.testing.Workbench.assertFails;
import static org.assertj.core.api.Assertions.assertThat;

import dev.dvt.connectors.seeds.SeedFixture;
import dev.dvt.federation.connector.SourceTable;
import dev.dvt.federation.error.ErrorCode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import org.apache.avro.Schema;
import org.apache.avro.file.CodecFactory;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.io.DecoderFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AvroCopierTest extends SeedFixture {
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
    ["null","long"] | null | BIGINT | NULL
    ["int","string"] | {"int":7} | VARCHAR | 7
    "float" | 0.1 | FLOAT | 0.1
    "bytes" | "A\\u00ff" | BLOB | A\\xFF
    {"type":"bytes","logicalType":"decimal","precision":5,"scale":2} | "\\u00ff" | DECIMAL(5,2) | -0.01
    {"type":"int","logicalType":"date"} | -1 | DATE | 1969-12-31
    {"type":"long","logicalType":"timestamp-micros"} | -1 | TIMESTAMPTZ | 1969-12-31 23:59:59.999999+00
    {"type":"long","logicalType":"local-timestamp-nanos"} | 1 | TIMESTAMP_NS | 1970-01-01 00:00:00.000000001
    {"type":"array","items":"bytes"} | ["AB"] | BLOB[] | [AB]
    {"type":"map","values":"long"} | {"k":9007199254740993} | MAP(VARCHAR, BIGINT) | {k=9007199254740993}
    {"type":"record","name":"p","fields":[{"name":"x","type":"double"}]} | {"x":0.5} | STRUCT("x" DOUBLE) | {'x': 0.5}
    """)
    void keepsEachValue(String schema, String json, String type, String value) throws IOException {
        SourceTable table = open(avro(schema, json));
        assertThat(columns(table)).containsExactly("the_cell " + type);
        assertThat(read(table)).containsExactly(value);
    }

    @Test
    void refusesAFileThatIsCutOff() throws IOException {
        Path file = avro("\"long\"", "1");
        Files.write(file, Arrays.copyOf(Files.readAllBytes(file), (int) Files.size(file) - 18));
        assertFails(ErrorCode.MALFORMED_FILE, () -> open(file), "Avro");
    }

    private Path avro(String type, String json) throws IOException {
        Schema schema = new Schema.Parser()
                .parse("{\"type\":\"record\",\"name\":\"row\",\"fields\":[{\"name\":\"theCell\",\"type\":" + type
                        + "}]}");
        Path file = seeds.resolve("sample.avro");
        try (DataFileWriter<Object> writer = new DataFileWriter<>(new GenericDatumWriter<>())) {
            writer.setCodec(CodecFactory.snappyCodec()).create(schema, file.toFile());
            writer.append(new GenericDatumReader<>(schema)
                    .read(null, DecoderFactory.get().jsonDecoder(schema, "{\"theCell\":" + json + "}")));
        }
        return file;
    }
}
