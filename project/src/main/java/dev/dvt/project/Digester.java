package dev.dvt.project;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.names.Address;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** Makes the {@link Digest} of a manifest, placing and judging every node once. */
final class Digester {
    private static final List<String> SECTIONS = List.of("nodes", "sources", "unit_tests", "functions");

    /** The type of a model or test with no code, which dbt lists and never runs. */
    private static final String EMPTY = "empty";

    private final JsonNode manifest;
    private final Snapshot snapshot;
    private final Placement placement;
    private final Map<String, String> placeholders;
    private final Map<String, ManifestNode> nodes = new TreeMap<>();
    private final Map<String, Long> namesakes;

    Digester(JsonNode manifest, Snapshot snapshot, Profile profile) {
        this.manifest = manifest;
        this.snapshot = snapshot;
        placement = new Placement(profile);
        placeholders = snapshot.placeholders();
        for (String section : SECTIONS) {
            manifest.path(section).valueStream().map(ManifestNode::new).forEach(node -> nodes.put(node.id(), node));
        }
        namesakes = nodes.values().stream().collect(groupingBy(ManifestNode::name, counting()));
    }

    Digest digest(String fingerprint, @Nullable List<String> variables) {
        Map<String, Resource> resources = new LinkedHashMap<>();
        List<String> hooks = new ArrayList<>();
        nodes.forEach((id, node) -> {
            if (node.is("operation")) {
                hooks.add(id);
            } else {
                resources.put(id, resource(node));
            }
        });
        return new Digest(fingerprint, variables, manifest.path("metadata").toString(), summary(), hooks, resources);
    }

    private Resource resource(ManifestNode node) {
        String file = snapshot.key(node.text("package_name"), node.text("original_file_path"));
        Set<String> reached = new LinkedHashSet<>();
        List<ManifestNode> inputs = new ArrayList<>();
        collectInputs(node, reached, inputs);
        Address address = null;
        boolean byDvt = switch (node.type()) {
            case Resource.SEED -> placement.loadsSeed(node, !placeholders.containsKey(file));
            case Resource.TEST -> inputs.stream().anyMatch(input -> placement.isForeign(input) || input.isFederated());
            case Resource.UNIT_TEST -> inputs.stream().limit(1).anyMatch(ManifestNode::isFederated);
            default -> node.isFederated();
        };
        Federation federation = byDvt ? Federation.PLAIN : null;
        Resource.Refusal refusal = null;
        try {
            new Refusals(placement).check(node, inputs, byDvt);
            if (byDvt && node.isRelation() && node.setting("path").isPresent()) {
                refuseSharedFile(node);
            }
            if (byDvt && !node.is(Resource.UNIT_TEST)) {
                NodeSettings settings = new NodeSettings(node);
                federation = node.is(Resource.TEST)
                        ? settings.ofTest(placement.ofFailures(node))
                        : settings.ofRelation(placeholders.getOrDefault(file, file));
            }
        } catch (DvtException refused) {
            refusal = new Resource.Refusal(refused.code(), refused.getMessage(), refused.hint());
        }
        try {
            address = node.isRelation() ? placement.address(node) : null;
        } catch (DvtException unplaced) {
            // The federated models that land or read it have been refused for this.
            LoggerFactory.getLogger(Digester.class).debug("Cannot place {}", node.id(), unplaced);
        }
        boolean isEmpty = node.json().has("raw_code")
                && !node.is("seed")
                && node.text("raw_code").isBlank();
        return new Resource(
                node.id(),
                isEmpty ? EMPTY : node.type(),
                node.name(),
                placeholders.getOrDefault(file, file),
                node.materialized(),
                label(node, address),
                node.is(Resource.SOURCE) ? "" : selector(node),
                node.parents(),
                address,
                federation,
                placement.isForeign(node) || inputs.stream().anyMatch(placement::isForeign),
                refusal);
    }

    /** A path that is set for a whole folder of models may name one file, which each would replace. */
    private void refuseSharedFile(ManifestNode node) {
        Address.Filing filing = placement.address(node).filing();
        if (filing == null || !filing.namesFile()) {
            return;
        }
        for (ManifestNode other : nodes.values()) {
            if (!other.id().equals(node.id())
                    && other.isRelation()
                    && !other.is(Resource.SOURCE)
                    && other.settingText("path").equals(node.settingText("path"))
                    && placement.connection(other).equals(placement.connection(node))) {
                throw ConfigKeys.invalid(
                        node,
                        other.describe() + " has the same file as its path: " + filing.path(),
                        "give each a file of its own, or only the folder");
            }
        }
    }

    private void collectInputs(ManifestNode node, Set<String> reached, List<ManifestNode> inputs) {
        for (String id : node.parents()) {
            ManifestNode parent = nodes.get(id);
            if (parent == null || !reached.add(id)) {
                continue;
            }
            if (parent.isEphemeral()) {
                collectInputs(parent, reached, inputs);
            } else if (parent.isRelation()) {
                inputs.add(parent);
            }
        }
    }

    private String label(ManifestNode node, @Nullable Address address) {
        if (address == null) {
            return node.type() + " " + node.name();
        }
        String kind = switch (node.type()) {
            case Resource.MODEL -> node.text("language") + " " + node.materialized() + " model";
            case "seed" -> "seed file";
            default -> node.type();
        };
        return kind + " " + address.relation() + (placement.isForeign(node) ? " on " + address.connection() : "");
    }

    /** Without a wildcard, the name of a model would also select a folder of that name. */
    private String selector(ManifestNode node) {
        String path = String.join(".", DbtJson.texts(node.json().path("fqn"))).replaceAll("[^\\p{L}\\p{N}_.-]", "?");
        String selector = "fqn:" + path.replaceFirst("(\\w)$", "[$1]").replaceFirst("[^\\]?]$", "?");
        return namesakes.getOrDefault(node.name(), 1L) == 1
                ? selector
                : selector + ",package:" + node.text("package_name") + ",resource_type:" + node.type();
    }

    private String summary() {
        Map<String, Long> counts = nodes.values().stream().collect(groupingBy(ManifestNode::type, counting()));
        StringJoiner summary = new StringJoiner(", ", "Found ", "");
        for (String type :
                List.of("model", "seed", "snapshot", "operation", Resource.TEST, Resource.UNIT_TEST, Resource.SOURCE)) {
            long count = counts.getOrDefault(type, 0L);
            String noun = type.equals(Resource.TEST) ? "data test" : type.replace('_', ' ');
            if (count > 0) {
                summary.add(count + " " + noun + (count == 1 ? "" : "s"));
            }
        }
        return summary.toString();
    }
}
