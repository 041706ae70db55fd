package dev.dvt.project;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dvt.connectors.Engines;
import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.error.ErrorCode;
import dev.dvt.federation.names.Address;
import dev.dvt.federation.names.Naming;
import java.util.List;
import java.util.Optional;

/** What must not be built, because dbt would build it wrongly or DVT would drop one of its settings. */
record Refusals(Placement placement) {
    private static final List<String> UNSUPPORTED_KEYS = List.of(
            "pre-hook",
            "pre_hook",
            "post-hook",
            "post_hook",
            "grants",
            "compute",
            "path",
            "partition_by",
            "sql_header",
            "indexes");

    /**
     * @param inputs the relations that it reads, through any ephemerals
     * @param seedFile the real file of a seed that is not CSV
     */
    void check(ManifestNode node, List<ManifestNode> inputs, Optional<String> seedFile) {
        if (node.isEphemeral()) {
            return;
        }
        if (node.isRelation()) {
            placement.requireKnown(node);
        }
        inputs.forEach(placement::requireKnown);
        switch (node.type()) {
            case Resource.MODEL, "snapshot" -> checkModel(node, inputs);
            case "seed" -> checkSeed(node, seedFile);
            case Resource.TEST, Resource.UNIT_TEST, "function" -> checkDbtQuery(node, inputs);
            default -> {}
        }
    }

    private void checkModel(ManifestNode node, List<ManifestNode> inputs) {
        ConfigKeys.checkSpelling(node);
        if (node.text("language").equals("python") && ConfigKeys.truth(node, "federated")) {
            throw unsupported(node, "DVT does not run Python models", "set federated: false to leave it to dbt");
        }
        if (node.isFederated()) {
            checkFederated(node, inputs);
            return;
        }
        String fix = node.is("snapshot")
                ? "land the rows on the default target with an f_table model, and snapshot that"
                : "write materialized='" + (node.materialized().equals("incremental") ? "f_incremental" : "f_table")
                        + "'";
        if (placement.isForeign(node)) {
            throw new DvtException(
                    ErrorCode.FOREIGN_TARGET,
                    "Cannot build " + node.describe() + ", dbt would ignore its target: " + placement.connection(node),
                    fix + ", or remove target");
        }
        foreign(inputs).ifPresent(input -> {
            throw new DvtException(
                    ErrorCode.FOREIGN_INPUT,
                    "Cannot build " + node.describe() + ", dbt sees only the default target and it reads: " + input,
                    fix);
        });
    }

    private void checkFederated(ManifestNode node, List<ManifestNode> inputs) {
        if (ManifestNode.INCREMENTAL.contains(node.materialized())) {
            throw unsupported(
                    node, "DVT does not support: " + node.materialized(), "write f_table to rebuild it in full");
        }
        if (!ConfigKeys.truth(node, "federated")) {
            throw ConfigKeys.invalid(
                    node, "federated: false contradicts: " + node.materialized(), "remove one of the two");
        }
        for (String key : UNSUPPORTED_KEYS) {
            refuseSetting(node, key.replace('-', '_'), node.setting(key).isPresent());
        }
        for (JsonNode map : node.settingMaps()) {
            refuseSetting(node, "contract", map.at("/contract/enforced").asBoolean());
            refuseSetting(
                    node, "persist_docs", map.path("persist_docs").valueStream().anyMatch(JsonNode::asBoolean));
            refuseSetting(node, "on_error", map.path("on_error").asText().equals("continue"));
        }
        Address target = placement.address(node);
        try {
            Naming.requirePlain(target.relation().name());
            Engines.require(placement.profile().output(target.connection()));
            inputs.forEach(input -> Engines.require(
                    placement.profile().output(placement.address(input).connection())));
        } catch (DvtException refusal) {
            throw new DvtException(refusal.code(), refusal.getMessage() + ", in " + node.describe(), refusal.hint());
        }
    }

    private void checkSeed(ManifestNode node, Optional<String> seedFile) {
        seedFile.ifPresent(file -> {
            throw new DvtException(
                    ErrorCode.NOT_SUPPORTED,
                    "Cannot load seed " + node.name() + ", only CSV seeds are supported: " + file,
                    "convert it to CSV, or read it as a source on a filesystem output");
        });
        ConfigKeys.checkSpelling(node);
        if (placement.isForeign(node)) {
            throw unsupported(
                    node,
                    "a seed lands only on the default target, and its target is: " + placement.connection(node),
                    "remove target, and copy the seed there with an f_table model");
        }
        if (node.setting("column_casing").isPresent()) {
            throw unsupported(node, "dbt loads seeds and would ignore: column_casing", "remove column_casing");
        }
    }

    private void checkDbtQuery(ManifestNode node, List<ManifestNode> inputs) {
        String exclude = "leave it out with --exclude " + node.name();
        foreign(inputs).ifPresent(input -> {
            throw unsupported(node, "dbt runs it on the default target and it reads: " + input, exclude);
        });
        if (node.is(Resource.UNIT_TEST)) {
            inputs.stream().filter(ManifestNode::isFederated).findFirst().ifPresent(model -> {
                throw unsupported(node, "dbt cannot run the SQL of a federated model: " + model.name(), exclude);
            });
        }
    }

    private Optional<String> foreign(List<ManifestNode> inputs) {
        return inputs.stream()
                .filter(placement::isForeign)
                .map(input -> input.type() + " " + input.name() + " on " + placement.connection(input))
                .findFirst();
    }

    private static void refuseSetting(ManifestNode node, String key, boolean isSet) {
        if (isSet) {
            throw unsupported(
                    node, "federated models do not support: " + key, "remove " + key + " from the model or its folder");
        }
    }

    private static DvtException unsupported(ManifestNode node, String reason, String hint) {
        return new DvtException(ErrorCode.NOT_SUPPORTED, "Cannot run " + node.describe() + ", " + reason, hint);
    }
}
