package dev.dvt.workflows;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One page of the nodes that are still to be built. A page keeps a workflow's history and payloads small.
 *
 * @param whollyStandard whether dbt takes the whole command, in which case there are no nodes
 * @param takeTurns whether dbt and federated models must never run at once, because the default target is a file
 * @param next where the next page starts; 0 after the last
 */
public record RunPlan(
        boolean whollyStandard, List<Node> nodes, int threads, boolean failFast, boolean takeTurns, int next) {
    /** A federated model adds about ten events to its run's history, which Temporal likes to stay under 4,096. */
    public static final int MAX_MODELS = 300;

    /** Counting nodes and the links between them, which make up the payload. */
    public static final int MAX_ENTRIES = 10_000;

    /**
     * @param position the node's place in the whole selection
     * @param model null for a node that dbt builds
     * @param waitsFor places in this page, before the node's own
     */
    public record Node(int position, @Nullable Model model, List<Integer> waitsFor) {}

    /** @param workflowId the same in every run that lands the same relation, so that they take turns */
    public record Model(String id, String workflowId) {}
}
