package dev.dvt.project;

import dev.dvt.federation.connector.Step;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** One command's slot and snapshot, and the two dialects over them, each set up only when dbt must run. */
final class Workspace implements AutoCloseable {
    private final Project project;
    private final Snapshot snapshot;
    private final Slot slot;
    private final Artifacts artifacts;
    private @Nullable Cache cache;
    private @Nullable DefaultTarget target;
    private @Nullable Dbt duckDbt;
    private @Nullable DuckDialect duckDialect;

    Workspace(Project project) {
        this.project = project;
        snapshot = Snapshot.of(project);
        slot = Slot.take(project.stateDirectory());
        artifacts = new Artifacts(project, slot, Mirror.root(slot, DefaultTarget.DIALECT, snapshot));
    }

    Project project() {
        return project;
    }

    Snapshot snapshot() {
        return snapshot;
    }

    Artifacts artifacts() {
        return artifacts;
    }

    /** Whether the text of the project shows that dbt alone can be given it. */
    boolean provesStandard() {
        return TextScan.provesStandard(snapshot, project.invocation());
    }

    synchronized Cache cache() {
        if (cache == null) {
            cache = new Cache(slot);
        }
        return cache;
    }

    synchronized DefaultTarget target(DbtListener listener, Step step) {
        if (target == null) {
            target = new DefaultTarget(this, slot, project.defaultDbt(listener, step));
        }
        return target;
    }

    synchronized Dbt installDuckDialect(DbtListener listener, Step step) {
        if (duckDbt == null) {
            duckDbt = project.duckDbt(listener, step);
        }
        return duckDbt;
    }

    /** Only after {@link #installDuckDialect}. */
    synchronized DuckDialect duckDialect() {
        if (duckDialect == null) {
            duckDialect = new DuckDialect(project, slot, snapshot, Objects.requireNonNull(duckDbt));
        }
        return duckDialect;
    }

    /**
     * Keeps standard models and tests out of DuckDB's mirror from now on, as one of them does not parse there.
     *
     * @return false if they are out already
     */
    boolean isolate(Digest digest) {
        Set<String> standard = digest.resources().values().stream()
                .filter(node ->
                        List.of(Resource.MODEL, Resource.TEST, "analysis").contains(node.type()))
                .filter(node -> !node.federated() && !node.ephemeral())
                .map(Resource::file)
                .collect(Collectors.toSet());
        boolean changed = !standard.equals(cache().blanked());
        cache().blank(standard);
        return changed;
    }

    /** The files to keep out of DuckDB's mirror for this version of the project. */
    Set<String> blanked(Digest digest) {
        if (!cache().blanked().isEmpty()) {
            isolate(digest);
        }
        return cache().blanked();
    }

    @Override
    public void close() {
        slot.close();
    }
}
