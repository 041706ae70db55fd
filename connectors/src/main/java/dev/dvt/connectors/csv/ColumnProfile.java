package dev.dvt.connectors.csv;

import static java.util.Objects.requireNonNullElse;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The readings that fit every cell of a column, in one file or in all files of a table. */
final class ColumnProfile {
    record Example(Path file, long line, String value) {
        private static final int LENGTH_SHOWN = 60;

        @Override
        public String toString() {
            return "line " + line + " of " + file.getFileName() + " has '"
                    + value.substring(0, Math.min(value.length(), LENGTH_SHOWN)) + "'";
        }
    }

    private static final int CELLS_AFTER_MISFIT = 3;

    private final List<Extent> fitting = new ArrayList<>();
    private final Set<Cell.Sort> sorts = EnumSet.noneOf(Cell.Sort.class);
    private boolean used;
    private long cells;
    private long cellsThatFit;
    private int chancesLeft = CELLS_AFTER_MISFIT;
    private @Nullable Example misfit;
    private @Nullable Example twofold;

    ColumnProfile() {
        Arrays.stream(Reading.values()).map(Extent::new).forEach(fitting::add);
    }

    /** Takes a cell of a format that says of what sort it is. */
    void add(Cell cell, Path file, long line) {
        sorts.add(cell.sort());
        if (cell.sort() != Cell.Sort.NUMBER) {
            add(cell.text(), file, line);
            return;
        }
        fitting.removeIf(extent -> extent.reading() == Reading.DECIMAL_COMMA);
        add(requireNonNullElse(Numbers.spell(cell.text(), '.'), cell.text()), file, line);
    }

    void add(String cell, Path file, long line) {
        cells++;
        used = used || !cell.isBlank();
        if (fitting.isEmpty()) {
            if (chancesLeft > 0) {
                chancesLeft--;
                cellsThatFit += isValue(cell) ? 1 : 0;
            }
            return;
        }
        String previous = null;
        for (int index = fitting.size() - 1; index >= 0; index--) {
            Extent extent = fitting.get(index);
            String spelled = extent.reading().spell(cell);
            if (spelled == null) {
                fitting.remove(index);
                continue;
            }
            extent.add(cell, spelled);
            if (twofold == null && previous != null && !previous.equals(spelled)) {
                twofold = new Example(file, line, cell);
            }
            previous = spelled;
        }
        if (previous == null) {
            misfit = new Example(file, line, cell);
        } else {
            cellsThatFit++;
        }
    }

    void add(ColumnProfile other) {
        fitting.removeIf(extent -> other.extent(extent.reading()).isEmpty());
        fitting.forEach(extent -> extent.add(other.extent(extent.reading()).orElseThrow()));
        cells += other.cells;
        sorts.addAll(other.sorts);
        cellsThatFit += other.cellsThatFit;
        misfit = misfit == null ? other.misfit : misfit;
        twofold = twofold == null ? other.twofold : twofold;
    }

    static boolean isValue(String cell) {
        return Arrays.stream(Reading.values()).anyMatch(reading -> reading.spell(cell) != null);
    }

    /** Whether no further cell can change what is known. */
    boolean isSettled() {
        return chancesLeft == 0 && used;
    }

    /** Whether some cell holds more than spaces. */
    boolean isUsed() {
        return used;
    }

    /** Empty for CSV, which does not say. */
    Set<Cell.Sort> sorts() {
        return sorts;
    }

    boolean isEmpty() {
        return cells == 0;
    }

    List<Extent> fitting() {
        return List.copyOf(fitting);
    }

    Optional<Extent> extent(Reading reading) {
        return fitting.stream().filter(extent -> extent.reading() == reading).findFirst();
    }

    /** A cell that two readings take for different values. */
    Optional<Example> twofold() {
        return Optional.ofNullable(twofold);
    }

    /** The cell that made text of a column whose other cells look like numbers or dates. */
    Optional<Example> spoiler() {
        return cellsThatFit > 1 ? Optional.ofNullable(misfit) : Optional.empty();
    }
}
