package dev.dvt.connectors.csv;

import static java.util.stream.Collectors.toSet;

import dev.dvt.federation.connector.Step;
import dev.dvt.federation.names.Naming;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * What one reading of a whole file has shown.
 *
 * @param separator a comma for formats that have none
 * @param shape null unless DuckDB finds the same rows and cells in the file as it stands
 * @param notes what the user should know of how it is read
 */
record FileProfile(
        Path file, char separator, @Nullable Shape shape, List<Field> columns, Replay rows, List<String> notes) {
    /** @param name empty where the header has none */
    record Field(String name, int position, ColumnProfile profile) {}

    /** Reads the data rows once more. */
    interface Replay {
        void forEach(Step step, Consumer<Records.Row> visitor);
    }

    private static final Pattern TOTAL = Pattern.compile("(?i)(grand )?totals?:?");

    /** Leaves out columns with neither name nor values. */
    static List<Field> fields(Records.Row header, List<ColumnProfile> profiles) {
        return IntStream.range(0, profiles.size())
                .filter(position ->
                        !header.isBlank(position) || profiles.get(position).isUsed())
                .mapToObj(position -> new Field(header.text(position), position, profiles.get(position)))
                .toList();
    }

    static List<String> notes(Path file, Layout layout, Records.@Nullable Row last) {
        List<String> notes = new ArrayList<>();
        if (layout.header().line() > 1 || layout.hasNoNames()) {
            notes.add("The header of " + file.getFileName() + " is taken from line "
                    + layout.header().line());
        }
        if (last != null && TOTAL.matcher(last.text(0)).matches()) {
            notes.add("Line " + last.line() + " of " + file.getFileName()
                    + " looks like a row of totals, and is read as data");
        }
        return notes;
    }

    /** Names a nameless column by its position, and if asked tells apart the names that DuckDB would confuse. */
    FileProfile named(boolean distinct) {
        Set<String> spelled = columns.stream().map(Field::name).map(Naming::key).collect(toSet());
        Set<String> taken = new HashSet<>();
        List<Field> fields = new ArrayList<>();
        for (Field field : columns) {
            String given = field.name();
            String base = given.isEmpty() ? "column" + field.position() : given;
            String name = base;
            for (int copy = 1;
                    (!name.equals(given) && spelled.contains(Naming.key(name)))
                            || (!taken.add(Naming.key(name)) && distinct);
                    copy++) {
                name = base + "_" + copy;
            }
            fields.add(new Field(name, field.position(), field.profile()));
        }
        return new FileProfile(file, separator, shape, fields, rows, notes);
    }
}
