package dev.dvt.workflows;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The selected nodes, which the workflow knows by position.
 *
 * @param whollyStandard whether dbt takes the whole command, in which case there are no nodes
 * @param takeTurns whether dbt and federated models must never run at once, because the default target is a file
 */
public record RunPlan(boolean whollyStandard, List<Node> nodes, int threads, boolean failFast, boolean takeTurns) {
    /**
     * @param modelId a federated model's unique id; null for a node that dbt builds
     * @param waitsFor positions before this node's own
     */
    public record Node(@Nullable String modelId, List<Integer> waitsFor) {}
}
