package dev.dvt.connectors.bucket;

import dev.dvt.connectors.files.Zones;
import dev.dvt.connectors.parquet.Footer;
import dev.dvt.federation.connector.Step;
import dev.dvt.federation.names.Naming;
import dev.dvt.federation.store.Bucket.Entry;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/**
 * Parts of a Parquet object as a local file. Each byte lies where it does in the object, with holes for those that are
 * not needed, under a footer that lists only the row groups that are.
 */
public record ParquetObject(LocalObjects local, Entry object, Step step) {
    /** Most footers fit, and a request costs more than these bytes do. */
    private static final int TAIL_BYTES = 128 << 10;

    private static final int BRIDGED_BYTES = 64 << 10;

    /** Beyond this many excerpts of one object, the whole of it serves later reads better. */
    private static final int MOST_EXCERPTS = 8;

    /** A file with at least the footer. */
    public Path outline() {
        return local.atHand(object)
                .orElseGet(() -> object.size() <= TAIL_BYTES
                        ? local.fetch(object, step)
                        : local.derive(object, "outline", this::writeOutline));
    }

    private void writeOutline(Path file) {
        long tail = object.size() - TAIL_BYTES;
        local.copy(object, List.of(new LocalObjects.Range(tail, TAIL_BYTES)), file, step);
        Footer.start(file)
                .ifPresent(
                        start -> local.copy(object, List.of(new LocalObjects.Range(start, tail - start)), file, step));
    }

    /** A file with at least these columns of the row groups that may hold a wanted row. */
    public Path excerpt(Set<String> columns, Zones zones) {
        Path outline = outline();
        if (local.atHand(object).isPresent()) {
            return local.fetch(object, step);
        }
        return Footer.read(outline)
                .map(footer -> footer.select(columns, zones))
                .filter(selection -> selection.chunks().stream()
                                        .mapToLong(Footer.Chunk::length)
                                        .sum()
                                < object.size() * 0.8
                        && local.derivedCount(object) <= MOST_EXCERPTS)
                .map(selection -> local.derive(object, Naming.hash(selection.name()), file -> {
                    local.copy(object, bridged(selection.chunks()), file, step);
                    selection.writeFooter(file);
                }))
                .orElseGet(() -> local.fetch(object, step));
    }

    private static List<LocalObjects.Range> bridged(List<Footer.Chunk> chunks) {
        List<LocalObjects.Range> ranges = new ArrayList<>();
        for (Footer.Chunk chunk : chunks) {
            boolean near = !ranges.isEmpty()
                    && chunk.offset()
                                    - ranges.getLast().offset()
                                    - ranges.getLast().length()
                            <= BRIDGED_BYTES;
            long start = near ? ranges.removeLast().offset() : chunk.offset();
            ranges.add(new LocalObjects.Range(start, chunk.offset() + chunk.length() - start));
        }
        return ranges;
    }
}
