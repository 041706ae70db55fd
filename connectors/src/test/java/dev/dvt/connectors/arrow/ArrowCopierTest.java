package dev.dvt.connectors.arrow;

import static dev.dvt.connectors.testing.Workbench.assertFails;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.dvt.connectors.seeds.SeedFixture;
import dev.dvt.federation.connector.SourceTable;
import dev.dvt.federation.error.ErrorCode;
import dev.dvt.federation.types.Batches;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.arrow.compression.CommonsCompressionFactory;
import org.apache.arrow.vector.DurationVector;
import org.apache.arrow.vector.IntVector;
import org.apache.arrow.vector.VarCharVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.compression.CompressionUtil;
import org.apache.arrow.vector.dictionary.Dictionary;
import org.apache.arrow.vector.dictionary.DictionaryProvider;
import org.apache.arrow.vector.ipc.ArrowFileWriter;
import org.apache.arrow.vector.ipc.ArrowStreamWriter;
import org.apache.arrow.vector.ipc.ArrowWriter;
import org.apache.arrow.vector.ipc.message.IpcOption;
import org.apache.arrow.vector.types.TimeUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.DictionaryEncoding;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.apache.arrow.vector.types.pojo.Schema;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ArrowCopierTest extends SeedFixture {
    @ParameterizedTest
    @ValueSource(strings = {"sample.feather", "sample.ipc"})
    void readsBothForms(String name) throws IOException {
        SourceTable table = open(arrow(name, 1_000));
        assertThat(columns(table)).containsExactly("wait_time INTERVAL");
        assertThat(read(table)).containsExactly("00:00:00.000001", "NULL", "00:00:00.000001", "NULL");
    }

    @Test
    void decodesADictionary() throws IOException {
        Path file = seeds.resolve("towns.arrow");
        DictionaryEncoding encoding = new DictionaryEncoding(1, false, new ArrowType.Int(32, true));
        try (VarCharVector towns = new VarCharVector("towns", Batches.allocator());
                IntVector codes = new IntVector(
                        "town", new FieldType(true, encoding.getIndexType(), encoding), Batches.allocator());
                FileChannel out = FileChannel.open(file, StandardOpenOption.CREATE, StandardOpenOption.WRITE)) {
            towns.setSafe(0, "north".getBytes(UTF_8));
            towns.setValueCount(1);
            codes.setSafe(1, 0);
            codes.setValueCount(2);
            try (ArrowWriter writer = new ArrowFileWriter(
                    VectorSchemaRoot.of(codes),
                    new DictionaryProvider.MapDictionaryProvider(new Dictionary(towns, encoding)),
                    out)) {
                writer.writeBatch();
            }
        }
        assertThat(read(open(file))).containsExactly("NULL", "north");
    }

    @Test
    void refusesWhatItWouldChange() throws IOException {
        assertFails(ErrorCode.UNREADABLE_VALUE, () -> open(arrow("fine.arrow", 1_001)), "Wait Time");
        Path file = arrow("cut.ipc", 1_000);
        Files.write(file, Arrays.copyOf(Files.readAllBytes(file), (int) Files.size(file) - 20));
        assertFails(ErrorCode.MALFORMED_FILE, () -> open(file), "Arrow");
        assertFails(ErrorCode.MALFORMED_FILE, () -> open(write("text.arrow", "a,b")), "Arrow");
    }

    private Path arrow(String name, long nanoseconds) throws IOException {
        Path file = seeds.resolve(name);
        Schema schema = new Schema(List.of(Field.nullable("Wait Time", new ArrowType.Duration(TimeUnit.NANOSECOND))));
        try (VectorSchemaRoot batch = VectorSchemaRoot.create(schema, Batches.allocator());
                FileChannel out = FileChannel.open(file, StandardOpenOption.CREATE, StandardOpenOption.WRITE);
                ArrowWriter writer = name.endsWith(".ipc")
                        ? new ArrowStreamWriter(batch, null, out)
                        : new ArrowFileWriter(
                                batch,
                                null,
                                out,
                                Map.of(),
                                IpcOption.DEFAULT,
                                CommonsCompressionFactory.INSTANCE,
                                CompressionUtil.CodecType.LZ4_FRAME)) {
            for (int round = 0; round < 2; round++) {
                batch.allocateNew();
                ((DurationVector) batch.getVector(0)).set(0, nanoseconds);
                batch.setRowCount(2);
                writer.writeBatch();
            }
        }
        return file;
    }
}
