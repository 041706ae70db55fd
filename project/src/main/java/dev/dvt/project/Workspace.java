package dev.dvt.project;

import dev.dvt.federation.connector.Step;
import java.nio.file.Path;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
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
    private final Map<String, String> runVariables;
    private @Nullable Cache cache;
    private @Nullable DefaultTarget target;
    private @Nullable Dbt duckDbt;
    private @Nullable DuckDialect duckDialect;

    Workspace(Project project) {
        this(project, Map.of());
    }

    Workspace(Project project, String runId, Instant startedAt) {
        this(
                project,
                Map.of(
                        "DVT_INVOCATION",
                        String.join(
                                " ",
                                project.invocation().verb(),
                                RunResults.invocationId(runId),
                                String.valueOf(startedAt.toEpochMilli()))));
    }

    private Workspace(Project project, Map<String, String> runVariables) {
        this.project = project;
        this.runVariables = runVariables;
        snapshot = Snapshot.of(project);
        slot = Slot.take(project.stateDirectory());
        artifacts = new Artifacts(project, slot, Mirror.root(slot, DefaultTarget.DIALECT, snapshot));
    }

    Project project() {
        return project;
    }

    Path directory() {
        return slot.directory();
    }

    /** What start_dbt.py needs to make the dbt processes of a run look like one to Jinja. */
    Map<String, String> runVariables() {
        return runVariables;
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
            duckDialect = new DuckDialect(project, slot, snapshot, Objects.requireNonNull(duckDbt), runVariables);
        }
        return duckDialect;
    }

    /**
     * Keeps standard nodes out of DuckDB's mirror from now on, as one of them does not parse there; if they are out
     * already, all tests too.
     *
     * @return false if nothing is left to keep out
     */
    boolean isolate(Digest digest) {
        Set<String> before = blanked(digest);
        Set<String> after = standardFiles(digest);
        if (before.containsAll(after)) {
            after.add(MirrorFiles.ALL_TESTS);
        }
        cache().blank(after);
        return !after.equals(before);
    }

    DuckDialect.Edits edits(Digest digest) {
        return DuckDialect.Edits.of(
                blanked(digest), HookStandIn.all(digest, project).values());
    }

    private Set<String> blanked(Digest digest) {
        Set<String> known = cache().blanked();
        if (!known.isEmpty()) {
            Set<String> current = standardFiles(digest);
            known.stream().filter(MirrorFiles.ALL_TESTS::equals).forEach(current::add);
            cache().blank(current);
        }
        return cache().blanked();
    }

    private static Set<String> standardFiles(Digest digest) {
        return digest.resources().values().stream()
                .filter(node ->
                        List.of(Resource.MODEL, Resource.TEST, "analysis").contains(node.type()))
                .filter(node -> node.federation() == null && !node.ephemeral())
                .map(Resource::file)
                .collect(Collectors.toCollection(HashSet::new));
    }

    @Override
    public void close() {
        slot.close();
    }
}
