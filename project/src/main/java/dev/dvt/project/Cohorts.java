package dev.dvt.project;

import dev.dvt.federation.names.Address;
import dev.dvt.federation.names.Naming;
import dev.dvt.federation.pipeline.Sharing;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** Finds the tables that several federated models read once the same nodes have ended. */
final class Cohorts {
    private record Use(String cohort, Address table) {}

    private final Map<String, List<Use>> uses = new HashMap<>();
    private final Map<Use, Integer> readers = new HashMap<>();

    Cohorts(Digest digest, List<Node> nodes) {
        for (Node node : nodes) {
            if (node.federated() && node.resourceType().equals(Resource.MODEL)) {
                String cohort =
                        Naming.hash(node.waitsFor().stream().sorted().toList().toString());
                List<Use> own = digest.inputs(digest.get(node.uniqueId())).stream()
                        .map(Resource::address)
                        .filter(Objects::nonNull)
                        .distinct()
                        .map(address -> new Use(cohort, address))
                        .toList();
                uses.put(node.uniqueId(), own);
                own.forEach(use -> readers.merge(use, 1, Integer::sum));
            }
        }
    }

    Sharing of(String id) {
        List<Use> shared = uses.getOrDefault(id, List.of()).stream()
                .filter(use -> readers.getOrDefault(use, 0) > 1)
                .toList();
        return shared.isEmpty()
                ? Sharing.NONE
                : new Sharing(
                        shared.getFirst().cohort(),
                        shared.stream()
                                .map(use -> new Sharing.Table(use.table(), readers.getOrDefault(use, 0)))
                                .toList());
    }
}
