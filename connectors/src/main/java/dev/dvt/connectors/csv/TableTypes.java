package dev.dvt.connectors.csv;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.dvt.connectors.files.ColumnNames;
import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.error.ErrorCode;
import dev.dvt.federation.types.DataType;
import dev.dvt.federation.types.Kind;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Settles each column's type from the cells of all files that have it. */
final class TableTypes {
    /**
     * How one column is read.
     *
     * @param reading null for text
     */
    record Choice(
            @Nullable Reading reading,
            DataType type,
            @Nullable DvtException refusal) {
        static final Choice TEXT = new Choice(null, DataType.of(Kind.TEXT), null);
    }

    private final Map<String, ColumnProfile> columns = new HashMap<>();
    private final Map<String, Choice> choices = new HashMap<>();
    private final Set<Reading> preferred;
    private final Set<Character> separators;
    private final Consumer<String> notes;

    TableTypes(Collection<FileProfile> files, CsvSettings settings, Consumer<String> notes) {
        this.notes = notes;
        preferred = settings.preferred();
        separators = files.stream().map(file -> file.layout().separator()).collect(toSet());
        for (FileProfile file : files) {
            file.columns()
                    .forEach(column -> columns.computeIfAbsent(ColumnNames.key(column.name()), _ -> new ColumnProfile())
                            .add(column.profile()));
        }
    }

    Choice choice(String name) {
        return choices.computeIfAbsent(ColumnNames.key(name), key -> choose(name, requireNonNull(columns.get(key))));
    }

    private Choice choose(String name, ColumnProfile column) {
        List<Extent> fitting = column.fitting();
        if (column.isEmpty() || fitting.isEmpty()) {
            column.spoiler().ifPresent(cell -> notes.accept("Column " + name + " is read as text, because " + cell));
            return Choice.TEXT;
        }
        for (Extent extent : fitting) {
            if (preferred.contains(extent.reading())) {
                return choice(name, extent);
            }
        }
        Extent first = fitting.getFirst();
        if (fitting.size() > 1 && column.twofold().isPresent()) {
            return first.reading() == Reading.DAY_FIRST
                    ? ambiguous(name, column, "day or month may come first", "date_order to dmy or mdy")
                    : chooseMark(name, column);
        }
        return mayBeList(first) ? keepText(name) : choice(name, first);
    }

    /** For a column such as 1,234 or 1.234, in which one reading's decimal mark is the other's thousands mark. */
    private Choice chooseMark(String name, ColumnProfile column) {
        Set<Reading> evident = columns.values().stream()
                .map(ColumnProfile::fitting)
                .filter(fitting -> fitting.size() == 1 && fitting.getFirst().has(Extent.Trait.FRACTION))
                .map(fitting -> fitting.getFirst().reading())
                .collect(toSet());
        Extent point = column.extent(Reading.DECIMAL_POINT).orElseThrow();
        if (separators.contains(',')) {
            return mayBeList(point) ? keepText(name) : choice(name, point);
        }
        if (evident.size() == 1) {
            return choice(name, column.extent(evident.iterator().next()).orElseThrow());
        }
        return evident.isEmpty() && !separators.contains(';') && !mayBeList(point)
                ? choice(name, point)
                : ambiguous(
                        name, column, "the mark may set off decimals or thousands", "decimal_mark to \".\" or \",\"");
    }

    /** 100,200,300 and 192.168.100.200 pass for numbers, and so does 1,2 among commas that part everything else. */
    private boolean mayBeList(Extent extent) {
        return extent.has(Extent.Trait.FRACTION)
                ? extent.reading() == Reading.DECIMAL_COMMA && separators.contains(',')
                : extent.has(Extent.Trait.THOUSANDS);
    }

    private Choice keepText(String name) {
        notes.accept("Column " + name + " is read as text, because its digits may be lists or codes; set the output's"
                + " decimal_mark to read them as numbers");
        return Choice.TEXT;
    }

    private Choice choice(String name, Extent extent) {
        Optional<DataType> type = extent.type();
        if (type.isEmpty()) {
            notes.accept("Column " + name + " is read as text, because any other type might change a value");
        }
        return type.map(found -> new Choice(extent.reading(), found, null)).orElse(Choice.TEXT);
    }

    private static Choice ambiguous(String name, ColumnProfile column, String doubt, String setting) {
        return new Choice(
                null,
                Choice.TEXT.type(),
                new DvtException(
                        ErrorCode.MALFORMED_FILE,
                        "Cannot read column " + name + ", " + doubt + ": "
                                + column.twofold().orElseThrow(),
                        "set the output's " + setting + " in profiles.yml"));
    }
}
