package dev.dvt.project;

import dev.dvt.federation.connector.Step;
import java.nio.file.Path;

/**
 * A dbt project as one command sees it. A DvtException from {@link #open} or {@link #prepare} means exit code 2. Where
 * its code is DBT_FAILED, the listener has had dbt's own error already.
 */
public final class Project {
    /** What the dbt adapter of an output says of it. */
    public record AdapterCheck(boolean installed, boolean passed, String detail) {}

    private Project() {}

    /** Reads dbt_project.yml and dvt_project.yml, and starts no process. */
    public static Project open(Invocation invocation) { throw new UnsupportedOperationException(); }

    public Invocation invocation() { throw new UnsupportedOperationException(); }

    public Path directory() { throw new UnsupportedOperationException(); }

    /** The .dvt folder. The dbt side keeps to its subfolder dbt. */
    public Path stateDirectory() { throw new UnsupportedOperationException(); }

    /** Where logs go: logs/, or --log-path. */
    public Path logDirectory() { throw new UnsupportedOperationException(); }

    public String name() { throw new UnsupportedOperationException(); }

    public Settings settings() { throw new UnsupportedOperationException(); }

    public Profile profile() { throw new UnsupportedOperationException(); }

    /** --threads, or else the default output's. */
    public int threads() { throw new UnsupportedOperationException(); }

    /** Replaces every secret of the outputs rendered so far, and the value of every DBT_ENV_SECRET_ variable. */
    public String redact(String text) { throw new UnsupportedOperationException(); }

    /** Makes sure of the Python environments that the project needs, and names them in notes. */
    public void sync(DbtListener listener, Step step) { throw new UnsupportedOperationException(); }

    /** Runs {@code dbt debug} on the output. Only the default target's adapter is installed for it. */
    public AdapterCheck checkAdapter(String output, DbtListener listener, Step step) { throw new UnsupportedOperationException(); }

    /**
     * Carries out a verb that builds no node and is neither sync nor debug: compile, ls, parse, deps, clean and dbt's
     * others. The listener gets all of dbt's output.
     *
     * @return the exit code
     */
    public int execute(MirrorInputs inputs, DbtListener listener, Step step) { throw new UnsupportedOperationException(); }

    /** Parses and selects, and refuses what cannot be built before anything is. */
    public PreparedRun prepare(String runId, MirrorInputs inputs, DbtListener listener, Step step) { throw new UnsupportedOperationException(); }
}
