package dev.dvt.connectors.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.json.JsonWriteFeature;
import dev.dvt.connectors.files.StoredRows;
import dev.dvt.federation.connector.Step;
import dev.dvt.federation.types.Column;
import dev.dvt.federation.types.DataType;
import dev.dvt.federation.types.Kind;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Iterator;
import java.util.List;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VarCharVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.complex.ListVector;

/** Writes one object to a line, with every digit of each number. What JSON has no type for is DuckDB's text. */
final class JsonWriter implements StoredRows.Writer {
    private static final JsonFactory JSON = JsonFactory.builder()
            .enable(JsonWriteFeature.COMBINE_UNICODE_SURROGATES_IN_UTF8)
            .build()
            .setRootValueSeparator("");

    private final boolean asArray;

    JsonWriter(boolean asArray) {
        this.asArray = asArray;
    }

    @Override
    public DataType stored(DataType type) {
        return StoredRows.withText(type, part -> part.members().isEmpty());
    }

    @Override
    public StoredRows.Sink open(Path file, List<Column> columns, Step step) throws IOException {
        JsonGenerator out = JSON.createGenerator(Files.newOutputStream(file));
        out.writeRaw(asArray ? "[" : "");
        return new StoredRows.Sink() {
            private boolean started;

            @Override
            public void write(VectorSchemaRoot batch) throws IOException {
                for (int row = 0; row < batch.getRowCount(); row++) {
                    out.writeRaw(!asArray ? "" : started ? ",\n" : "\n");
                    started = true;
                    out.writeStartObject();
                    for (int column = 0; column < columns.size(); column++) {
                        out.writeFieldName(columns.get(column).name());
                        value(batch.getVector(column), row, columns.get(column).type(), out);
                    }
                    out.writeEndObject();
                    out.writeRaw(asArray ? "" : "\n");
                }
            }

            @Override
            public void close() throws IOException {
                try (out) {
                    out.writeRaw(asArray ? "\n]\n" : "");
                }
            }
        };
    }

    private static void value(FieldVector vector, int index, DataType type, JsonGenerator out) throws IOException {
        if (vector.isNull(index)) {
            out.writeNull();
            return;
        }
        switch (type.kind()) {
            case LIST -> {
                ListVector lists = (ListVector) vector;
                out.writeStartArray();
                for (int item = lists.getElementStartIndex(index); item < lists.getElementEndIndex(index); item++) {
                    value(lists.getDataVector(), item, type.element(), out);
                }
                out.writeEndArray();
            }
            case MAP -> {
                ListVector maps = (ListVector) vector;
                List<FieldVector> entry = maps.getDataVector().getChildrenFromFields();
                out.writeStartObject();
                for (int item = maps.getElementStartIndex(index); item < maps.getElementEndIndex(index); item++) {
                    out.writeFieldName(text(entry.getFirst(), item));
                    value(entry.getLast(), item, type.members().getLast().type(), out);
                }
                out.writeEndObject();
            }
            case STRUCT -> {
                Iterator<FieldVector> fields = vector.getChildrenFromFields().iterator();
                out.writeStartObject();
                for (DataType.Member member : type.members()) {
                    out.writeFieldName(member.name());
                    value(fields.next(), index, member.type(), out);
                }
                out.writeEndObject();
            }
            default -> scalar(text(vector, index), type.kind(), out);
        }
    }

    private static void scalar(String text, Kind kind, JsonGenerator out) throws IOException {
        if (kind == Kind.BOOLEAN) {
            out.writeBoolean(text.equals("true"));
        } else if (!kind.isInteger() && kind != Kind.DECIMAL && kind != Kind.FLOAT && kind != Kind.DOUBLE) {
            out.writeString(text);
        } else if (text.endsWith("nan") || text.endsWith("inf")) {
            out.writeString(text.endsWith("nan") ? "NaN" : text.replace("inf", "Infinity"));
        } else {
            // DuckDB leaves the zero out before the point of a decimal that has no whole digits.
            out.writeNumber(text.startsWith(".") ? "0" + text : text.replace("-.", "-0."));
        }
    }

    private static String text(FieldVector vector, int index) {
        return new String(((VarCharVector) vector).get(index), UTF_8);
    }
}
