package dev.dvt.connectors.json;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import dev.dvt.connectors.csv.Cell;
import dev.dvt.connectors.csv.CellReader;
import dev.dvt.connectors.files.FileErrors;
import dev.dvt.connectors.files.TextFiles;
import dev.dvt.federation.connector.Step;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.StringWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads objects, in an array or one after another, as rows. A number keeps its digits, and a nested value stays JSON. */
public final class JsonReader implements CellReader.Keyed {
    private static final String HINT = "write an array of objects, or one object a line, each with a key at most once";

    static final JsonFactory JSON = JsonFactory.builder()
            .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
            // Python writes NaN and Infinity.
            .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS)
            .streamReadConstraints(StreamReadConstraints.builder()
                    .maxStringLength(Integer.MAX_VALUE)
                    .maxNumberLength(Integer.MAX_VALUE)
                    .build())
            .build();

    @Override
    public List<String> read(Path file, Step step, Sink rows) {
        Map<String, Integer> positions = new LinkedHashMap<>();
        try (BufferedReader text = TextFiles.open(file);
                JsonParser parser = JSON.createParser(text)) {
            for (JsonToken token = parser.nextToken(); token != null; token = parser.nextToken()) {
                if (token != JsonToken.START_ARRAY) {
                    row(file, parser, positions, step, rows);
                    continue;
                }
                while (parser.nextToken() != JsonToken.END_ARRAY) {
                    row(file, parser, positions, step, rows);
                }
            }
        } catch (JsonProcessingException failure) {
            JsonLocation place = failure.getLocation();
            throw FileErrors.malformed(
                    file,
                    "its JSON is not valid" + (place == null ? "" : " on line " + place.getLineNr()) + ": "
                            + failure.getOriginalMessage()
                                    .replaceFirst(" \\((start marker|for \\w+ starting) at .*", ""),
                    HINT,
                    failure);
        } catch (IOException failure) {
            throw FileErrors.unreadable(file, failure);
        }
        return List.copyOf(positions.keySet());
    }

    private void row(Path file, JsonParser parser, Map<String, Integer> positions, Step step, Sink rows)
            throws IOException {
        step.throwIfCancelled();
        int line = parser.currentTokenLocation().getLineNr();
        if (parser.currentToken() != JsonToken.START_OBJECT) {
            throw FileErrors.malformed(file, "a row on line " + line + " is no object: " + parser.getText(), HINT);
        }
        List<@Nullable Cell> cells = new ArrayList<>(Collections.nCopies(positions.size(), null));
        for (String key = parser.nextFieldName(); key != null; key = parser.nextFieldName()) {
            int position = positions.computeIfAbsent(key, _ -> positions.size());
            if (position == cells.size()) {
                cells.add(null);
            }
            cells.set(position, cell(parser));
        }
        rows.add(line, cells);
    }

    private @Nullable Cell cell(JsonParser parser) throws IOException {
        return switch (parser.nextToken()) {
            case VALUE_NULL -> null;
            case VALUE_TRUE, VALUE_FALSE -> new Cell(Cell.Sort.BOOLEAN, parser.getText());
            case VALUE_NUMBER_INT, VALUE_NUMBER_FLOAT -> new Cell(Cell.Sort.NUMBER, parser.getText());
            case START_ARRAY, START_OBJECT -> new Cell(Cell.Sort.JSON, nested(parser));
            default -> new Cell(Cell.Sort.TEXT, parser.getText());
        };
    }

    private String nested(JsonParser parser) throws IOException {
        StringWriter text = new StringWriter();
        try (JsonGenerator out = JSON.createGenerator(text)) {
            do {
                if (parser.currentToken().isNumeric()) {
                    out.writeNumber(parser.getText());
                } else {
                    out.copyCurrentEvent(parser);
                }
            } while (!out.getOutputContext().inRoot() && parser.nextToken() != null);
        }
        return text.toString();
    }
}
