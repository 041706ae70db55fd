package dev.dvt.connectors.lake;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;

import dev.dvt.connectors.bucket.Transfers;
import dev.dvt.connectors.files.Scratch;
import dev.dvt.federation.connector.Delta;
import dev.dvt.federation.connector.Load;
import dev.dvt.federation.connector.Publication;
import dev.dvt.federation.connector.Rows;
import dev.dvt.federation.connector.Step;
import dev.dvt.federation.connector.Target;
import dev.dvt.federation.duck.Duck;
import dev.dvt.federation.duck.DuckSession;
import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.error.ErrorCode;
import dev.dvt.federation.store.Bucket;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A load's rows as local data files. Nothing reaches the table's storage before the publish, which reads the table,
 * decides, uploads and commits, and starts over whenever another writer's commit comes first.
 */
final class StagedFiles<V extends TableVersion> implements Target.Staged {
    private static final Logger LOG = LoggerFactory.getLogger(StagedFiles.class);
    private static final int MAX_ATTEMPTS = 20;

    private final Lake<V> lake;
    private final Duck duck;
    private final Load load;
    private final Step step;
    private final Scratch scratch;

    /** The uploads that no commit can name, by URL. */
    private final Map<String, StoredObject> unused = new ConcurrentHashMap<>();

    private Layout layout = new Layout(List.of(), List.of());
    private List<NewFile> files = List.of();
    private int folders;

    StagedFiles(Lake<V> lake, Duck duck, Load load, Step step) {
        this.lake = lake;
        this.duck = duck;
        this.load = load;
        this.step = step;
        scratch = lake.scratch();
    }

    void write(Rows rows) {
        Optional<V> current = lake.current(load.address(), step);
        if (load.delta() != null) {
            load.requireBasis(current.map(LakeTarget::declared));
            current.orElseThrow(load::basisChanged).fields().forEach(this::requireWritable);
        }
        layout = lake.layout(load, current);
        try (DuckSession session = duck.session(step)) {
            files = new TableWriter(load.address(), layout, session).write(load.landings(), rows, newFolder());
        }
    }

    private void requireWritable(Field field) {
        if (field.unsupported() != null) {
            throw new DvtException(
                    ErrorCode.NOT_SUPPORTED,
                    "Cannot add to " + load.address() + ", DVT does not write the type of column " + field.name() + ": "
                            + field.unsupported(),
                    "run the model with --full-refresh");
        }
    }

    private Path newFolder() {
        return scratch.file("files" + folders++);
    }

    @Override
    public Publication publish() {
        Publication publication =
                load.publication(files.stream().mapToLong(NewFile::rows).sum());
        for (int attempt = 1; attempt <= MAX_ATTEMPTS; attempt++) {
            Optional<V> current = lake.current(load.address(), step);
            Optional<Publication> last = current.flatMap(TableVersion::publication);
            if (!load.isDue(last)) {
                return last.orElseThrow();
            }
            load.requireBasis(current.map(LakeTarget::declared));
            Optional<Lake.Commit> commit = lake.begin(load, current, step);
            if (commit.isPresent() && complete(commit.get(), current, publication)) {
                if (current.isPresent() && last.isEmpty() && load.delta() == null) {
                    step.note("Replaced the rows of " + load.address() + ", which DVT did not write");
                }
                return publication;
            }
            step.pause(Duration.ofMillis(ThreadLocalRandom.current().nextInt(25 * attempt)));
        }
        throw new DvtException(
                ErrorCode.BUSY,
                "Cannot publish " + load.address() + ", other writers committed first this many times: " + MAX_ATTEMPTS,
                "run the model again when the table is quieter");
    }

    private boolean complete(Lake.Commit commit, Optional<V> current, Publication publication) {
        List<NewFile> added;
        List<TableFile> removed = List.of();
        try (FileRows reader = new FileRows(duck, step);
                DuckSession session = duck.session(step)) {
            TableWriter writer = new TableWriter(load.address(), commit.layout(), session);
            if (!commit.layout().equals(layout)) {
                // A rival has given the columns other ids, or the table other partitions.
                files = writer.write(reader.written(files, layout.fields()), newFolder());
                layout = commit.layout();
            }
            added = files;
            Delta delta = load.delta();
            if (delta != null && delta.strategy() != Delta.Strategy.APPEND && !files.isEmpty()) {
                Rewrite rewrite = new Rewrite(
                        load.address(), current.orElseThrow(), delta, reader, reader.written(files, layout.fields()));
                removed = rewrite.touchedFiles(session, step);
                if (!removed.isEmpty()) {
                    added = writer.write(rewrite.rows(removed), newFolder());
                }
            }
        }
        Transfers.each(added, step, file -> {
            StoredObject place = commit.place(file);
            // A drop of the table takes the uploads of an earlier attempt with it.
            if (unused.put(place.url(), place) == null
                    || place.bucket().find(place.key()).isEmpty()) {
                place.bucket().upload(place.key(), file.path());
            }
        });
        step.throwIfCancelled();
        List<StoredObject> named = added.stream().map(commit::place).toList();
        named.forEach(place -> unused.remove(place.url()));
        if (commit.complete(added, removed, Lake.record(publication))) {
            return true;
        }
        named.forEach(place -> unused.put(place.url(), place));
        return false;
    }

    @Override
    public void close() {
        try (scratch) {
            unused.values().stream()
                    .collect(groupingBy(StoredObject::bucket, mapping(StoredObject::key, toList())))
                    .forEach(Bucket::delete);
        } catch (DvtException failure) {
            LOG.debug("Cannot remove the unused files of {}", load.address(), failure);
        }
    }
}
