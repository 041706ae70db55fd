package dev.dvt.project;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.error.ErrorCode;
import dev.dvt.federation.model.Model;
import dev.dvt.federation.names.Address;
import dev.dvt.federation.names.Relation;
import dev.dvt.federation.store.Json;
import java.nio.file.Path;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** Under {@code --defer}, where a federated model reads a node that this command does not build. */
final class Deferral {
    private final Project project;
    private final Set<String> selected;
    private final MirrorInputs inputs;
    private final JsonNode state;

    Deferral(Project project, Selection selection, MirrorInputs inputs) {
        this.project = project;
        this.inputs = inputs;
        selected = selection.nodes().stream().map(Resource::id).collect(Collectors.toSet());
        state = project.invocation().isOn(Flag.DEFER, false) ? readState(project) : MissingNode.getInstance();
    }

    private static JsonNode readState(Project project) {
        Optional<Path> file = project.pathFlag(Flag.DEFER_STATE)
                .or(() -> project.pathFlag(Flag.STATE))
                .map(folder -> folder.resolve(Artifacts.MANIFEST));
        return file.map(DbtJson::read)
                .filter(manifest -> manifest.has("nodes"))
                .orElseThrow(() -> new DvtException(
                        ErrorCode.USAGE,
                        "Cannot defer without the manifest of another run: "
                                + file.map(Path::toString).orElse("no --state"),
                        "give --state the target folder of that run"));
    }

    /** As in dbt: the other run's relation, unless this target has the node and {@code --favor-state} is off. */
    Address address(Resource node) {
        Address own = requireNonNull(node.address(), node.id());
        if (!state.path("nodes").has(node.id())
                || selected.contains(node.id())
                || (!project.invocation().isOn(Flag.FAVOR_STATE, false) && inputs.exists(own))) {
            return own;
        }
        Relation relation = new Placement(project.profile())
                .address(new ManifestNode(state.path("nodes").path(node.id())))
                .relation();
        return new Address(own.connection(), relation, own.format(), own.filing());
    }

    Model.Input input(Resource resource) {
        Model.Input own = InputNames.input(resource);
        return new Model.Input(own.label(), own.schema(), own.table(), address(resource));
    }

    /** Under {@code --favor-state} dbt defers all that a batch does not select, so it gets a state without this command's nodes. */
    Optional<Path> stateForBatches(Path scratch) {
        if (!state.has("nodes") || !project.invocation().isOn(Flag.FAVOR_STATE, false)) {
            return Optional.empty();
        }
        JsonNode others = state.deepCopy();
        others.withObjectProperty("nodes").remove(selected);
        Path folder = scratch.resolve("deferred");
        Disk.write(folder.resolve(Artifacts.MANIFEST), Json.write(others));
        return Optional.of(folder);
    }
}
