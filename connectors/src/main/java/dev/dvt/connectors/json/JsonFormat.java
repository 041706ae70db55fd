package dev.dvt.connectors.json;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.dvt.connectors.csv.CellFormat;
import dev.dvt.connectors.csv.CsvSettings;
import dev.dvt.connectors.csv.PlainCopy;
import dev.dvt.connectors.files.Copies;
import dev.dvt.connectors.files.DataFile;
import dev.dvt.connectors.files.FileCache;
import dev.dvt.connectors.files.FileErrors;
import dev.dvt.connectors.files.FileFormat;
import dev.dvt.connectors.files.Provenance;
import dev.dvt.connectors.files.StoredRows;
import dev.dvt.federation.connector.Rows;
import dev.dvt.federation.connector.Step;
import dev.dvt.federation.duck.Duck;
import dev.dvt.federation.duck.DuckSession;
import dev.dvt.federation.types.Column;
import java.io.IOException;
import java.io.StringWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** JSON files. DVT's own are read with the types that it recorded, and any other with those that its values show. */
public final class JsonFormat implements FileFormat {
    private final CellFormat inferred;
    private final StoredRows rows;
    private final FileCache<Path> copied = new FileCache<>();
    private final Copies copies = new Copies();

    /** Under the name {@code json} it writes an array, and under any other one object after another. */
    public JsonFormat(String name, CsvSettings settings, Duck duck) {
        inferred = new CellFormat(name, JsonReader::new, settings);
        rows = new StoredRows(duck, () -> new JsonWriter(name.equals("json")));
    }

    @Override
    public String name() {
        return inferred.name();
    }

    @Override
    public List<DataFile> open(List<Path> files, DuckSession session, Step step) {
        return inferred.open(files, session, step);
    }

    @Override
    public DataFile openLanded(Path file, List<Column> columns, DuckSession session, Step step) {
        Path copy = copied.get(
                file, () -> copy(file, columns.stream().map(Column::name).toList(), step));
        return PlainCopy.open(
                copy,
                IntStream.range(0, columns.size())
                        .mapToObj(index -> PlainCopy.column(
                                columns.get(index).name(), columns.get(index).type(), index))
                        .toList());
    }

    /** Each object has every key, in the order of the columns. DuckDB's own reader would round long numbers. */
    private Path copy(Path file, List<String> names, Step step) {
        Path copy = copies.newFile();
        try (JsonParser in = JsonReader.JSON.createParser(file.toFile());
                PlainCopy out = new PlainCopy(file, names, copy)) {
            while (in.nextToken() != null) {
                if (in.isExpectedStartObjectToken()) {
                    step.throwIfCancelled();
                    List<@Nullable String> cells = new ArrayList<>();
                    while (in.nextFieldName() != null) {
                        JsonToken value = in.nextToken();
                        cells.add(
                                value == JsonToken.VALUE_NULL
                                        ? null
                                        : value.isScalarValue() ? in.getText() : withScalarsQuoted(in));
                    }
                    out.add(cells::get);
                }
            }
        } catch (IOException failure) {
            throw FileErrors.damaged(file, "JSON", failure);
        }
        return copy;
    }

    private static String withScalarsQuoted(JsonParser in) throws IOException {
        StringWriter text = new StringWriter();
        try (JsonGenerator out = JsonReader.JSON.createGenerator(text)) {
            out.copyCurrentEvent(in);
            while (!out.getOutputContext().inRoot()) {
                JsonToken token = in.nextToken();
                if (token.isNumeric() || token.isBoolean()) {
                    out.writeString(in.getText());
                } else {
                    out.copyCurrentEvent(in);
                }
            }
        }
        return text.toString();
    }

    @Override
    public boolean isWritable() {
        return true;
    }

    @Override
    public long write(Provenance provenance, Rows given, Path file, DuckSession session, Step step) {
        return rows.write(provenance, given, file, session, step);
    }

    @Override
    public void close() {
        inferred.close();
        copies.close();
    }
}
