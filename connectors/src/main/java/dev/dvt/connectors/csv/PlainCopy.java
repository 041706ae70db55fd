package dev.dvt.connectors.csv;

import dev.dvt.connectors.files.DataFile;
import dev.dvt.connectors.files.DuckColumn;
import dev.dvt.connectors.files.FileErrors;
import dev.dvt.connectors.files.StoredRows;
import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.types.Batches;
import dev.dvt.federation.types.Column;
import dev.dvt.federation.types.DataType;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** Rows of text, written as the plain CSV that DuckDB reads back unchanged. */
public final class PlainCopy implements AutoCloseable {
    private final Path original;
    private final Path copy;
    private final List<String> names;
    private final Writer out;

    public PlainCopy(Path original, List<String> names, Path copy) {
        this.original = original;
        this.names = names;
        this.copy = copy;
        try {
            out = Files.newBufferedWriter(copy);
            out.write("c,".repeat(names.size() - 1) + "c\n");
        } catch (IOException failure) {
            throw failed(failure);
        }
    }

    /** How to read a finished copy. The columns' values refer to its cells, which are text. */
    public static DataFile open(Path copy, List<DuckColumn> columns) {
        return new DataFile(copy, Shape.of(copy, ',').reader(columns));
    }

    /** Reads cells that hold a scalar as text that casts to it, and a nested value as JSON of such strings. */
    public static DuckColumn column(String name, DataType type, int position) {
        String text = Batches.fieldName(position);
        // A cast from JSON reads no escapes in a blob, so it goes to text first.
        String parsed = DuckColumn.cast(
                DuckColumn.cast(text, "JSON"),
                StoredRows.withText(type, part -> part.members().isEmpty()).sql());
        return new DuckColumn(
                new Column(name, type), DuckColumn.cast(type.members().isEmpty() ? text : parsed, type.sql()));
    }

    /** Takes the function from a column's position to its cell, which is null for NULL. */
    public void add(IntFunction<@Nullable String> cells) {
        try {
            for (int index = 0; index < names.size(); index++) {
                String cell = cells.apply(index);
                if (cell != null) {
                    requireWhole(cell, index);
                    out.append('"').append(cell.replace("\"", "\"\"")).append('"');
                }
                out.write(index == names.size() - 1 ? '\n' : ',');
            }
        } catch (IOException failure) {
            throw failed(failure);
        }
    }

    private void requireWhole(String cell, int column) {
        for (int index = 0; index < cell.length(); index += Character.charCount(cell.codePointAt(index))) {
            if (Character.isSurrogate(cell.charAt(index))
                    && !Character.isSupplementaryCodePoint(cell.codePointAt(index))) {
                throw FileErrors.malformed(
                        original,
                        "column " + names.get(column) + " holds half of a surrogate pair: \\u"
                                + Integer.toHexString(cell.charAt(index)),
                        "write the whole character, or remove it");
            }
        }
    }

    @Override
    public void close() {
        try {
            out.close();
        } catch (IOException failure) {
            throw failed(failure);
        }
    }

    private DvtException failed(IOException failure) {
        return DvtException.storage("write a copy of " + original.getFileName() + " to", copy, failure);
    }
}
