package dev.dvt.connectors.csv;

import de.siegmar.fastcsv.reader.CsvParseException;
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
    private static final int SAMPLE_ROWS = 50;
    private static final String SEPARATORS = ",;\t|";
    private static final Pattern SEPARATOR_LINE = Pattern.compile("sep=(.)");

    /** The first rows under one separator. The table is consistent if no row has more or fewer cells than its header. */
    private record Trial(Layout layout, List<Records.Row> body, boolean consistent) {
        int width() {
            return layout.header().cells().size();
        }
    }

    static Layout of(Path file) throws IOException {
        Trial trial = choose(file);
        Records.Row header = trial.layout().header();
        if (header.joined(',').indexOf('\0') >= 0) {
            throw Records.notUtf8(file);
        }
        boolean hasGaps = IntStream.range(1, trial.width()).anyMatch(header::isBlank);
        if (hasGaps && trial.body().size() > 1 && isSecondHeader(header, trial.body())) {
            throw Records.malformed(
                    file,
                    "lines " + header.line() + " and " + trial.body().getFirst().line() + " both look like its header",
                    "keep one row of names, with a name for every column");
        }
        return trial.layout();
    }

    /** Whether the first row of the body has words where the header has a gap, and above numbers or dates. */
    private static boolean isSecondHeader(Records.Row header, List<Records.Row> body) {
        Records.Row first = body.getFirst();
        return IntStream.range(0, first.width())
                        .noneMatch(index -> first.isBlank(index) || ColumnProfile.isValue(first.text(index)))
                && IntStream.range(1, first.width()).anyMatch(header::isBlank)
                && IntStream.range(0, first.width())
                        .anyMatch(index -> ColumnProfile.isValue(body.get(1).text(index)));
    }

    private static Trial choose(Path file) throws IOException {
        List<Trial> trials = new ArrayList<>();
        for (char separator : SEPARATORS.toCharArray()) {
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
            throw Records.malformed(
                    file,
                    "its cells may be separated by '" + split.get(0).layout().separator() + "' or by '"
                            + split.get(1).layout().separator() + "'",
                    "name the separator in a first line such as sep=;");
        }
        return (split.isEmpty() ? trials : split)
                .stream()
                        .reduce((first, second) -> second.width() > first.width() ? second : first)
                        .orElseThrow(() -> Records.malformed(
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
        List<Records.Row> body =
                sample.stream().skip(start + 1L).filter(row -> row.width() > 0).toList();
        return Optional.of(new Trial(layout, body, whole && body.stream().allMatch(layout::fits)));
    }

    /**
     * Passes over empty rows and over titles. A title is one cell above a row of names, and must be set apart: by a
     * hash, by an empty row below it, or by the empty cells that a spreadsheet adds to it.
     */
    private static int headerPosition(List<Records.Row> sample) {
        int first = 0;
        while (first < sample.size() && sample.get(first).width() == 0) {
            first++;
        }
        for (int position = first; position < sample.size(); position++) {
            Records.Row row = sample.get(position);
            if (row.width() > 1 && !isComment(row, sample)) {
                Records.Row above = sample.get(Math.max(position - 1, first));
                boolean apart = above.width() == 0
                        || above.text(0).startsWith("#")
                        || above.cells().size() > 2;
                boolean names =
                        IntStream.range(0, row.width()).anyMatch(index -> !ColumnProfile.isValue(row.text(index)));
                boolean followed = sample.stream()
                        .skip(position + 1L)
                        .allMatch(below -> below.width() == 0 || below.cells().size() > 1);
                return apart && names && followed ? position : first;
            }
        }
        return first;
    }

    /** A header may start with a hash too, as in "# of items", but then it is as wide as the table. */
    private static boolean isComment(Records.Row row, List<Records.Row> sample) {
        return row.text(0).startsWith("#") && sample.stream().anyMatch(other -> other.width() > row.width());
    }

    /** Whether the row has a cell for every name, and nothing beyond the header. */
    boolean fits(Records.Row row) {
        return row.cells().size() >= header.width()
                && row.width() <= header.cells().size();
    }
}
