package dev.dvt.project;

import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.error.ErrorCode;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * What dbt selects, before any of it is refused.
 *
 * @param nodes those of the types that the verb acts on, ephemeral models included
 * @param compileErrors what dbt said of pure models that failed to compile meanwhile
 */
record Selection(Digest digest, List<Resource> nodes, Map<String, String> compileErrors) {
    /** A test that has passed stays if it reads a node that is yet to be built, as it has not seen those rows. */
    Selection without(Set<String> ids) {
        Set<String> left =
                nodes.stream().map(Resource::id).filter(id -> !ids.contains(id)).collect(Collectors.toSet());
        return new Selection(
                digest,
                nodes.stream()
                        .filter(node -> left.contains(node.id())
                                || (node.type().equals(Resource.TEST)
                                        && node.parents().stream().anyMatch(left::contains)))
                        .toList(),
                compileErrors);
    }

    List<Resource> federated() {
        return nodes.stream().filter(Resource::federated).toList();
    }

    void refuseFlagsForDbtNodes(Invocation invocation) {
        Optional<String> flag = invocation.flagForDbtNodesOnly();
        if (flag.isPresent() && !federated().isEmpty()) {
            throw new DvtException(
                    ErrorCode.NOT_SUPPORTED,
                    "Cannot use " + flag.get() + " with a node that DVT builds, which would ignore it: "
                            + federated().getFirst().name(),
                    "leave out the flag, or select only standard nodes");
        }
    }
}
