package dev.dvt.project;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The default target's manifest, cut down to what a command needs, which is quick to read back.
 *
 * @param variables as from {@link TextScan#variables}
 * @param metadata the manifest's, as JSON
 * @param hooks the unique ids of the on-run-start and on-run-end hooks
 */
record Digest(
        String fingerprint,
        @Nullable List<String> variables,
        String metadata,
        String summary,
        List<String> hooks,
        Map<String, Resource> resources) {
    Resource get(String id) {
        return Objects.requireNonNull(resources.get(id), id);
    }

    /** The relations that a node's SQL reads: its parents, with each ephemeral replaced by its own. */
    Set<Resource> inputs(Resource node) {
        Set<Resource> reached = new LinkedHashSet<>();
        collect(node, reached);
        reached.removeIf(Resource::ephemeral);
        return reached;
    }

    private void collect(Resource node, Set<Resource> reached) {
        for (String id : node.parents()) {
            Resource parent = resources.get(id);
            if (parent != null && reached.add(parent) && parent.ephemeral()) {
                collect(parent, reached);
            }
        }
    }
}
