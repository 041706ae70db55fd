package dev.dvt.workflows;

import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Which nodes of a run may start, as others end. A node whose parent failed or was skipped never does. */
final class Frontier {
    private enum State {
        WAITING,
        RUNNING,
        PASSED,
        BLOCKED
    }

    private final List<RunPlan.Node> nodes;
    private final State[] states;

    Frontier(List<RunPlan.Node> nodes) {
        this.nodes = nodes;
        states = new State[nodes.size()];
        Arrays.fill(states, State.WAITING);
    }

    /** The federated models whose parents have all passed. */
    List<Integer> readyModels() {
        return IntStream.range(0, nodes.size())
                .filter(node ->
                        isWaiting(node, true) && parents(node).allMatch(parent -> states[parent] == State.PASSED))
                .boxed()
                .toList();
    }

    /** The standard nodes that wait for nothing but one another, which one dbt process can build. */
    List<Integer> readyBatch() {
        Set<Integer> batch = new LinkedHashSet<>();
        for (int node = 0; node < nodes.size(); node++) {
            if (isWaiting(node, false)
                    && parents(node).allMatch(parent -> states[parent] == State.PASSED || batch.contains(parent))) {
                batch.add(node);
            }
        }
        return List.copyOf(batch);
    }

    void start(int node) {
        states[node] = State.RUNNING;
    }

    void end(int node, boolean passed) {
        states[node] = passed ? State.PASSED : State.BLOCKED;
    }

    boolean anyBlocked() {
        return Arrays.asList(states).contains(State.BLOCKED);
    }

    private boolean isWaiting(int node, boolean federated) {
        return states[node] == State.WAITING && (nodes.get(node).model() != null) == federated;
    }

    private Stream<Integer> parents(int node) {
        return nodes.get(node).waitsFor().stream();
    }
}
