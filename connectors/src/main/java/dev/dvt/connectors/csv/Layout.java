package dev.dvt.connectors.csv;

import de.siegmar.fastcsv.reader.CsvParseException;
import dev.dvt.connectors.files.FileErrors;
import dev.dvt.federation.error.DvtException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * Where the table stands in a file, as its first rows show.
 *
 * @param padded whether a space follows each separator
 */
record Layout(char separator, boolean padded, Records.Row header) {
    static final int SAMPLE_ROWS = 50;
    static final List<Character> SEPARATORS = List.of(',', ';', '\t', '|');
    private static final Pattern SEPARATOR_LINE = Pattern.compile("sep=(.)");

    /** The first rows under one separator. The table is consistent if no row has more or fewer cells than its header. */
    private record Trial(Layout layout, List<Records.Row> body, boolean consistent) {
        int width() {
            return layout.header().cells().size();
        }
    }

    /** Takes the separators that the file may have, and how its owner can name one. */
    static Layout of(Path file, List<Character> separators, String naming) throws IOException {
        return checked(file, choose(file, separators, naming));
    }

    static boolean startsWithTabs(Path file) throws IOException {
        List<Records.Row> sample = new ArrayList<>();
        sample(file, '\t', sample);
        return !sample.isEmpty() && sample.getFirst().cells().size() > 1;
    }

    /** Where the table stands among the first rows of a sheet; empty if they hold nothing. */
    static Optional<Layout> ofSheet(Path file, List<Records.Row> sample) {
        return trial(',', sample, true).map(trial -> checked(file, trial));
    }

    private static Layout checked(Path file, Trial trial) {
        Records.Row header = trial.layout().header();
        if (header.joined(',').indexOf('\0') >= 0) {
            throw FileErrors.notUtf8(file);
        }
        if (trial.body().size() > 1 && isSecondHeader(header, trial.body())) {
            throw FileErrors.malformed(
                    file,
                    "lines " + header.line() + " and " + trial.body().getFirst().line() + " both look like its header",
                    "keep one row of names, with a name for every column");
        }
        return trial.layout();
    }

    /** Whether the first row of the body has words where the header has a gap, and above numbers or dates. */
    private static boolean isSecondHeader(Records.Row header, List<Records.Row> body) {
        Records.Row first = body.getFirst();
        return valueCount(first) == 0
                && IntStream.range(0, first.width()).noneMatch(first::isBlank)
                && IntStream.range(1, first.width()).anyMatch(header::isBlank)
                && valueCount(body.get(1)) > 0;
    }

    private static Trial choose(Path file, List<Character> separators, String naming) throws IOException {
        List<Trial> trials = new ArrayList<>();
        for (char separator : separators) {
            List<Records.Row> sample = new ArrayList<>();
            boolean whole = sample(file, separator, sample);
            Matcher told = SEPARATOR_LINE.matcher(
                    sample.isEmpty() ? "" : sample.getFirst().joined(separator));
            if (told.matches()) {
                if (told.group(1).charAt(0) != separator) {
                    continue;
                }
                sample.removeFirst();
            }
            trial(separator, sample, whole).ifPresent(trials::add);
        }
        List<Trial> split = trials.stream()
                .filter(trial -> trial.consistent() && trial.width() > 1)
                .toList();
        if (split.size() > 1 && !split.getFirst().body().isEmpty()) {
            throw FileErrors.malformed(
                    file,
                    "its cells may be separated by '" + split.get(0).layout().separator() + "' or by '"
                            + split.get(1).layout().separator() + "'",
                    naming);
        }
        return (split.isEmpty() ? trials : split)
                .stream()
                        .reduce((first, second) -> second.width() > first.width() ? second : first)
                        .orElseThrow(() -> FileErrors.malformed(
                                file,
                                "it has no header that can be read",
                                "put the names of the columns in its first line, with quotes in pairs"));
    }

    /** Says whether the rows could be parsed, which under the wrong separator they often cannot. */
    private static boolean sample(Path file, char separator, List<Records.Row> sample) throws IOException {
        try (Records records = new Records(file, separator, false, false)) {
            try {
                for (Records.Row row = records.next();
                        row != null && sample.size() < SAMPLE_ROWS;
                        row = records.next()) {
                    sample.add(row);
                }
                return true;
            } catch (DvtException unparsable) {
                if (unparsable.getCause() instanceof CsvParseException) {
                    return false;
                }
                throw unparsable;
            }
        }
    }

    private static Optional<Trial> trial(char separator, List<Records.Row> sample, boolean whole) {
        int start = headerPosition(sample);
        if (start == sample.size()) {
            return Optional.empty();
        }
        Records.Row header = sample.get(start);
        boolean padded = header.width() > 1
                && header.cells().subList(1, header.width()).stream()
                        .allMatch(cell -> cell != null && cell.startsWith(" "));
        Layout layout = new Layout(separator, padded, header);
        List<Records.Row> body = filled(sample.subList(start + 1, sample.size()));
        return Optional.of(new Trial(layout, body, whole && body.stream().allMatch(layout::fits)));
    }

    /** Passes over empty rows, and over titles: rows of one cell above a row of names. */
    private static int headerPosition(List<Records.Row> sample) {
        int first = 0;
        while (first < sample.size() && sample.get(first).width() == 0) {
            first++;
        }
        for (int position = first; position < sample.size(); position++) {
            Records.Row row = sample.get(position);
            if (row.width() > 1 && !isComment(row, sample)) {
                List<Records.Row> body = filled(sample.subList(position + 1, sample.size()));
                return position > first && endsTitle(sample.get(position - 1), row, body) ? position : first;
            }
        }
        return first;
    }

    /**
     * A title could as well be the header of a single column, so something must set it apart: a hash, an empty row,
     * the empty cells that a spreadsheet adds to it, or names that stand above numbers or dates.
     */
    private static boolean endsTitle(Records.Row above, Records.Row names, List<Records.Row> body) {
        if (valueCount(names) == names.width()
                || body.stream().anyMatch(row -> row.cells().size() == 1)) {
            return false;
        }
        return above.width() == 0
                || above.text(0).startsWith("#")
                || above.cells().size() > 2
                || (above.cells().size() == 1
                        && valueCount(names) == 0
                        && !body.isEmpty()
                        && body.stream().allMatch(row -> valueCount(row) > 0));
    }

    private static long valueCount(Records.Row row) {
        return IntStream.range(0, row.width())
                .mapToObj(row::text)
                .filter(ColumnProfile::isValue)
                .count();
    }

    private static List<Records.Row> filled(List<Records.Row> rows) {
        return rows.stream().filter(row -> row.width() > 0).toList();
    }

    /** A header may start with a hash too, as in "# of items", but then it is as wide as the table. */
    private static boolean isComment(Records.Row row, List<Records.Row> sample) {
        return row.text(0).startsWith("#") && sample.stream().anyMatch(other -> other.width() > row.width());
    }

    /** Whether the header may be a first row of data. */
    boolean hasNoNames() {
        return valueCount(header) == header.width();
    }

    /** Whether the row has a cell for every name, and nothing beyond the header. */
    boolean fits(Records.Row row) {
        return row.cells().size() >= header.width()
                && row.width() <= header.cells().size();
    }
}
