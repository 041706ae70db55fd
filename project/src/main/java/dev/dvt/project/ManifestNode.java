package dev.dvt.project;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** A node or source as manifest.json holds it, in any version of dbt from 1.7. */
record ManifestNode(JsonNode json) {
    static final List<String> TABLE = List.of("f_table", "federated_table", "federation_table");
    static final List<String> INCREMENTAL = List.of("f_incremental", "federated_incremental", "federation_incremental");
    static final List<String> FEDERATED =
            Stream.concat(TABLE.stream(), INCREMENTAL.stream()).toList();

    String id() {
        return text("unique_id");
    }

    String type() {
        return text("resource_type");
    }

    String name() {
        return is(Resource.SOURCE) ? text("source_name") + "." + text("name") : text("name");
    }

    boolean is(String type) {
        return type().equals(type);
    }

    /** Empty where the field is absent or null. */
    String text(String field) {
        return json.path(field).asText("");
    }

    List<String> parents() {
        return DbtJson.texts(json.at("/depends_on/nodes"));
    }

    JsonNode config() {
        return json.path("config");
    }

    /** The places where a setting may stand, the one that wins first. */
    List<JsonNode> settingMaps() {
        return is(Resource.SOURCE)
                ? List.of(config().path("meta"), json.path("meta"), json.path("source_meta"), config())
                : List.of(config(), config().path("meta"), json.path("meta"));
    }

    /** A setting that has a value: not null, and no empty text, list or mapping. */
    Optional<JsonNode> setting(String key) {
        return settingMaps().stream()
                .map(map -> map.path(key))
                .filter(value -> value.isContainerNode()
                        ? !value.isEmpty()
                        : !value.asText("").isEmpty())
                .findFirst();
    }

    Optional<String> settingText(String key) {
        return setting(key).map(value -> value.isValueNode() ? value.asText() : value.toString());
    }

    /** dbt always fills this key in the config, so under meta it counts only if it is one of DVT's. */
    String materialized() {
        String underMeta = config().at("/meta/materialized").asText("");
        String own = config().path("materialized").asText("");
        return FEDERATED.contains(underMeta) && !FEDERATED.contains(own) ? underMeta : own;
    }

    boolean isFederated() {
        return is(Resource.MODEL) && (FEDERATED.contains(materialized()) || (isPython() && !isLeftToDbt()));
    }

    boolean isPython() {
        return text("language").equals("python");
    }

    boolean isLeftToDbt() {
        return settingText("federated").filter("false"::equalsIgnoreCase).isPresent();
    }

    boolean isEphemeral() {
        return is(Resource.MODEL) && materialized().equals(Resource.EPHEMERAL);
    }

    boolean isRelation() {
        return !isEphemeral()
                && List.of(Resource.MODEL, Resource.SOURCE, "seed", "snapshot").contains(type());
    }

    /** Names the node in a message. */
    String describe() {
        return type().replace('_', ' ') + " " + name() + " (" + text("original_file_path") + ")";
    }
}
