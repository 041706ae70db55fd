package dev.dvt.project;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import dev.dvt.federation.connector.Annotations;
import dev.dvt.federation.connector.Delta;
import dev.dvt.federation.connector.Hooks;
import dev.dvt.federation.connector.Scan;
import dev.dvt.federation.model.Code;
import dev.dvt.federation.model.Contract;
import dev.dvt.federation.model.Increment;
import dev.dvt.federation.model.Seed;
import dev.dvt.federation.model.Traits;
import dev.dvt.federation.names.Address;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads the settings of a node that DVT runs, and refuses a wrong one. */
record NodeSettings(ManifestNode node) {
    /** @param file the real file of a seed */
    Federation ofRelation(String file) {
        Long rows = node.settingText("chunk_size")
                .map(size -> {
                    if (!size.matches("[1-9]\\d{0,17}")) {
                        throw ConfigKeys.invalid(
                                node, "chunk_size is no whole number from 1: " + size, "give a number of rows");
                    }
                    return Long.valueOf(size);
                })
                .orElse(null);
        Traits traits = new Traits(
                code(file),
                ManifestNode.INCREMENTAL.contains(node.materialized()) ? increment() : null,
                hooks(true),
                hooks(false),
                annotations(),
                contract(),
                List.of(),
                false,
                false,
                node.settingText("compute").orElse(null));
        Seed.Casing casing = choice("column_casing", Seed.Casing.class)
                .orElse(node.setting("quote_columns").isPresent() ? Seed.Casing.SOURCE : null);
        return new Federation(
                ConfigKeys.truth(node, "federation_direct"),
                new Scan.Chunking(node.settingText("chunk_column").orElse(null), rows),
                traits,
                own("full_refresh"),
                casing,
                null,
                null);
    }

    Federation ofTest(Address failuresAt) {
        Code.Test test = new Code.Test(
                node.id(),
                node.settingText("fail_calc").orElse("count(*)"),
                node.settingText("warn_if").orElse("!= 0"),
                node.settingText("error_if").orElse("!= 0"),
                node.settingText("severity").orElse("error").equalsIgnoreCase("error"),
                false,
                false);
        return new Federation(
                false,
                Scan.Chunking.AUTOMATIC,
                Traits.of(test),
                own("store_failures"),
                null,
                failuresAt,
                node.setting("limit").map(JsonNode::asLong).orElse(null));
    }

    private @Nullable Boolean own(String key) {
        return node.setting(key).isPresent() ? ConfigKeys.truth(node, key) : null;
    }

    private Code code(String file) {
        if (node.is(Resource.SEED)) {
            Map<String, String> types = new TreeMap<>();
            node.setting("column_types")
                    .ifPresent(map -> map.forEachEntry((name, type) -> types.put(name, type.asText())));
            // dbt fills in a comma for every seed.
            String delimiter = node.settingText("delimiter")
                    .filter(given -> !given.equals(","))
                    .orElse(null);
            return new Code.SeedFile(new Seed(file, delimiter, Seed.Casing.SNAKE, types));
        }
        return node.isPython() ? new Code.Python(texts("packages")) : new Code.Sql();
    }

    /** Null where the node is one file of its own name. */
    Address.@Nullable Filing filing() {
        if (!node.setting("path").stream().allMatch(JsonNode::isValueNode)) {
            throw ConfigKeys.invalid(
                    node,
                    "path is no text: " + node.settingText("path").orElseThrow(),
                    "give a folder within the output");
        }
        if (node.setting("partition_by")
                .filter(value -> !value.isTextual() && !value.isArray())
                .isPresent()) {
            throw ConfigKeys.invalid(
                    node,
                    "partition_by names no columns: "
                            + node.settingText("partition_by").orElseThrow(),
                    "give a column, or a list of them");
        }
        Address.Filing filing = new Address.Filing(
                node.settingText("path").orElse(null),
                texts("partition_by"),
                ManifestNode.INCREMENTAL.contains(node.materialized())
                        && increment().strategy() == Delta.Strategy.APPEND);
        return filing.equals(new Address.Filing(null, List.of(), false)) ? null : filing;
    }

    private Increment increment() {
        // dbt's adapters accept the parts of a key in one text too.
        List<String> key = node.setting("unique_key")
                .filter(JsonNode::isTextual)
                .map(text -> List.of(text.asText().strip().split("\\s*,\\s*", -1)))
                .orElseGet(() -> texts("unique_key"));
        String named = node.settingText("incremental_strategy").orElse("merge");
        Delta.Strategy strategy = switch (named.toLowerCase(Locale.ROOT)) {
            case "append" -> Delta.Strategy.APPEND;
            case "merge", "default" -> Delta.Strategy.MERGE;
            case "delete+insert" -> Delta.Strategy.DELETE_INSERT;
            default ->
                throw ConfigKeys.invalid(
                        node, "incremental_strategy is unknown: " + named, "write append, merge or delete+insert");
        };
        String watermark = node.settingText("watermark_column").orElse(null);
        String lookback =
                node.settingText("watermark_lookback").map(String::strip).orElse(null);
        if (lookback != null && (watermark == null || !lookback.matches("\\d[\\w .:]*") || lookback.endsWith("ago"))) {
            throw ConfigKeys.invalid(
                    node,
                    "watermark_lookback needs a watermark_column and a positive amount: " + lookback,
                    "give a number, or an interval such as '3 days'");
        }
        return new Increment(
                key.isEmpty() ? Delta.Strategy.APPEND : strategy,
                key,
                onSchemaChange(),
                watermark,
                lookback,
                texts("merge_update_columns"),
                texts("merge_exclude_columns"));
    }

