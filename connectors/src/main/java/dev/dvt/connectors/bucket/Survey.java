package dev.dvt.connectors.bucket;

import dev.dvt.connectors.files.FileFormat;
import dev.dvt.federation.connector.Publication;
import dev.dvt.federation.connector.Step;
import dev.dvt.federation.connector.Target;
import dev.dvt.federation.store.Bucket.Depth;
import dev.dvt.federation.store.Bucket.Entry;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * All that bears a model's name in a bucket.
 *
 * @param editions the oldest first
 * @param files the model's namesakes of any format, DVT's own or not, by key
 * @param halfDropped the formats of the tables whose drop has begun and not ended
 */
record Survey(
        Place place,
        List<Edition> editions,
        Map<String, Entry> files,
        PartFolder folder,
        List<TableFormat> halfDropped) {
    static Survey of(Shelf shelf, Records records, Place place, Step step) {
        return Unchanged.repeat(step, () -> {
            List<Edition> editions = new ArrayList<>();
            Map<String, Entry> files = new LinkedHashMap<>();
            List<TableFormat> halfDropped = new ArrayList<>();
            PartFolder folder = PartFolder.absent(place.folder());
            for (Entry entry : shelf.entries(place.stem(), Depth.CHILDREN)) {
                Optional<FileFormat> format = shelf.formatOf(entry.key())
                        .filter(found -> place.file(found).equals(entry.key()));
                if (format.isPresent()) {
                    files.put(entry.key(), entry);
                    records.find(entry, format.get(), step)
                            .filter(found -> found.relation().equals(place.name()))
                            .ifPresent(found -> editions.add(new Edition.OneFile(entry, found)));
                } else if (entry.key().equals(place.folder()) && place.ownsFolder()) {
                    folder = PartFolder.read(shelf, entry.key());
                    folder.table()
                            .filter(found -> found.provenance().relation().equals(place.name()))
                            .ifPresent(found -> editions.add(new Edition.Parts(entry.key(), found)));
                    for (TableFormat table : shelf.tableFormatsAt(entry.key())) {
                        TableFolder at = shelf.tableFolder(place.address(), entry.key());
                        Target target = table.target(at);
                        Optional<Publication> last = target.lastPublication(place.address(), step);
                        last.ifPresent(found -> editions.add(new Edition.Table(entry.key(), table, target, found)));
                        if (last.isEmpty() && table.isHalfDropped(at)) {
                            halfDropped.add(table);
                        }
                    }
                }
            }
            editions.sort(
                    Comparator.comparingLong(edition -> edition.publication().extractedAt()));
            return new Survey(place, editions, files, folder, halfDropped);
        });
    }

    /** The one that counts. */
    Optional<Edition> newest() {
        return editions.isEmpty() ? Optional.empty() : Optional.of(editions.getLast());
    }

    /** The keys of the namesakes that DVT did not write. */
    List<String> foreign() {
        return files.keySet().stream()
                .filter(key -> editions.stream().noneMatch(own -> own.key().equals(key)))
                .toList();
    }
}
