package dev.dvt.connectors.delta;

import dev.dvt.connectors.bucket.TableFolder;
import dev.dvt.connectors.files.Scratch;
import dev.dvt.connectors.lake.Lake;
import dev.dvt.connectors.lake.LakeSource;
import dev.dvt.connectors.lake.LakeTarget;
import dev.dvt.connectors.lake.Layout;
import dev.dvt.connectors.lake.NewFile;
import dev.dvt.federation.connector.Load;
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
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** The Delta table of one folder. */
record DeltaLake(TableFolder folder) implements Lake<DeltaVersion> {
    /** A log cannot be deleted at once, and what is left of one reads as an older table. While this stands, there is none. */
    private static final String DROPPING = DeltaFormat.LOG + "/_dropped_by_dvt";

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

    private boolean isDropping() {
        return folder.bucket().find(folder.prefix() + DROPPING).isPresent();
    }

    @Override
    public Layout layout(Load load, Optional<DeltaVersion> current) {
        return commit(load, current, new Step()).layout();
    }

    @Override
    public Optional<Commit> begin(Load load, Optional<DeltaVersion> current, Step step) {
        if (current.isEmpty() && isDropping()) {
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
        Optional<DeltaVersion> current = current(address, step);
        boolean own = current.flatMap(DeltaVersion::publication).isPresent();
        if (own) {
            folder.bucket().put(folder.prefix() + DROPPING, new byte[0]);
        } else if (current.isPresent()) {
            step.note("The Delta table at " + folder.location() + " stays, because DVT did not write it");
        }
        if (isDropping()) {
            finishDrop(step);
        }
        return own;
    }

    private void finishDrop(Step step) {
        step.throwIfCancelled();
        String marker = folder.prefix() + DROPPING;
        folder.bucket()
                .delete(folder.bucket().list(folder.prefix(), Bucket.Depth.ALL).stream()
                        .filter(key -> !key.equals(marker)
                                && isOwn(key.substring(folder.prefix().length())))
                        .toList());
        folder.bucket().delete(List.of(marker));
    }

    /** A subfolder may hold another table. */
    private static boolean isOwn(String path) {
        return path.startsWith(DeltaFormat.LOG + "/") || (!path.contains("/") && NewFile.isOwn(path));
    }

    @Override
    public Scratch scratch() {
        return folder.local().scratch();
    }
}