    /** dbt fills in ignore, which must not hide a value under meta. */
    private Increment.OnSchemaChange onSchemaChange() {
        return node.settingMaps().stream()
                .map(map -> map.path("on_schema_change").asText(""))
                .filter(value -> !value.isEmpty() && !value.equals("ignore"))
                .findFirst()
                .map(value -> parse("on_schema_change", value, Increment.OnSchemaChange.class))
                .orElse(Increment.OnSchemaChange.IGNORE);
    }

    private Hooks hooks(boolean inTransaction) {
        return new Hooks(hooks("pre", inTransaction), hooks("post", inTransaction));
    }

    private List<String> hooks(String when, boolean inTransaction) {
        return Stream.of(node.config(), node.config().path("meta"))
                .flatMap(map -> Stream.of(map.path(when + "-hook"), map.path(when + "_hook")))
                .flatMap(hooks -> hooks.isArray() ? hooks.valueStream() : Stream.of(hooks))
                .filter(hook -> hook.path("transaction").asBoolean(true) == inTransaction)
                .map(hook -> (hook.isObject() ? hook.path("sql") : hook).asText(""))
                .filter(sql -> !sql.isBlank())
                .toList();
    }

    private Annotations annotations() {
        Map<String, List<String>> grants = new TreeMap<>();
        node.setting("grants")
                .ifPresent(map -> map.forEachEntry(
                        (privilege, grantees) -> grants.put(privilege.replaceFirst("^\\+", ""), texts(grantees))));
        JsonNode persist = node.setting("persist_docs").orElse(MissingNode.getInstance());
        Map<String, String> comments = new TreeMap<>();
        if (persist.path("columns").asBoolean()) {
            node.json()
                    .path("columns")
                    .forEach(column -> comments.put(
                            column.path("name").asText(),
                            column.path("description").asText("")));
        }
        String comment = persist.path("relation").asBoolean()
                        && !node.text("description").isEmpty()
                ? node.text("description")
                : null;
        return new Annotations(grants, comment, comments);
    }

    private @Nullable Contract contract() {
        if (node.settingMaps().stream()
                .noneMatch(map -> map.at("/contract/enforced").asBoolean())) {
            return null;
        }
        List<Contract.Field> fields = new ArrayList<>();
        List<Contract.Constraint> constraints = new ArrayList<>();
        for (JsonNode column : node.json().path("columns")) {
            String name = column.path("name").asText();
            String type = column.path("data_type").asText("");
            if (type.isEmpty()) {
                throw ConfigKeys.invalid(node, "its contract gives no data_type for column: " + name, "add data_type");
            }
            fields.add(new Contract.Field(name, type.equalsIgnoreCase("string") ? "text" : type));
            column.path("constraints").forEach(constraint -> constraints.add(constraint(constraint, List.of(name))));
        }
        node.json()
                .path("constraints")
                .forEach(constraint -> constraints.add(constraint(constraint, texts(constraint.path("columns")))));
        return new Contract(fields, constraints);
    }

    private Contract.Constraint constraint(JsonNode constraint, List<String> columns) {
        return new Contract.Constraint(
                parse("a constraint's type", constraint.path("type").asText(), Contract.Rule.class),
                columns,
                constraint.path("expression").asText(""));
    }

    private <T extends Enum<T>> Optional<T> choice(String key, Class<T> type) {
        return node.settingText(key).map(value -> parse(key, value, type));
    }

    private <T extends Enum<T>> T parse(String what, String value, Class<T> type) {
        List<T> choices = List.of(type.getEnumConstants());
        return choices.stream()
                .filter(choice -> choice.name().equalsIgnoreCase(value))
                .findFirst()
                .orElseThrow(() -> ConfigKeys.invalid(
                        node,
                        "DVT does not know this value for " + what + ": " + value,
                        "write one of "
                                + choices.stream()
                                        .map(choice -> choice.name().toLowerCase(Locale.ROOT))
                                        .collect(joining(", "))));
    }

    private List<String> texts(String key) {
        return node.setting(key).map(NodeSettings::texts).orElse(List.of());
    }

    private static List<String> texts(JsonNode value) {
        return value.isTextual() ? List.of(value.asText()) : DbtJson.texts(value);
    }
}
