package dev.dvt.project;

import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.error.ErrorCode;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * What dbt selects, before any of it is refused.
 *
 * @param nodes those of the types that the verb acts on, ephemeral models included
 * @param compileErrors what dbt said of pure models that failed to compile meanwhile
 */
record Selection(Digest digest, List<Resource> nodes, Map<String, String> compileErrors) {
    Selection without(Set<String> ids) {
        return new Selection(
                digest, nodes.stream().filter(node -> !ids.contains(node.id())).toList(), compileErrors);
    }

    List<Resource> federated() {
        return nodes.stream().filter(Resource::federated).toList();
    }

    void refuseFlagsForDbtNodes(Invocation invocation) {
        Optional<String> flag = invocation.flagForDbtNodesOnly();
        if (flag.isPresent() && !federated().isEmpty()) {
            throw new DvtException(
                    ErrorCode.NOT_SUPPORTED,
                    "Cannot use " + flag.get() + " with a federated model, which would ignore it: "
                            + federated().getFirst().name(),
                    "leave out the flag, or select only standard nodes");
        }
    }
}
