package dev.dvt.connectors.avro;

import dev.dvt.connectors.files.StoredRows;
import dev.dvt.federation.connector.Step;
import dev.dvt.federation.names.Naming;
import dev.dvt.federation.types.Column;
import dev.dvt.federation.types.DataType;
import dev.dvt.federation.types.Kind;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.arrow.vector.BaseIntVector;
import org.apache.arrow.vector.BitVector;
import org.apache.arrow.vector.DateDayVector;
import org.apache.arrow.vector.DecimalVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.Float4Vector;
import org.apache.arrow.vector.Float8Vector;
import org.apache.arrow.vector.TimeMicroVector;
import org.apache.arrow.vector.TimeStampVector;
import org.apache.arrow.vector.VarCharVector;
import org.apache.arrow.vector.VariableWidthFieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.complex.ListVector;
import org.apache.arrow.vector.complex.MapVector;
import org.apache.arrow.vector.complex.StructVector;
import org.apache.avro.JsonProperties;
import org.apache.avro.LogicalType;
import org.apache.avro.LogicalTypes;
import org.apache.avro.Schema;
import org.apache.avro.file.CodecFactory;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.io.BinaryEncoder;
import org.apache.avro.io.Encoder;
import org.apache.avro.io.EncoderFactory;

/** Writes Avro records, each field a union with null, in blocks of deflate, which every reader knows. */
public final class AvroWriter implements StoredRows.Writer {
    private static final Pattern NAME = Pattern.compile("[A-Za-z_][A-Za-z0-9_]*");

    private int records;

    @Override
    public DataType stored(DataType type) {
        return StoredRows.withText(
                        type,
                        part -> part.kind() == Kind.STRUCT
                                && !part.members().stream()
                                        .map(DataType.Member::name)
                                        .allMatch(NAME.asMatchPredicate()))
                .map(leaf -> switch (leaf.kind()) {
                    case TINYINT, SMALLINT, UTINYINT, USMALLINT -> DataType.of(Kind.INTEGER);
                    case UINTEGER -> DataType.of(Kind.BIGINT);
                    case UBIGINT -> DataType.decimal(20, 0);
                    default -> leaf;
                });
    }

    @Override
    public StoredRows.Sink open(Path file, List<Column> columns, Step step) throws IOException {
        Set<String> taken = columns.stream()
                .map(column -> Naming.key(column.name()))
                .collect(Collectors.toCollection(HashSet::new));
        Schema schema = record(columns.stream()
                .map(column -> new DataType.Member(fieldName(column.name(), taken, step), stored(column.type())))
                .toList());
        DataFileWriter<Object> out = new DataFileWriter<>(new GenericDatumWriter<>())
                .setCodec(CodecFactory.deflateCodec(1))
                .create(schema, file.toFile());
        ByteArrayOutputStream row = new ByteArrayOutputStream();
        BinaryEncoder encoder = EncoderFactory.get().binaryEncoder(row, null);
        return new StoredRows.Sink() {
            @Override
            public void write(VectorSchemaRoot batch) throws IOException {
                List<FieldVector> vectors = batch.getFieldVectors();
                for (int index = 0; index < batch.getRowCount(); index++) {
                    for (FieldVector vector : vectors) {
                        encode(vector, index, encoder);
                    }
                    encoder.flush();
                    out.appendEncoded(ByteBuffer.wrap(row.toByteArray()));
                    row.reset();
                }
            }

            @Override
            public void close() throws IOException {
                out.close();
            }
        };
    }

    private static String fieldName(String name, Set<String> taken, Step step) {
        if (NAME.matcher(name).matches()) {
            return name;
        }
        StringBuilder legal = new StringBuilder(name.replaceAll("\\W", "_").replaceFirst("^(?=\\d|$)", "_"));
        while (!taken.add(Naming.key(legal.toString()))) {
            legal.append('_');
        }
        String note = "Other tools see column " + name + " as " + legal + ", since Avro allows no such name";
        if (!step.notes().contains(note)) {
            step.note(note);
        }
        return legal.toString();
    }

