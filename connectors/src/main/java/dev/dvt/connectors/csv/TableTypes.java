package dev.dvt.connectors.csv;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.error.ErrorCode;
import dev.dvt.federation.names.Naming;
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
    private final CsvSettings.@Nullable SeedRules seed;
    private final Set<Character> separators;
    private final Consumer<String> notes;

    TableTypes(Collection<FileProfile> files, CsvSettings settings, Consumer<String> notes) {
        this.notes = notes;
        preferred = settings.preferred();
        seed = settings.seed();
        separators = files.stream().map(FileProfile::separator).collect(toSet());
        for (FileProfile file : files) {
            file.columns()
                    .forEach(column -> columns.computeIfAbsent(Naming.key(column.name()), _ -> new ColumnProfile())
                            .add(column.profile()));
        }
    }

    Choice choice(String name) {
        return choices.computeIfAbsent(Naming.key(name), key -> {
            ColumnProfile column = requireNonNull(columns.get(key));
            Optional<DataType> declared =
                    seed == null ? Optional.empty() : seed.declared().apply(name);
            return declared.map(type -> declared(name, column, type.kind())).orElseGet(() -> inferred(name, column));
        });
    }

    /** Text for the declared type to be made from, respelled if it is of that type's sort. */
    private Choice declared(String name, ColumnProfile column, Kind kind) {
        Set<Reading> suitable = switch (kind) {
            case DATE, TIMESTAMP, TIMESTAMP_NS, TIMESTAMPTZ -> Set.of(Reading.DAY_FIRST, Reading.MONTH_FIRST);
            case FLOAT, DOUBLE, DECIMAL, WIDE_DECIMAL -> Set.of(Reading.DECIMAL_POINT, Reading.DECIMAL_COMMA);
            default -> kind.isInteger() ? Set.of(Reading.DECIMAL_POINT, Reading.DECIMAL_COMMA) : Set.of();
        };
        if (column.isEmpty() || column.fitting().stream().noneMatch(extent -> suitable.contains(extent.reading()))) {
            return Choice.TEXT;
        }
        return evident(column)
                .filter(extent -> column.fitting().size() == 1
                        || !mayBeList(extent)
                        || column.twofold().isEmpty())
                .map(extent -> new Choice(extent.reading(), Choice.TEXT.type(), null))
                .orElseGet(() -> ambiguous(name, column));
    }

    private Choice inferred(String name, ColumnProfile column) {
        if (column.isEmpty()) {
            // dbt makes integers of a column that holds nothing.
            return seed == null ? Choice.TEXT : new Choice(null, DataType.of(Kind.INTEGER), null);
        }
        if (column.sorts().equals(Set.of(Cell.Sort.JSON))) {
            return new Choice(null, DataType.of(Kind.JSON), null);
        }
        if (column.fitting().isEmpty()) {
            return column.spoiler().map(cell -> text(name, cell.toString())).orElse(Choice.TEXT);
        }
        Extent first = column.fitting().getFirst();
        boolean storedAsText = column.sorts().contains(Cell.Sort.TEXT);
        if (first.has(Extent.Trait.LOCAL_DATE) && (storedAsText || isReadByDbt())) {
            return text(
                    name,
                    (evident(column).isEmpty() ? "day or month may come first; " : "its dates are not ISO dates; ")
                            + "write them as in 2024-01-31"
                            + (seed == null || evident(column).isEmpty()
                                    ? ""
                                    : ", or declare it as a date in column_types"));
        }
        if (storedAsText && first.reading() != Reading.DAY_FIRST) {
            return text(name, "the file stores some of its values as text");
        }
        if (first.reading() == Reading.TIME && seed != null && column.sorts().isEmpty()) {
            return Choice.TEXT;
        }
        return evident(column).map(extent -> typed(name, extent)).orElseGet(() -> ambiguous(name, column));
    }

    /** Whether dbt would load the same file, so that models may count on the text that it makes of other dates than ISO's. */
    private boolean isReadByDbt() {
        return seed != null && (seed.delimiter() != null || separators.contains(','));
    }

    /** The one reading of a column that some fit; empty if two would give different values. */
    private Optional<Extent> evident(ColumnProfile column) {
        List<Extent> fitting = column.fitting();
        Optional<Extent> told = fitting.stream()
                .filter(extent -> preferred.contains(extent.reading()))
                .findFirst();
        if (told.isPresent()) {
            return told;
        }
        if (fitting.size() == 1 || column.twofold().isEmpty()) {
            return Optional.of(fitting.getFirst());
        }
        return fitting.getFirst().reading() == Reading.DAY_FIRST ? Optional.empty() : evidentMark(column);
    }

    /** For a column such as 1,234 or 1.234, in which one reading's decimal mark is the other's thousands mark. */
    private Optional<Extent> evidentMark(ColumnProfile column) {
        Set<Reading> shown = shownMarks();
        Optional<Extent> point = column.extent(Reading.DECIMAL_POINT);
        if (separators.contains(',')) {
            return point;
        }
        if (shown.size() == 1) {
            return column.extent(shown.iterator().next());
        }
        return point.filter(extent -> shown.isEmpty() && !separators.contains(';') && !mayBeList(extent));
    }

    /** 100,200,300 and 192.168.100.200 pass for numbers, and so does 1,2 among commas that part everything else. */
    private boolean mayBeList(Extent extent) {
        return extent.has(Extent.Trait.FRACTION)
                ? extent.reading() == Reading.DECIMAL_COMMA && separators.contains(',')
                : extent.has(Extent.Trait.THOUSANDS)
                        && (separators.contains(',') || !shownMarks().equals(Set.of(extent.reading())));
    }

    /** The readings that alone fit some column with fractions. */
    private Set<Reading> shownMarks() {
        return columns.values().stream()
                .map(ColumnProfile::fitting)
                .filter(fitting -> fitting.size() == 1 && fitting.getFirst().has(Extent.Trait.FRACTION))
                .map(fitting -> fitting.getFirst().reading())
                .collect(toSet());
    }

    private Choice typed(String name, Extent extent) {
        if (!preferred.contains(extent.reading()) && mayBeList(extent)) {
            return text(
                    name,
                    "its digits may be lists or codes; "
                            + (seed == null ? "set the output's decimal_mark" : "write them plainly, as in 1234.5,")
                            + " to read them as numbers");
        }
        return (seed == null ? extent.type() : extent.seedType())
                .map(type -> new Choice(extent.reading(), type, null))
                .orElseGet(() -> text(name, "any other type might change a value"));
    }

    private Choice text(String name, String reason) {
        notes.accept("Column " + name + " is read as text, because " + reason);
        return Choice.TEXT;
    }

    private Choice ambiguous(String name, ColumnProfile column) {
        boolean dates = column.fitting().getFirst().reading() == Reading.DAY_FIRST;
        String doubt = dates ? "day or month may come first" : "the mark may set off decimals or thousands";
        String setting = dates ? "date_order to dmy or mdy" : "decimal_mark to \".\" or \",\"";
        String spelling = dates
                ? "its dates as in 2024-01-31"
                : "its numbers without thousands marks, and a fraction of three digits with a fourth";
        return new Choice(
                null,
                Choice.TEXT.type(),
                new DvtException(
                        ErrorCode.MALFORMED_FILE,
                        "Cannot read column " + name + ", " + doubt + ": "
                                + column.twofold().orElseThrow(),
                        seed == null
                                ? "set the output's " + setting + " in profiles.yml"
                                : "write " + spelling + ", or declare it as text in the seed's column_types"));
    }
}
