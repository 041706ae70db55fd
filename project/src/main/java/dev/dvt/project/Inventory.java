package dev.dvt.project;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dvt.federation.connector.Step;
import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.error.ErrorCode;
import dev.dvt.federation.store.Json;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** The project's models, seeds, snapshots and sources, each with its place, for the commands that build nothing. */
public final class Inventory {
    private final Project project;
    private final Map<String, Asset> assets = new LinkedHashMap<>();
    private final Map<String, List<String>> children = new HashMap<>();

    private Inventory(Project project, Selection selection, JsonNode manifest) {
        this.project = project;
        Set<String> selected = selection.nodes().stream().map(Resource::id).collect(toSet());
        for (Resource resource : selection.digest().resources().values()) {
            resource.parents()
                    .forEach(parent -> children.computeIfAbsent(parent, _ -> new ArrayList<>())
                            .add(resource.id()));
            ManifestNode node =
                    new ManifestNode(manifest.path(resource.type().equals(Resource.SOURCE) ? "sources" : "nodes")
                            .path(resource.id()));
            if (node.isRelation()) {
                assets.put(
                        resource.id(), new Asset(resource, node, project.profile(), selected.contains(resource.id())));
            }
        }
    }

    /** Has dbt parse the project and resolve the selection, unless both are cached. */
    public static Inventory take(Project project, DbtListener listener, Step step) {
        try (Workspace workspace = new Workspace(project)) {
            Selection selection = new Selector(workspace, project.present(listener), step).select();
            return new Inventory(
                    project, selection, Json.read(new String(workspace.cache().manifest(), UTF_8), JsonNode.class));
        }
    }

    /** Whether the command's flags may select less than the whole project. */
    public static boolean isNarrowed(Project project) {
        return Stream.of(Flag.SELECT, Flag.MODELS, Flag.EXCLUDE, Flag.SELECTOR)
                .anyMatch(flag -> project.invocation().value(flag).isPresent());
    }

    Project project() {
        return project;
    }

    public List<Asset> sources() {
        return assets.values().stream().filter(Asset::isSource).toList();
    }

    /** Models, seeds and snapshots, each after all that are built from it. */
    public List<Asset> builtChildrenFirst() {
        Set<String> order = new LinkedHashSet<>();
        assets.keySet().forEach(id -> collectDescendants(id, order));
        return toAssets(order).filter(asset -> !asset.isSource()).toList();
    }

    /** All that is built from the asset, directly or not. */
    public List<Asset> descendants(Asset asset) {
        Set<String> order = new LinkedHashSet<>();
        collectDescendants(asset.id(), order);
        order.remove(asset.id());
        return toAssets(order).toList().reversed();
    }

    /** Takes a name, such as {@code orders}, {@code orders.v2} or {@code crm.customers}, or a unique id. */
    public Optional<Asset> find(String name) {
        List<Asset> found = assets.values().stream()
                .filter(asset -> asset.name().equals(name)
                        || asset.id().equals(name)
                        || asset.id().split("\\.", 3)[2].equals(name))
                .toList();
        if (found.size() > 1) {
            throw new DvtException(
                    ErrorCode.AMBIGUOUS_SOURCE,
                    "Cannot tell which node is meant, several have the name: " + name,
                    "write one of " + found.stream().map(Asset::id).collect(joining(", ")));
        }
        return found.stream().findFirst();
    }

    Optional<String> nearMiss(String name) {
        return Spelling.nearMiss(name, assets.values().stream().map(Asset::name).toList());
    }

    private Stream<Asset> toAssets(Set<String> ids) {
        return ids.stream().flatMap(id -> Stream.ofNullable(assets.get(id)));
    }

    private void collectDescendants(String id, Set<String> order) {
        if (!order.contains(id)) {
            children.getOrDefault(id, List.of()).forEach(child -> collectDescendants(child, order));
            order.add(id);
        }
    }
}
