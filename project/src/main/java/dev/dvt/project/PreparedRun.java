package dev.dvt.project;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dvt.connectors.Engines;
import dev.dvt.federation.connector.Output;
import dev.dvt.federation.connector.Step;
import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.model.Recipe;
import dev.dvt.federation.pipeline.Sharing;
import dev.dvt.federation.store.Json;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A selection that passed every refusal. One that is {@link #whollyStandard} takes a single call of {@link #runPlain};
 * any other takes the start hooks, its nodes in order, the end hooks, then {@link #writeResults}. Thread-safe.
 */
public final class PreparedRun implements AutoCloseable {
    /** @param narrowed whether the command's own flags would give dbt other nodes than it is to run */
    private record Selected(
            boolean narrowed, List<Node> nodes, Cohorts cohorts, Assembler assembler, Batches batches) {}

    private final Workspace workspace;

    /** Null where the project is proven standard, and dbt has not been asked. */
    private final @Nullable Selected selected;

    private PreparedRun(Workspace workspace, @Nullable Selected selected) {
        this.workspace = workspace;
        this.selected = selected;
    }

    static PreparedRun prepare(
            String runId,
            Set<String> builtEarlier,
            Workspace workspace,
            MirrorInputs inputs,
            DbtListener listener,
            Step step) {
        Invocation invocation = workspace.project().invocation();
        if (builtEarlier.isEmpty() && workspace.provesStandard()) {
            return new PreparedRun(workspace, null);
        }
        Selection selection = new Selector(workspace, listener, step).select().without(builtEarlier);
        selection.nodes().forEach(Resource::throwIfRefused);
        selection.refuseFlagsForDbtNodes(invocation);
        Digest digest = selection.digest();
        List<Resource> built =
                selection.nodes().stream().filter(node -> !node.ephemeral()).toList();
        List<Node> nodes = Ordering.of(digest, built, invocation.verb().equals("build"));
        return new PreparedRun(
                workspace,
                new Selected(
                        !builtEarlier.isEmpty() || built.stream().anyMatch(Resource::testsFederatedSql),
                        nodes,
                        new Cohorts(digest, nodes),
                        new Assembler(workspace, selection, inputs, listener),
                        new Batches(
                                workspace,
                                digest,
                                new RunResults(runId, workspace, digest),
                                inputs,
                                new Deferral(workspace.project(), selection, inputs))));
    }

    /** Whether dbt builds every selected node. {@link #nodes} may then be empty, as dbt has yet to select them. */
    public boolean whollyStandard() {
        return selected == null || (!selected.narrowed() && nodes().stream().noneMatch(Node::federated));
    }

    /**
     * Hands the whole command to dbt, which runs the hooks, prints the tally and writes the artifacts.
     *
     * @return dbt's exit code
     * @throws DvtException EMPTY_SELECTION, if a selector turns out to name nothing
     */
    public int runPlain(DbtListener listener, Step step) {
        DbtListener presented = present(listener);
        return workspace.target(presented, step).runWhole(selected != null, presented, step);
    }

    /** What {@link #runPlain} left in run_results.json, unless that file is older than this moment. */
    public List<NodeResult> plainResults(Instant since) {
        Path file = workspace.project().targetDirectory().resolve(Artifacts.RUN_RESULTS);
        return file.toFile().lastModified() < since.toEpochMilli()
                ? List.of()
                : DbtJson.read(file)
                        .path("results")
                        .valueStream()
                        .map(RunResults::result)
                        .toList();
    }

    /** @param phase {@code on-run-start} or {@code on-run-end} */
    public boolean hasHooks(String phase) {
        return batches().digest().hooks().stream().anyMatch(id -> id.contains(phase));
    }

    /** dbt's own entries for the nodes and hooks that this process ran, as JSON, for {@link #adopt} in another. */
    public List<String> entries(List<NodeResult> results) {
        return results.stream()
                .map(result -> batches().results().entry(result).toString())
                .toList();
    }

    /** Takes what other processes know of the run into the artifacts: their entries, and their models' SQL by unique id. */
    public void adopt(List<String> entries, Map<String, String> compiled) {
        entries.forEach(entry -> batches().results().adopt(Json.read(entry, ObjectNode.class)));
        compiled.forEach((id, sql) ->
                workspace.artifacts().writeCompiled(batches().digest().get(id), sql));
    }

    /** Parents come before their children. */
    public List<Node> nodes() {
        return selected == null ? List.of() : selected.nodes();
    }

    /** The tables whose extracts the node may share with others. */
    public Sharing sharing(String id) {
        return selected == null ? Sharing.NONE : selected.cohorts().of(id);
    }

    /** dbt's line "Found 3 models, 2 sources". */
    public String summary() {
        return batches().digest().summary();
    }

    /**
     * The file that a dbt process on the default target holds, which DVT must have closed during {@link #runStandard}
     * and the hooks. The dbt behind {@link #recipe} never opens it.
     */
    public Optional<Path> defaultTargetFile() {
        Output output = workspace.project().profile().defaultOutput();
        return Engines.find(output.type()).flatMap(engine -> engine.file(output));
    }

    /**
     * Compile it once the model's parents are built, and expect failures for this model alone. Pure SQL comes from the cache; otherwise callers that wait together
     * share one dbt process.
     *
     */
    public Recipe recipe(String uniqueId, Step step) {
        return Objects.requireNonNull(selected).assembler().recipe(uniqueId, step);
    }

    /**
     * Runs the nodes in one dbt process, which orders them and skips the descendants of a failure.
     *
     * @return a result for every one of them, even where dbt itself broke down
     */
    public List<NodeResult> runStandard(List<String> uniqueIds, DbtListener listener, Step step) {
        return batches().run(uniqueIds, present(listener), step);
    }

    /** Runs every on-run-start hook, and no process if there is none. After a failure dbt would skip all nodes. */
    public List<NodeResult> runStartHooks(DbtListener listener, Step step) {
        return batches().runHooks(MirrorFiles.HOOK_PHASES.getFirst(), List.of(), present(listener), step);
    }

    /** Runs every on-run-end hook, and no process if there is none. */
    public List<NodeResult> runEndHooks(List<NodeResult> results, DbtListener listener, Step step) {
        return batches().runHooks(MirrorFiles.HOOK_PHASES.getLast(), results, present(listener), step);
    }

    /** Leaves manifest.json and run_results.json in the target folder. The results include the hooks'. */
    public void writeResults(List<NodeResult> results, Duration elapsed) {
        batches().results().write(results, elapsed, false);
    }

    /** Removes the run's scratch files, and lets another command use its mirrors. */
    @Override
    public void close() {
        workspace.close();
    }

    private Batches batches() {
        return Objects.requireNonNull(selected).batches();
    }

    private DbtListener present(DbtListener listener) {
        return workspace.project().present(listener);
    }
}
