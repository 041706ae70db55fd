package dev.dvt.connectors.bucket;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.dvt.connectors.files.FileFormat;
import dev.dvt.connectors.files.Provenance;
import dev.dvt.connectors.files.Scratch;
import dev.dvt.federation.connector.Load;
import dev.dvt.federation.connector.Rows;
import dev.dvt.federation.connector.Step;
import dev.dvt.federation.duck.DuckSession;
import dev.dvt.federation.store.Bucket.Entry;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A model as one file, which every bucket replaces atomically. */
final class FileCommit implements Commit {
    private final Shelf shelf;
    private final Step step;
    private final Scratch scratch;
    private final String key;
    private final Provenance provenance;
    private final @Nullable String digest;

    /** Takes the scratch folder over once it returns. */
    FileCommit(Shelf shelf, Place place, Load load, Rows rows, Scratch scratch, Step step) {
        this.shelf = shelf;
        this.step = step;
        this.scratch = scratch;
        FileFormat format = place.fileFormat(shelf);
        key = place.file(format);
        try (DuckSession session = shelf.duck().session(step)) {
            provenance = Provenance.of(load).withRows(format.write(Provenance.of(load), rows, file(), session, step));
        }
        digest = format.embedsProvenance() ? null : Records.digest(file());
    }

    private Path file() {
        return scratch.file("content");
    }

    @Override
    public boolean attempt(Survey survey) {
        if (survey.foreign().contains(key)) {
            step.note("Replacing " + shelf.local().url(key) + ", which DVT did not write");
        }
        Entry old = survey.files().get(key);
        keys().forEach(sidecar -> shelf.bucket().put(sidecar, provenance.text().getBytes(UTF_8)));
        return Transfers.map(
                        List.of(key),
                        step,
                        _ -> shelf.bucket().uploadIf(key, file(), old == null ? null : old.version(), digest))
                .getFirst();
    }

    @Override
    public long rows() {
        return provenance.publication().rows();
    }

    @Override
    public boolean replaces(Edition edition) {
        return edition.key().equals(key);
    }

    @Override
    public Set<String> keys() {
        return digest == null ? Set.of() : Set.of(Records.sidecar(key, digest));
    }

    @Override
    public void close() {
        scratch.close();
    }
}
