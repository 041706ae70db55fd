package dev.dvt.activities;

import dev.dvt.project.Node;
import dev.dvt.project.NodeResult;
import dev.dvt.workflows.RunPlan;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;

/**
 * The nodes of one attempt, parents first. The worker that prepares first stores them, so that a position means the
 * same node on every worker.
 */
record Selection(List<Node> nodes) {
    private static final String KEY = "selection";

    static Selection keep(RunLedger ledger, List<Node> nodes) {
        return ledger.store().once(ledger.key(KEY), Selection.class, _ -> new Selection(nodes));
    }

    static Selection of(RunLedger ledger) {
        return ledger.store().mark(ledger.key(KEY), Selection.class).orElseThrow();
    }

    Node node(String id) {
        return nodes.stream()
                .filter(node -> node.uniqueId().equals(id))
                .findFirst()
                .orElseThrow();
    }

    /** @param next where the following page starts; 0 if there is none */
    record Page(List<RunPlan.Node> nodes, int next) {}

    /**
     * The nodes from this position on, as many as fit, without those that a failure on an earlier page has blocked.
     *
     * @param workflowId names a federated model's workflow
     */
    Page page(int from, Map<String, NodeResult> earlier, Function<Node, String> workflowId) {
        Map<String, Integer> places = new HashMap<>();
        List<RunPlan.Node> page = new ArrayList<>();
        int models = 0;
        int entries = 0;
        for (int position = from; position < nodes.size(); position++) {
            if (models >= RunPlan.MAX_MODELS || entries >= RunPlan.MAX_ENTRIES) {
                return new Page(page, position);
            }
            Node node = nodes.get(position);
            Predicate<String> passed = id -> Optional.ofNullable(earlier.get(id))
                    .filter(result -> !result.blocksDescendants())
                    .isPresent();
            if (node.waitsFor().stream().allMatch(parent -> places.containsKey(parent) || passed.test(parent))) {
                List<Integer> parents = node.waitsFor().stream()
                        .map(places::get)
                        .filter(Objects::nonNull)
                        .toList();
                places.put(node.uniqueId(), page.size());
                page.add(new RunPlan.Node(
                        position,
                        node.federated() ? new RunPlan.Model(node.uniqueId(), workflowId.apply(node)) : null,
                        parents));
                models += node.federated() ? 1 : 0;
                entries += 1 + parents.size();
            }
        }
        return new Page(page, 0);
    }
}
