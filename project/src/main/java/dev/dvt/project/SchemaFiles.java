package dev.dvt.project;

import java.util.List;
import java.util.Optional;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.SequenceNode;

/** The mirrors' edits to the YAML files that describe sources and models. */
final class SchemaFiles {
    private static final String CONNECTION = "connection";

    private SchemaFiles() {}

    /** dbt rejects a top-level {@code connection} and warns of one under {@code config}, so both go under meta. */
    static String moveConnections(String text) {
        return !text.contains(CONNECTION)
                ? text
                : Yamls.edit(text, root -> {
                    boolean changed = false;
                    for (MappingNode source : Yamls.entries(root, "sources")) {
                        changed |= moveConnection(source);
                        for (MappingNode table : Yamls.entries(source, "tables")) {
                            changed |= moveConnection(table);
                        }
                    }
                    return changed;
                });
    }

    static String removeTests(String text) {
        return Yamls.edit(text, root -> {
            removeTests(root);
            return text.contains("tests");
        });
    }

    private static void removeTests(Node node) {
        if (node instanceof SequenceNode list) {
            list.getValue().forEach(SchemaFiles::removeTests);
        } else if (node instanceof MappingNode mapping) {
            List.of("tests", "data_tests", "unit_tests").forEach(key -> Yamls.remove(mapping, key));
            for (String key : List.of("models", "seeds", "snapshots", "sources", "tables", "versions", "columns")) {
                Yamls.child(mapping, key).ifPresent(SchemaFiles::removeTests);
            }
        }
    }

    private static boolean moveConnection(MappingNode owner) {
        Optional<Node> underConfig = Yamls.mapping(owner, "config").flatMap(config -> Yamls.child(config, CONNECTION));
        Optional<Node> topLevel = Yamls.remove(owner, CONNECTION);
        if (underConfig.isEmpty() && topLevel.isEmpty()) {
            return false;
        }
        MappingNode config = Yamls.own(owner, "config");
        Yamls.remove(config, CONNECTION);
        MappingNode meta = Yamls.own(Yamls.child(owner, "meta").isPresent() ? owner : config, "meta");
        if (Yamls.child(meta, CONNECTION).isEmpty()) {
            Yamls.put(meta, CONNECTION, underConfig.or(() -> topLevel).orElseThrow());
        }
        return true;
    }
}
