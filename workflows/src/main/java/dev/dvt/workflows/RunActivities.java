package dev.dvt.workflows;

import io.temporal.activity.ActivityInterface;
import java.util.List;

/** The steps of a run that dbt carries out. */
@ActivityInterface
public interface RunActivities {
    /** Parses, selects and refuses, before anything is built. */
    RunPlan prepare(String run);

    /** Hands a wholly standard command to dbt, and returns its exit code. */
    int runPlain(String run);

    /** Returns whether every on-run-start hook passed. */
    boolean runStartHooks(String run);

    /** Builds the nodes in one dbt process, and returns those whose descendants must be skipped. */
    List<Integer> runStandard(String run, List<Integer> nodes);

    /**
     * Runs the on-run-end hooks unless the run was cancelled, counts each node without a result as skipped, writes the
     * artifacts, and returns the exit code.
     */
    int finish(String run, boolean cancelled);
}
