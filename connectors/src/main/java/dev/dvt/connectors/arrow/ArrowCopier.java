package dev.dvt.connectors.arrow;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.dvt.connectors.files.CopiedFormat;
import dev.dvt.connectors.files.DataFile;
import dev.dvt.connectors.files.DuckColumn;
import dev.dvt.connectors.files.FileErrors;
import dev.dvt.federation.connector.Step;
import dev.dvt.federation.duck.Duck;
import dev.dvt.federation.duck.DuckSession;
import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.error.ErrorCode;
import dev.dvt.federation.names.Naming;
import dev.dvt.federation.names.Relation;
import dev.dvt.federation.types.Batches;
import dev.dvt.federation.types.DataType;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.arrow.c.ArrowArrayStream;
import org.apache.arrow.c.Data;
import org.apache.arrow.compression.CommonsCompressionFactory;
import org.apache.arrow.vector.DurationVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.IntervalMonthDayNanoVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowFileReader;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.ipc.ArrowStreamReader;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.util.ValueVectorUtility;

/** Copies Arrow IPC, in its file or its stream form, to Parquet. */
public final class ArrowCopier implements CopiedFormat.Copier {
    private static final byte[] FILE_MAGIC = "ARROW1".getBytes(UTF_8);
    private static final byte[] STREAM_MAGIC = {-1, -1, -1, -1};
    private static final int NANOSECONDS_A_MICROSECOND = 1000;

    @Override
    public DataFile copy(Path file, Path copy, DuckSession session, Step step) {
        try {
            List<String> names = check(file, step);
            String view = Naming.newStagingName(new Relation(null, null, "arrow"));
            try (ArrowReader reader = open(file);
                    ArrowArrayStream stream = ArrowArrayStream.allocateNew(Batches.allocator())) {
                Data.exportArrayStream(Batches.allocator(), reader, stream);
                session.connection().registerArrowStream(view, stream);
                try {
                    return write(file, names, view, copy, session);
                } finally {
                    session.execute("read " + file, "DROP VIEW IF EXISTS " + view);
                }
            }
        } catch (IOException | RuntimeException failure) {
            throw FileErrors.damaged(file, "Arrow", failure);
        }
    }

    private static DataFile write(Path file, List<String> names, String view, Path copy, DuckSession session) {
        List<DuckColumn> columns = new ArrayList<>();
        List<String> carried = new ArrayList<>();
        for (String declaration : session.query("read " + file, "DESCRIBE " + view, row -> row.getString(2))) {
            int position = columns.size();
            DuckColumn stored = DuckColumn.declared(names.get(position), declaration, "#" + (position + 1));
            DataType type = stored.column().type();
            carried.add(DuckColumn.cast(stored.value(), type.carrierSql()) + " AS " + Batches.fieldName(position));
            columns.add(
                    stored.isUntyped()
                            ? stored
                            : new DuckColumn(
                                    stored.column(), DuckColumn.cast(Batches.fieldName(position), type.sql())));
        }
        session.execute(
                "read " + file,
                "COPY (SELECT " + String.join(", ", carried) + " FROM " + view + ") TO " + Duck.literal(copy.toString())
                        + " (FORMAT parquet)");
        return new DataFile(copy, new DataFile.Reader("read_parquet", "can_have_nan = true", columns));
    }

    /** Reads every batch, since DuckDB would trust damaged ones and cut nanoseconds off. Returns the columns' names. */
    private static List<String> check(Path file, Step step) throws IOException {
        try (ArrowReader reader = open(file)) {
            VectorSchemaRoot batch = reader.getVectorSchemaRoot();
            while (reader.loadNextBatch()) {
                step.throwIfCancelled();
                for (FieldVector vector : batch.getFieldVectors()) {
                    ValueVectorUtility.validate(vector);
                    requireHeld(file, vector.getName(), vector);
                }
            }
            return batch.getSchema().getFields().stream().map(Field::getName).toList();
        }
    }

    private static void requireHeld(Path file, String column, FieldVector vector) {
        if (vector.getField().getType() instanceof ArrowType.Decimal decimal && decimal.getBitWidth() > 128) {
            throw unheld(
                    file, column, "a decimal of 256 bits", "write it as a decimal of at most 38 digits, or as text");
        }
        for (int row = 0;
                row < vector.getValueCount()
                        && (vector instanceof DurationVector || vector instanceof IntervalMonthDayNanoVector);
                row++) {
            Duration span = vector instanceof DurationVector durations
                    ? durations.getObject(row)
                    : vector.isNull(row)
                            ? null
                            : ((IntervalMonthDayNanoVector) vector)
                                    .getObject(row)
                                    .getDuration();
            if (span != null && span.toNanosPart() % NANOSECONDS_A_MICROSECOND != 0) {
                throw unheld(file, column, span.toString(), "round it to microseconds, or write it as a number");
            }
        }
        vector.getChildrenFromFields().forEach(child -> requireHeld(file, column, child));
    }

    private static DvtException unheld(Path file, String column, String value, String hint) {
        return new DvtException(
                ErrorCode.UNREADABLE_VALUE,
                "Cannot read column " + column + " of " + file + ", DuckDB does not hold a value exactly: " + value,
                hint);
    }

    private static ArrowReader open(Path file) throws IOException {
        byte[] start;
        try (InputStream bytes = Files.newInputStream(file)) {
            start = bytes.readNBytes(FILE_MAGIC.length);
        }
        if (Arrays.equals(start, FILE_MAGIC)) {
            return new ArrowFileReader(
                    Files.newByteChannel(file), Batches.allocator(), CommonsCompressionFactory.INSTANCE);
        }
        if (Arrays.equals(Arrays.copyOf(start, STREAM_MAGIC.length), STREAM_MAGIC)) {
            return new ArrowStreamReader(
                    Files.newByteChannel(file), Batches.allocator(), CommonsCompressionFactory.INSTANCE);
        }
        throw FileErrors.malformed(
                file,
                "it starts as neither an Arrow file nor an Arrow stream",
                "write it as Arrow IPC, which is version 2 of Feather");
    }
}