    private Schema record(List<DataType.Member> members) {
        String name = records == 0 ? "Row" : "Struct" + records;
        records++;
        return Schema.createRecord(
                name,
                null,
                null,
                false,
                members.stream()
                        .map(member -> new Schema.Field(
                                member.name(), nullable(member.type()), null, JsonProperties.NULL_VALUE))
                        .toList());
    }

    private Schema nullable(DataType type) {
        return Schema.createUnion(Schema.create(Schema.Type.NULL), schema(type));
    }

    private Schema schema(DataType type) {
        return switch (type.kind()) {
            case BOOLEAN -> Schema.create(Schema.Type.BOOLEAN);
            case INTEGER -> Schema.create(Schema.Type.INT);
            case BIGINT -> Schema.create(Schema.Type.LONG);
            case FLOAT -> Schema.create(Schema.Type.FLOAT);
            case DOUBLE -> Schema.create(Schema.Type.DOUBLE);
            case BLOB -> Schema.create(Schema.Type.BYTES);
            case DECIMAL -> logical(LogicalTypes.decimal(type.size(), type.scale()), Schema.Type.BYTES);
            case UUID -> logical(LogicalTypes.uuid(), Schema.Type.STRING);
            case DATE -> logical(LogicalTypes.date(), Schema.Type.INT);
            case TIME -> logical(LogicalTypes.timeMicros(), Schema.Type.LONG);
            case TIMESTAMP -> logical(LogicalTypes.localTimestampMicros(), Schema.Type.LONG);
            case TIMESTAMP_NS -> logical(LogicalTypes.localTimestampNanos(), Schema.Type.LONG);
            case TIMESTAMPTZ -> logical(LogicalTypes.timestampMicros(), Schema.Type.LONG);
            case LIST -> Schema.createArray(nullable(type.element()));
            case MAP -> Schema.createMap(nullable(type.members().getLast().type()));
            case STRUCT -> record(type.members());
            default -> Schema.create(Schema.Type.STRING);
        };
    }

    private static Schema logical(LogicalType type, Schema.Type storage) {
        return type.addToSchema(Schema.create(storage));
    }

    private static void encode(FieldVector vector, int index, Encoder out) throws IOException {
        if (vector.isNull(index)) {
            out.writeIndex(0);
            return;
        }
        out.writeIndex(1);
        switch (vector) {
            case BitVector truths -> out.writeBoolean(truths.get(index) != 0);
            case BaseIntVector integers -> out.writeLong(integers.getValueAsLong(index));
            case Float4Vector floats -> out.writeFloat(floats.get(index));
            case Float8Vector doubles -> out.writeDouble(doubles.get(index));
            case DecimalVector decimals ->
                out.writeBytes(decimals.getObject(index).unscaledValue().toByteArray());
            case VariableWidthFieldVector bytes -> out.writeBytes(bytes.get(index));
            case DateDayVector days -> out.writeInt(days.get(index));
            case TimeMicroVector times -> out.writeLong(times.get(index));
            case TimeStampVector moments -> out.writeLong(moments.get(index));
            case ListVector lists -> encodeItems(lists, index, out);
            case StructVector structs -> {
                for (FieldVector field : structs.getChildrenFromFields()) {
                    encode(field, index, out);
                }
            }
            default -> throw new IllegalStateException("Not stored in Avro: " + vector.getField());
        }
    }

    /** Avro frames a map's entries just as it does an array's items. */
    private static void encodeItems(ListVector lists, int index, Encoder out) throws IOException {
        FieldVector items = lists.getDataVector();
        out.setItemCount(lists.getElementEndIndex(index) - lists.getElementStartIndex(index));
        for (int item = lists.getElementStartIndex(index); item < lists.getElementEndIndex(index); item++) {
            if (lists instanceof MapVector) {
                List<FieldVector> entry = items.getChildrenFromFields();
                out.writeBytes(((VarCharVector) entry.getFirst()).get(item));
                encode(entry.getLast(), item, out);
            } else {
                encode(items, item, out);
            }
        }
        out.writeArrayEnd();
    }
}
