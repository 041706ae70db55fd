package dev.dvt.connectors.csv;

import dev.dvt.connectors.files.FileErrors;
import dev.dvt.federation.connector.Step;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One pass over the data rows of a file. */
final class Body {

    private final Path file;
    private final Layout layout;
    private final Shape shape;
    private final Step step;
    private boolean regular = true;
    private Records.@Nullable Row last;

    Body(Path file, Layout layout, Shape shape, Step step) {
        this.file = file;
        this.layout = layout;
        this.shape = shape;
        this.step = step;
    }

    /** Leaves out empty rows, but for those within a table of one column, where an empty line is how NULL is written. */
    void forEach(Consumer<Records.Row> visitor) {
        Records.Row header = layout.header();
        boolean single = header.cells().size() == 1;
        regular = header.line() == 1;
        long emptyRows = 0;
        try (Records records = new Records(file, layout.separator(), layout.padded(), shape.strict())) {
            for (Records.Row row = records.next(); row != null; row = records.next()) {
                step.throwIfCancelled();
                if (row.line() <= header.line()) {
                    continue;
                }
                if (row.width() == 0 && (!single || row.cells().stream().allMatch(Objects::isNull))) {
                    emptyRows++;
                    continue;
                }
                for (; single && emptyRows > 0; emptyRows--) {
                    visitor.accept(new Records.Row(row.line() - emptyRows, List.of()));
                }
                requireFit(row);
                regular &= row.cells().size() == header.cells().size();
                visitor.accept(row);
                last = row;
            }
        } catch (IOException failure) {
            throw FileErrors.unreadable(file, failure);
        }
        regular &= emptyRows == 0;
    }

    private void requireFit(Records.Row row) {
        if (!layout.fits(row)) {
            throw FileErrors.malformed(
                    file,
                    "the header on line " + layout.header().line() + " has "
                            + layout.header().cells().size() + " cells, and line " + row.line() + " has "
                            + row.cells().size(),
                    "quote each cell that holds a separator, and remove any line that is no part of the table");
        }
    }

    /** Whether every line was the header or a data row of the header's width. */
    boolean isRegular() {
        return regular;
    }

    Optional<Records.Row> last() {
        return Optional.ofNullable(last);
    }
}
