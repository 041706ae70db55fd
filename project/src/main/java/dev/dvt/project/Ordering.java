package dev.dvt.project;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.Function;

/** Which selected nodes wait for which, by the rules of dbt's own queue. */
final class Ordering {
    private final Digest digest;
    private final Map<String, SortedSet<String>> waits = new LinkedHashMap<>();
    private final Map<String, Integer> positions = new HashMap<>();
    private final Map<String, BitSet> ancestors = new HashMap<>();

    private Ordering(Digest digest, List<Resource> selected) {
        this.digest = digest;
        selected.forEach(node -> waits.put(node.id(), new TreeSet<>()));
        Map<String, Set<String>> nearest = new HashMap<>();
        for (String id : parentsFirst(waits.keySet(), this::parents)) {
            Set<String> found = new TreeSet<>();
            BitSet above = new BitSet();
            for (String parent : parents(id)) {
                found.addAll(waits.containsKey(parent) ? Set.of(parent) : nearest.getOrDefault(parent, Set.of()));
                above.or(ancestors(parent));
                above.set(position(parent));
            }
            nearest.put(id, found);
            ancestors.put(id, above);
            if (waits.containsKey(id)) {
                waits(id).addAll(found);
            }
        }
    }

    /** @param testsGate whether, as under build, a failing test skips what comes after the nodes that it tests */
    static List<Node> of(Digest digest, List<Resource> selected, boolean testsGate) {
        Ordering ordering = new Ordering(digest, selected);
        if (testsGate) {
            ordering.addDataTests(selected);
            ordering.addUnitTests(selected);
        }
        return parentsFirst(ordering.waits.keySet(), ordering::waits).stream()
                .map(digest::get)
                .map(node -> new Node(
                        node.id(),
                        node.name(),
                        node.type(),
                        node.materialized(),
                        node.file(),
                        node.label(),
                        node.federated(),
                        List.copyOf(ordering.waits(node.id()))))
                .toList();
    }

    /** A node waits for each test all of whose subjects are upstream of it, unless a parent has waited already. */
    private void addDataTests(List<Resource> selected) {
        Map<String, int[]> subjects = new LinkedHashMap<>();
        selected.stream()
                .filter(node ->
                        node.type().equals(Resource.TEST) && !node.parents().isEmpty())
                .forEach(test -> subjects.put(
                        test.id(),
                        test.parents().stream().mapToInt(this::position).toArray()));
        for (Resource node : selected) {
            if (node.type().equals(Resource.TEST) || node.type().equals(Resource.UNIT_TEST)) {
                continue;
            }
            List<String> parents = List.copyOf(waits(node.id()));
            subjects.forEach((test, tested) -> {
                if (isBelow(node.id(), tested) && parents.stream().noneMatch(parent -> isBelow(parent, tested))) {
                    waits(node.id()).add(test);
                }
            });
        }
    }

    /** A unit test runs just before its model. */
    private void addUnitTests(List<Resource> selected) {
        Map<String, Set<String>> before = new HashMap<>();
        for (Resource test : selected) {
            if (test.type().equals(Resource.UNIT_TEST)) {
                String model = test.parents().getFirst();
                waits.put(test.id(), new TreeSet<>(before.computeIfAbsent(model, id -> Set.copyOf(waits(id)))));
                waits(model).add(test.id());
            }
        }
    }

    private boolean isBelow(String id, int[] others) {
        BitSet above = ancestors(id);
        for (int other : others) {
            if (!above.get(other)) {
                return false;
            }
        }
        return true;
    }

    private List<String> parents(String id) {
        return digest.resources().containsKey(id) ? digest.get(id).parents() : List.of();
    }

    private SortedSet<String> waits(String id) {
        return Objects.requireNonNull(waits.get(id), id);
    }

    private BitSet ancestors(String id) {
        return Objects.requireNonNull(ancestors.get(id), id);
    }

    private int position(String id) {
        return positions.computeIfAbsent(id, _ -> positions.size());
    }

    /** The nodes and all their ancestors. It keeps a stack of its own, as a chain of models may be very long. */
    private static Set<String> parentsFirst(Set<String> start, Function<String, Collection<String>> parents) {
        Set<String> ordered = new LinkedHashSet<>();
        Set<String> entered = new HashSet<>();
        Deque<String> stack = new ArrayDeque<>(start);
        while (!stack.isEmpty()) {
            String id = stack.getFirst();
            if (entered.add(id)) {
                new ArrayList<>(parents.apply(id)).reversed().forEach(stack::push);
            } else {
                ordered.add(stack.pop());
            }
        }
        return ordered;
    }
}
