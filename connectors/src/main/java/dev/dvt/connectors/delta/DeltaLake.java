package dev.dvt.connectors.delta;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.dvt.connectors.bucket.TableFolder;
import dev.dvt.connectors.files.Scratch;
import dev.dvt.connectors.lake.Lake;
import dev.dvt.connectors.lake.LakeSource;
import dev.dvt.connectors.lake.LakeTarget;
import dev.dvt.connectors.lake.Layout;
import dev.dvt.connectors.lake.NewFile;
import dev.dvt.federation.connector.Filter;
import dev.dvt.federation.connector.Load;
import dev.dvt.federation.connector.Publication;
import dev.dvt.federation.connector.SourceTable;
import dev.dvt.federation.connector.Step;
import dev.dvt.federation.connector.Target;
import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.error.ErrorCode;
import dev.dvt.federation.names.Address;
import dev.dvt.federation.store.Bucket;
import dev.dvt.federation.types.Column;
import dev.dvt.federation.types.Kind;
import io.delta.kernel.TableManager;
import io.delta.kernel.exceptions.TableNotFoundException;
import io.delta.kernel.internal.SnapshotImpl;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.stream.Gatherers;

/** The Delta table of one folder. */
record DeltaLake(TableFolder folder) implements Lake<DeltaVersion> {
    /** A log cannot be deleted at once, and what is left of one reads as an older table. While this stands, there is none. */
    private static final String DROPPING = DeltaFormat.LOG + "/_dropped_by_dvt";

    private static final int DROP_ATTEMPTS = 20;
    private static final int DELETES_AT_ONCE = 8;

    SourceTable source(Step step) {
        return LakeSource.of(
                folder.address(),
                current(folder.address(), step)
                        .orElseThrow(() -> new DvtException(
                                ErrorCode.TABLE_NOT_FOUND,
                                "Cannot read " + folder.address() + ", its Delta log holds no table: "
                                        + folder.location(),
                                "build the table first, or correct its name")),
                folder.duck());
    }

    Target target() {
        return new LakeTarget<>(this, folder.duck());
    }

    @Override
    public Set<Kind> lacks() {
        return Set.of(Kind.TIME, Kind.UUID);
    }

    @Override
    public boolean hasSmallIntegers() {
        return true;
    }

    @Override
    public Optional<DeltaVersion> current(Address address, Step step) {
        LogFiles log = new LogFiles(folder);
        return log.call("read", () -> {
            try {
                return isDropping()
                        ? Optional.empty()
                        : Optional.of(new DeltaVersion(log, (SnapshotImpl)
                                TableManager.loadSnapshot(LogFiles.ROOT).build(log.engine(step))));
            } catch (TableNotFoundException none) {
                return Optional.empty();
            }
        });
    }

    boolean isDropping() {
        return folder.bucket().find(folder.prefix() + DROPPING).isPresent();
    }

    @Override
    public Layout layout(Load load, Optional<DeltaVersion> current) {
        return commit(load, current, new Step()).layout();
    }

    @Override
    public Optional<Commit> begin(Load load, Optional<DeltaVersion> current, Step step) {
        if (current.isEmpty()) {
            finishDrop(step);
        }
        return Optional.of(commit(load, current, step));
    }

    private Commit commit(Load load, Optional<DeltaVersion> current, Step step) {
        LogFiles log = current.map(DeltaVersion::log).orElseGet(() -> new LogFiles(folder));
        List<Column> columns = load.landings().stream()
                .map(landing -> new Column(landing.name(), stored(landing.delivered())))
                .toList();
        return log.call("write", () -> new DeltaCommit(log, load, columns, current.map(DeltaVersion::snapshot), step));
    }

    @Override
    public boolean drop(Address address, Step step) {
        return dropIf(
                version -> {
                    if (version.publication().isEmpty()) {
                        noteStays("DVT did not write it", step);
                    }
                    return version.publication().isPresent();
                },
                step);
    }

    void retire(Publication outdated, Step step) {
        dropIf(
                version -> {
                    if (!version.publication().equals(Optional.of(outdated))) {
                        return false;
                    }
                    boolean own = version.files(Filter.EVERY_ROW, step).stream()
                            .allMatch(file -> NewFile.isOwn(file.object().key()));
                    if (!own) {
                        noteStays("it holds files that DVT did not write", step);
                    }
                    return own;
                },
                step);
    }

    private void noteStays(String reason, Step step) {
        step.note("The Delta table at " + folder.location() + " stays, because " + reason);
    }

    private boolean dropIf(Predicate<DeltaVersion> goes, Step step) {
        for (int attempt = 0; attempt < DROP_ATTEMPTS; attempt++) {
            Optional<DeltaVersion> doomed = current(folder.address(), step).filter(goes);
            if (doomed.isEmpty() || beginDrop(doomed.get())) {
                finishDrop(step);
                return doomed.isPresent();
            }
        }
        throw new DvtException(
                ErrorCode.BUSY,
                "Cannot drop the Delta table, other writers keep committing to it: " + folder.location(),
                "let them end");
    }

    /** Takes the next version with an empty commit, so that no writer's is lost. False if one has got in first. */
    private boolean beginDrop(DeltaVersion last) {
        Bucket bucket = folder.bucket();
        String next = folder.prefix()
                + DeltaFormat.LOG
                + String.format(Locale.ROOT, "/%020d.json", last.snapshot().getVersion() + 1);
        byte[] commit = ("{\"commitInfo\":{\"txnId\":\"" + UUID.randomUUID() + "\"}}\n").getBytes(UTF_8);
        bucket.put(folder.prefix() + DROPPING, commit);
        if (bucket.putIfAbsent(next, commit)
                || bucket.get(next)
                        .filter(found -> Arrays.equals(found, commit))
                        .isPresent()) {
            return true;
        }
        bucket.delete(List.of(folder.prefix() + DROPPING));
        return false;
    }

    /** A rival may finish first and start a new table, whose log reuses the names of the old. */
    void finishDrop(Step step) {
        step.throwIfCancelled();
        Bucket bucket = folder.bucket();
        Optional<Bucket.Entry> marker = bucket.find(folder.prefix() + DROPPING);
        if (marker.isEmpty()) {
            return;
        }
        List<Bucket.Entry> log = bucket.entries(folder.prefix() + DeltaFormat.LOG + "/", Bucket.Depth.ALL);
        // A subfolder may hold another table.
        List<String> data = bucket.list(folder.prefix(), Bucket.Depth.CHILDREN).stream()
                .filter(NewFile::isOwn)
                .toList();
        if (!bucket.find(marker.get().key()).map(Bucket.Entry::version).equals(marker.map(Bucket.Entry::version))) {
            return;
        }
        bucket.delete(data);
        log.stream()
                .filter(file -> !file.key().equals(marker.get().key()))
                .gather(Gatherers.mapConcurrent(DELETES_AT_ONCE, file -> {
                    bucket.deleteIfUnchanged(file);
                    return file;
                }))
                .forEach(_ -> step.throwIfCancelled());
        bucket.deleteIfUnchanged(marker.get());
    }

    @Override
    public Scratch scratch() {
        return folder.local().scratch();
    }
}
