package dev.dvt.project;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.error.ErrorCode;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/** The spelling and the values of a node's settings. */
final class ConfigKeys {
    private static final List<String> PLACING = List.of("materialized", "target", "federated", "column_casing");
    private static final List<String> ALL = List.of("""
            materialized target schema database alias pre_hook post_hook pre-hook post-hook grants contract \
            persist_docs unique_key incremental_strategy on_schema_change watermark_column watermark_lookback format \
            path partition_by federation_direct chunk_column chunk_size compute column_casing federated""".split(" ", -1));

    private ConfigKeys() {}

    /** Beyond a federated model, meta and the keys of dbt's adapters are not DVT's to judge. */
    static void checkSpelling(ManifestNode node) {
        if (node.isFederated()) {
            refuseNearMiss(node, node.settingMaps(), ALL);
            return;
        }
        refuseNearMiss(node, List.of(node.config()), PLACING);
        String materialized = node.materialized();
        Optional<String> meant = Spelling.nearMiss(materialized, ManifestNode.FEDERATED);
        if (meant.isPresent() && materialized.toLowerCase(Locale.ROOT).startsWith("f")) {
            throw invalid(node, "its materialization is misspelt: " + materialized, "write " + meant.get());
        }
    }

    static void refuseNearMiss(ManifestNode node, List<JsonNode> maps, List<String> known) {
        for (JsonNode map : maps) {
            for (Map.Entry<String, JsonNode> entry : map.properties()) {
                Optional<String> meant = Spelling.nearMiss(entry.getKey(), known);
                if (meant.isPresent() && !entry.getValue().isNull()) {
                    throw invalid(node, "a key is misspelt: " + entry.getKey(), "write " + meant.get());
                }
            }
        }
    }

    /** True unless it is set to false. */
    static boolean truth(ManifestNode node, String key) {
        String value = node.settingText(key).orElse("true");
        if (!value.matches("(?i)true|false")) {
            throw invalid(node, key + " is neither true nor false: " + value, "correct " + key);
        }
        return Boolean.parseBoolean(value);
    }

    static DvtException invalid(ManifestNode node, String reason, String hint) {
        return new DvtException(ErrorCode.INVALID_CONFIG, "Cannot use " + node.describe() + ", " + reason, hint);
    }
}
