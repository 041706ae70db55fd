package dev.dvt.connectors.files;

import static java.util.Objects.requireNonNull;

import dev.dvt.federation.compute.ParquetFile;
import dev.dvt.federation.connector.Rows;
import dev.dvt.federation.connector.Step;
import dev.dvt.federation.duck.Duck;
import dev.dvt.federation.duck.DuckRows;
import dev.dvt.federation.duck.DuckSession;
import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.types.Batches;
import dev.dvt.federation.types.Column;
import dev.dvt.federation.types.DataType;
import dev.dvt.federation.types.Kind;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.apache.arrow.vector.VectorSchemaRoot;

/** Gives a load's rows to a writer in Java, in the types that its format stores. DuckDB casts them, from a draft. */
public record StoredRows(Duck duck, Supplier<Writer> writer) {
    public interface Writer {
        /** The type that values are cast to, without loss, for the format. */
        DataType stored(DataType type);

        /** Starts a file. The columns have their own types, apart from {@link HugeIntegers}. */
        Sink open(Path file, List<Column> columns, Step step) throws IOException;
    }

    public interface Sink extends Closeable {
        /** Takes a batch of the stored types. */
        void write(VectorSchemaRoot batch) throws IOException;
    }

    /** As {@link FileFormat#write}. */
    public long write(Provenance provenance, Rows rows, Path file, DuckSession session, Step step) {
        String action = "write " + provenance.relation();
        Writer format = writer.get();
        ParquetFile draft = new ParquetFile(requireNonNull(file.getParent()), "unwritten");
        long count = draft.write(session, action, rows);
        List<Column> columns = new ArrayList<>();
        List<Column> stored = new ArrayList<>();
        StringJoiner values = new StringJoiner(", ", "SELECT ", " FROM " + draft.scanSql());
        for (Column column : provenance.columns()) {
            String value = Batches.fieldName(columns.size());
            DataType type =
                    HugeIntegers.as(column.type(), HugeIntegers.storage(column, value, draft.scanSql(), session, step));
            columns.add(new Column(column.name(), type));
            stored.add(new Column(column.name(), format.stored(type)));
            values.add(DuckColumn.cast(
                    DuckColumn.cast(value, type.sql()), format.stored(type).sql()));
        }
        // The rows were counted when they were drafted.
        Step reading = new Step();
        try (Step.Subscription _ = step.onCancel(reading::cancel);
                Rows cast = new DuckRows(duck, action, values.toString(), stored, reading, draft::delete);
                Sink sink = format.open(file, columns, step)) {
            while (true) {
                try (VectorSchemaRoot batch = cast.slices().getFirst().next()) {
                    if (batch == null) {
                        return count;
                    }
                    sink.write(batch);
                }
            }
        } catch (IOException failure) {
            throw DvtException.storage("write", file, failure);
        }
    }

    /** The type with text for the key of each map, and for each part that the test picks. */
    public static DataType withText(DataType type, Predicate<DataType> picked) {
        if (picked.test(type)) {
            return DataType.of(Kind.TEXT);
        }
        List<DataType.Member> members = new ArrayList<>();
        for (DataType.Member member : type.members()) {
            boolean isKey = type.kind() == Kind.MAP && members.isEmpty();
            members.add(new DataType.Member(member.name(), withText(member.type(), isKey ? _ -> true : picked)));
        }
        return new DataType(type.kind(), type.size(), type.scale(), members);
    }
}
