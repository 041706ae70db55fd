package dev.dvt.project;

import dev.dvt.federation.names.Address;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** A model, seed, snapshot or source table: a node that stands for a relation. */
public final class Asset {
    private final Resource resource;
    private final ManifestNode node;
    private final Profile profile;
    private final boolean selected;

    Asset(Resource resource, ManifestNode node, Profile profile, boolean selected) {
        this.resource = resource;
        this.node = node;
        this.profile = profile;
        this.selected = selected;
    }

    public String id() {
        return resource.id();
    }

    /** For a source, with the source's name before the table's. */
    public String name() {
        return resource.name();
    }

    public String type() {
        return node.type();
    }

    public boolean isSelected() {
        return selected;
    }

    /** @throws DvtException if its output is missing from the profile, or cannot be rendered */
    public Address address() {
        return Optional.ofNullable(resource.address()).orElseGet(() -> new Placement(profile).address(node));
    }

    /** As it is written, so a part may be an expression. */
    public List<String> uniqueKey() {
        return node.setting("unique_key").stream()
                .flatMap(key -> key.isArray() ? key.valueStream() : Stream.of(key))
                .flatMap(part -> Stream.of(part.asText().split(",", -1)))
                .map(part -> part.strip().replaceAll("^[\"`]|[\"`]$", ""))
                .toList();
    }

    boolean isSource() {
        return node.is(Resource.SOURCE);
    }

    boolean isForeign() {
        return new Placement(profile).isForeign(node);
    }

    ManifestNode node() {
        return node;
    }

    /** Whether the path, which starts from the project's folder, is where the node is defined. */
    boolean isDefinedIn(Project project, Path file) {
        return node.text("package_name").equals(project.name())
                && project.directory()
                        .resolve(node.text("original_file_path"))
                        .normalize()
                        .equals(file);
    }

    /** Whether it may be the relation there, under whichever output's name. Where it has no place, its name decides. */
    boolean mayBeAt(Location location) {
        Address address = resource.address();
        return address == null
                ? location.mayBeNamed(node.text(isSource() ? "identifier" : "alias"))
                : Location.of(address, profile).overlaps(location);
    }
}
