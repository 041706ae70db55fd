package dev.dvt.project;

import dev.dvt.connectors.Engines;
import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.error.ErrorCode;
import dev.dvt.federation.names.Naming;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** What must not be built, because dbt would build it wrongly or DVT would drop one of its settings. */
record Refusals(Placement placement) {
    private static final List<String> UNSUPPORTED_KEYS =
            List.of("sql_header", "indexes", "incremental_predicates", "predicates");

    /**
     * @param inputs the relations that it reads, through any ephemerals
     * @param byDvt whether DVT runs it
     */
    void check(ManifestNode node, List<ManifestNode> inputs, boolean byDvt) {
        if (node.isEphemeral()) {
            return;
        }
        if (node.isRelation()) {
            placement.requireKnown(node);
        }
        inputs.forEach(placement::requireKnown);
        switch (node.type()) {
            case Resource.MODEL, Resource.SEED, "snapshot" -> {
                ConfigKeys.checkSpelling(node);
                if (byDvt) {
                    checkFederated(node, inputs);
                } else {
                    checkStandard(node, inputs);
                }
            }
            case Resource.TEST ->
                foreign(inputs).ifPresent(_ -> {
                    refuseSetting(
                            node,
                            "store_failures_as: view",
                            node.settingText("store_failures_as").orElse("").equals("view"));
                    requireConnectors(node, inputs);
                });
            case "function" -> checkStandard(node, inputs);
            default -> {}
        }
    }

    private void checkStandard(ManifestNode node, List<ManifestNode> inputs) {
        String fix = node.is("snapshot")
                ? "land the rows on the default target with an f_table model, and snapshot that"
                : node.is(Resource.SEED) || node.isPython()
                        ? "remove federated: false"
                        : "write materialized='"
                                + (node.materialized().equals("incremental") ? "f_incremental" : "f_table") + "'";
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
        if (node.is(Resource.SEED) && node.setting("column_casing").isPresent()) {
            throw ConfigKeys.invalid(
                    node,
                    "dbt loads this seed and would ignore: column_casing",
                    "remove column_casing, or federated: false");
        }
    }

    private void checkFederated(ManifestNode node, List<ManifestNode> inputs) {
        if (node.isPython()
                && !node.materialized().equals("table")
                && !ManifestNode.TABLE.contains(node.materialized())) {
            throw new DvtException(
                    ErrorCode.NOT_SUPPORTED,
                    "Cannot run " + node.describe() + ", a Python model is a table and not: " + node.materialized(),
                    "write materialized='table' and add to it with an f_incremental model, or set federated=False to leave it to dbt");
        }
        if (!ConfigKeys.truth(node, "federated")) {
            throw ConfigKeys.invalid(
                    node,
                    "federated: false leaves to dbt what only DVT can build: " + node.materialized(),
                    "remove federated");
        }
        UNSUPPORTED_KEYS.forEach(
                key -> refuseSetting(node, key, node.setting(key).isPresent()));
        for (String key : List.of("path", "partition_by")) {
            if (node.setting(key).isPresent() && !placement.filingKeys(node).contains(key)) {
                throw new DvtException(
                        ErrorCode.NOT_SUPPORTED,
                        "Cannot run " + node.describe() + ", DVT does not support on output "
                                + placement.connection(node) + ": " + key,
                        "remove " + key + " from the node or its folder, or land it in a bucket");
            }
        }
        node.settingText("compute").ifPresent(output -> {
            refuseSetting(node, "compute", node.isPython() || node.is(Resource.SEED));
            placement.requireKnown(node, output);
        });
        refuseSetting(node, "on_error", node.settingText("on_error").orElse("").equals("continue"));
        requireConnectors(node, Stream.concat(Stream.of(node), inputs.stream()).toList());
    }

    private void requireConnectors(ManifestNode node, List<ManifestNode> relations) {
        try {
            if (node.isRelation()) {
                Naming.requirePlain(placement.address(node).relation().name());
            }
            relations.forEach(relation -> Engines.require(
                    placement.profile().output(placement.address(relation).connection())));
        } catch (DvtException refusal) {
            throw new DvtException(refusal.code(), refusal.getMessage() + ", in " + node.describe(), refusal.hint());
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
            throw new DvtException(
                    ErrorCode.NOT_SUPPORTED,
                    "Cannot run " + node.describe() + ", DVT does not support: " + key,
                    "remove " + key + " from the node or its folder");
        }
    }
}
