package dev.dvt.workflows;

import io.temporal.activity.ActivityInterface;
import java.util.List;

/**
 * The steps of a run as a whole. Each may be repeated. Those that run users' hooks or standard models never start them
 * a second time: they give the first attempt's answer, or fail if it was lost.
 */
@ActivityInterface
public interface RunActivities {
    /** Parses, selects and refuses, and gives the page that starts at this position. */
    RunPlan prepare(RunRef run, int from);

    /** Hands a wholly standard command to dbt, and returns its exit code. */
    int runPlain(RunRef run);

    /** Returns whether every on-run-start hook passed. */
    boolean runStartHooks(RunRef run);

    /** Builds the nodes at these positions in one dbt process, and returns those whose descendants must be skipped. */
    List<Integer> runStandard(RunRef run, List<Integer> positions);

    /** Tells the user that a model waits for another run to finish with its relation. */
    void reportWaiting(ModelRef model);

    /**
     * Runs the on-run-end hooks unless the run was cut short, counts each node without a result as skipped, writes the
     * artifacts, and returns the exit code.
     */
    int finish(RunRef run, boolean cutShort);

    /** Records how the attempt ended, and sweeps the data of a run that succeeded. Returns the first nodes that failed. */
    List<String> conclude(RunRef run, int exitCode, boolean cancelled);
}
