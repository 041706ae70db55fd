package dev.dvt.project;

import dev.dvt.federation.connector.Step;
import dev.dvt.federation.model.Model;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/**
 * A selection that passed every refusal. One that is {@link #whollyStandard} takes a single call of {@link #runPlain};
 * any other takes the start hooks, its nodes in order, the end hooks, then {@link #writeResults}. Thread-safe.
 */
public final class PreparedRun implements AutoCloseable {
    private PreparedRun() {}

    /** Whether dbt builds every selected node. {@link #nodes} may then be empty, as dbt has yet to select them. */
    public boolean whollyStandard() { throw new UnsupportedOperationException(); }

    /**
     * Hands the whole command to dbt, which runs the hooks, prints the tally and writes the artifacts.
     *
     * @return dbt's exit code
     * @throws dev.dvt.federation.error.DvtException EMPTY_SELECTION, if a selector turns out to name nothing
     */
    public int runPlain(DbtListener listener, Step step) { throw new UnsupportedOperationException(); }

    /** Parents come before their children. */
    public List<Node> nodes() { throw new UnsupportedOperationException(); }

    /** dbt's line "Found 3 models, 2 sources". */
    public String summary() { throw new UnsupportedOperationException(); }

    /**
     * The files that a dbt process on the default target holds, which DVT must have closed during
     * {@link #runStandard} and the hooks. {@link #compile} never opens them.
     */
    public Optional<Path> defaultTargetFile() { throw new UnsupportedOperationException(); }

    /**
     * Call it once the model's parents are built. Pure SQL comes from the cache; otherwise callers that wait together
     * share one dbt process.
     *
     * @throws dev.dvt.federation.error.DvtException for this model alone
     */
    public Model compile(String uniqueId, Step step) { throw new UnsupportedOperationException(); }

    /**
     * Runs the nodes in one dbt process, which orders them and skips the descendants of a failure.
     *
     * @return a result for every one of them, even where dbt itself broke down
     */
    public List<NodeResult> runStandard(List<String> uniqueIds, DbtListener listener, Step step) { throw new UnsupportedOperationException(); }

    /** Runs every on-run-start hook, and no process if there is none. After a failure dbt would skip all nodes. */
    public List<NodeResult> runStartHooks(DbtListener listener, Step step) { throw new UnsupportedOperationException(); }

    /** Runs every on-run-end hook, and no process if there is none. */
    public List<NodeResult> runEndHooks(List<NodeResult> results, DbtListener listener, Step step) { throw new UnsupportedOperationException(); }

    /** Leaves manifest.json and run_results.json in the target folder. The results include the hooks'. */
    public void writeResults(List<NodeResult> results, Duration elapsed) { throw new UnsupportedOperationException(); }

    /** Removes the run's scratch files. */
    @Override
    public void close() { throw new UnsupportedOperationException(); }
}
