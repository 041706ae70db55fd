package dev.dvt.connectors.bucket;

import static java.util.stream.Collectors.toSet;

import dev.dvt.connectors.files.FileFormat;
import dev.dvt.connectors.files.Partitions;
import dev.dvt.connectors.files.Provenance;
import dev.dvt.connectors.files.Scratch;
import dev.dvt.federation.connector.Load;
import dev.dvt.federation.connector.Rows;
import dev.dvt.federation.connector.Step;
import dev.dvt.federation.duck.DuckSession;
import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.store.Bucket.Depth;
import dev.dvt.federation.store.Bucket.Entry;
import dev.dvt.federation.types.Column;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.slf4j.LoggerFactory;

/**
 * A model as a folder of files. They are uploaded under new names after the manifest was read, and count once it is
 * replaced. So the files that a load saw before it replaced the manifest can never be published, and it may delete them.
 */
final class PartsCommit implements Commit {
    /** A part under its folder's name, and where it lies on this machine. */
    private record Written(Manifest.Part part, Path file) {}

    private final Shelf shelf;
    private final Place place;
    private final Step step;
    private final Scratch scratch;
    private final FileFormat format;
    private final boolean appends;
    private final Manifest empty;
    private final List<Written> written = new ArrayList<>();
    private Set<String> keys = Set.of();

    /**
     * Takes the scratch folder over once it returns.
     *
     * @param table the columns of the whole table, of which an append may lack some
     */
    PartsCommit(Shelf shelf, Place place, Load load, List<Column> table, Rows rows, Scratch scratch, Step step) {
        this.shelf = shelf;
        this.place = place;
        this.step = step;
        this.scratch = scratch;
        format = place.fileFormat(shelf);
        appends = load.delta() != null;
        empty = new Manifest(
                new Provenance(place.name(), load.publication(0), table),
                format.name(),
                PartitionedRows.columns(place.address(), table),
                List.of(),
                List.of());
        Provenance stored = new Provenance(place.name(), load.publication(0), empty.stored());
        try (DuckSession session = shelf.duck().session(step)) {
            new PartitionedRows(shelf.duck(), place.address(), table, scratch, step)
                    .forEach(Provenance.of(load).columns(), rows, (values, part) -> {
                        Path file = scratch.file("part" + written.size());
                        long count = format.write(stored, part, file, session, step);
                        if (count > 0 || !appends) {
                            written.add(new Written(
                                    new Manifest.Part(
                                            Partitions.folder(empty.partitionBy(), values),
                                            file.toFile().length(),
                                            count,
                                            values),
                                    file));
                        }
                    });
        }
    }

    @Override
    public boolean attempt(Survey survey) {
        List<Written> named = written.stream()
                .map(each -> new Written(
                        new Manifest.Part(
                                each.part().file() + Manifest.newFileName(place.name(), format),
                                each.part().bytes(),
                                each.part().rows(),
                                each.part().values()),
                        each.file()))
                .toList();
        List<String> fresh =
                named.stream().map(each -> place.folder() + each.part().file()).toList();
        try {
            Transfers.each(
                    named,
                    step,
                    each -> shelf.bucket().upload(place.folder() + each.part().file(), each.file()));
        } catch (RuntimeException failure) {
            discard(fresh);
            throw failure;
        }
        List<Manifest.Part> kept =
                appends ? survey.folder().table().orElseThrow().parts() : List.of();
        List<Manifest.Part> parts =
                Stream.concat(kept.stream(), named.stream().map(Written::part)).toList();
        keys = parts.stream().map(part -> place.folder() + part.file()).collect(toSet());
        List<String> obsolete = survey.folder().writtenFor(place.name()).stream()
                .filter(key -> !keys.contains(key))
                .map(key -> key.substring(place.folder().length()))
                .toList();
        Manifest manifest =
                new Manifest(empty.provenance().withRows(rows()), format.name(), empty.partitionBy(), parts, obsolete);
        Entry old = survey.folder().manifestFile();
        // A load in another form sweeps the folder without touching the manifest.
        if (Set.copyOf(shelf.bucket().list(place.folder(), Depth.ALL)).containsAll(fresh)
                && shelf.bucket()
                        .putIf(place.folder() + Manifest.KEY, manifest.content(), old == null ? null : old.version())) {
            return true;
        }
        Set<String> published = Unchanged.repeat(step, () -> PartFolder.read(shelf, place.folder()))
                .published();
        discard(fresh.stream().filter(key -> !published.contains(key)).toList());
        return false;
    }

    private void discard(List<String> files) {
        try {
            shelf.bucket().delete(files);
        } catch (DvtException failure) {
            LoggerFactory.getLogger(PartsCommit.class).debug("The next load removes what stays of this one", failure);
        }
    }

    @Override
    public long rows() {
        return written.stream().mapToLong(each -> each.part().rows()).sum();
    }

    @Override
    public boolean replaces(Edition edition) {
        return edition instanceof Edition.Parts;
    }

    @Override
    public Set<String> keys() {
        return keys;
    }

    @Override
    public void close() {
        scratch.close();
    }
}
