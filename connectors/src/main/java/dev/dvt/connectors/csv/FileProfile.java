package dev.dvt.connectors.csv;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.dvt.connectors.files.ColumnNames;
import dev.dvt.federation.connector.Step;
import dev.dvt.federation.error.DvtException;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What one reading of a whole file has shown.
 *
 * @param regular whether DuckDB finds the same rows and cells in the file as it stands
 * @param notes what the user should know of how it is read
 */
record FileProfile(Path file, Layout layout, Shape shape, List<Field> columns, boolean regular, List<String> notes) {
    record Field(String name, int position, ColumnProfile profile) {}

    private static final Pattern TOTAL = Pattern.compile("(?i)(grand )?totals?:?");

    static FileProfile of(Path file, Step step) {
        try {
            Layout layout = Layout.of(file);
            Shape shape = Shape.of(file, layout.separator());
            Records.Row header = layout.header();
            List<ColumnProfile> profiles = Stream.generate(ColumnProfile::new)
                    .limit(header.cells().size())
                    .toList();
            BitSet used = new BitSet();
            Body body = new Body(file, layout, shape, step);
            body.forEach(row -> {
                for (int index = 0;
                        index < Math.min(profiles.size(), row.cells().size());
                        index++) {
                    String cell = row.cells().get(index);
                    if (cell != null) {
                        profiles.get(index).add(cell, file, row.line());
                        used.set(index, used.get(index) || !cell.isBlank());
                    }
                }
            });
            List<Field> columns = fields(header, profiles, used);
            List<String> notes = new ArrayList<>();
            if (header.line() > 1 || layout.hasNoNames()) {
                notes.add("The header of " + file.getFileName() + " is taken from line " + header.line());
            }
            body.last()
                    .filter(row -> TOTAL.matcher(row.text(0)).matches())
                    .ifPresent(row -> notes.add("Line " + row.line() + " of " + file.getFileName()
                            + " looks like a row of totals, and is read as data"));
            boolean regular =
                    shape.strict() && body.isRegular() && !layout.padded() && columns.size() == profiles.size();
            return new FileProfile(file, layout, shape, columns, regular, notes);
        } catch (IOException failure) {
            throw Records.unreadable(file, failure);
        }
    }

    /** Leaves out columns with neither name nor values, and tells apart the names that DuckDB would confuse. */
    private static List<Field> fields(Records.Row header, List<ColumnProfile> profiles, BitSet used) {
        Set<String> spelled = IntStream.range(0, profiles.size())
                .mapToObj(header::text)
                .map(ColumnNames::key)
                .collect(toSet());
        Set<String> taken = new HashSet<>();
        List<Field> fields = new ArrayList<>();
        for (int position = 0; position < profiles.size(); position++) {
            if (header.isBlank(position) && !used.get(position)) {
                continue;
            }
            String given = header.text(position);
            String base = given.isEmpty() ? "column" + position : given;
            String name = base;
            for (int copy = 1;
                    (!name.equals(given) && spelled.contains(ColumnNames.key(name)))
                            || !taken.add(ColumnNames.key(name));
                    copy++) {
                name = base + "_" + copy;
            }
            fields.add(new Field(name, position, profiles.get(position)));
        }
        return fields;
    }

    /** Writes the table as plain CSV, with each column's cells spelled by its reading, or as they are for a null. */
    void copyTidied(List<@Nullable Reading> readings, Path copy, Step step) {
        try (Writer out = Files.newBufferedWriter(copy)) {
            out.write("c,".repeat(columns.size() - 1) + "c\n");
            new Body(file, layout, shape, step).forEach(row -> {
                for (int index = 0; index < columns.size(); index++) {
                    int position = columns.get(index).position();
                    String cell = position < row.cells().size() ? row.cells().get(position) : null;
                    Reading reading = readings.get(index);
                    if (cell != null) {
                        String value = reading == null ? cell : requireNonNull(reading.spell(cell), "the file changed");
                        out.append('"').append(value.replace("\"", "\"\"")).append('"');
                    }
                    out.write(index == columns.size() - 1 ? '\n' : ',');
                }
            });
        } catch (IOException failure) {
            throw DvtException.storage("write a tidied copy of", file, failure);
        }
    }
}
