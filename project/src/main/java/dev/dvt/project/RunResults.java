package dev.dvt.project;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dvt.federation.store.Json;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.format.DateTimeParseException;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Gathers the results of all of a command's dbt processes and federated models into one pair of artifacts. */
final class RunResults {
    private final String runId;
    private final Workspace workspace;
    private final Digest digest;
    private final Map<String, ObjectNode> fromDbt = new ConcurrentHashMap<>();

    RunResults(String runId, Workspace workspace, Digest digest) {
        this.runId = runId;
        this.workspace = workspace;
        this.digest = digest;
    }

    /** Keeps dbt's own entries for those of the nodes that the process reported, and returns them in its order. */
    Map<String, NodeResult> collect(Path artifacts, List<String> ids) {
        Set<String> wanted = Set.copyOf(ids);
        Map<String, NodeResult> results = new LinkedHashMap<>();
        for (JsonNode found :
                DbtJson.read(artifacts.resolve(Artifacts.RUN_RESULTS)).path("results")) {
            String id = found.path("unique_id").asText();
            if (wanted.contains(id) && found instanceof ObjectNode entry) {
                String message = entry.hasNonNull("message")
                        ? workspace
                                .project()
                                .redact(workspace
                                        .artifacts()
                                        .clean(entry.path("message").asText()))
                        : null;
                fromDbt.put(id, entry.put("message", message));
                results.put(id, result(entry));
            }
        }
        return results;
    }

    static NodeResult result(JsonNode entry) {
        return new NodeResult(
                entry.path("unique_id").asText(),
                entry.path("status").asText(),
                entry.path("message").textValue(),
                startedAt(entry),
                entry.path("execution_time").asDouble(),
                count(entry.at("/adapter_response/rows_affected")),
                count(entry.path("failures")));
    }

    void adopt(ObjectNode entry) {
        fromDbt.put(entry.path("unique_id").asText(), entry);
    }

    /** dbt's own entry where there is one, and else one like it. */
    ObjectNode entry(NodeResult result) {
        ObjectNode own = fromDbt.get(result.uniqueId());
        if (own != null) {
            return own;
        }
        ObjectNode entry = Json.MAPPER.createObjectNode().put("status", result.status());
        ArrayNode timing = entry.putArray("timing");
        if (result.startedAt() > 0) {
            Instant started = Instant.ofEpochMilli(result.startedAt());
            timing.addObject()
                    .put("name", "execute")
                    .put("started_at", timestamp(started))
                    .put("completed_at", timestamp(started.plusMillis(Math.round(result.seconds() * 1000))));
        }
        entry.put("thread_id", "dvt").put("execution_time", result.seconds());
        ObjectNode response = entry.putObject("adapter_response");
        if (result.rows() != null) {
            response.put("_message", result.message()).put("code", "SELECT").put("rows_affected", result.rows());
        }
        String code = workspace.artifacts().compiledCode().get(result.uniqueId());
        return entry.put("message", result.message())
                .put("failures", result.failures())
                .put("unique_id", result.uniqueId())
                .put("compiled", code != null)
                .put("compiled_code", code)
                .putNull("relation_name");
    }

    /** @param withCode whether the manifest is to hold the compiled code, which a run with no dbt has no time for */
    void write(List<NodeResult> results, Duration elapsed, boolean withCode) {
        Project project = workspace.project();
        Instant now = Instant.now();
        ObjectNode metadata = Json.read(digest.metadata(), ObjectNode.class)
                .put("generated_at", timestamp(now))
                .put("invocation_id", invocationId(runId));
        for (String start : List.of("invocation_started_at", "run_started_at")) {
            if (metadata.has(start)) {
                metadata.put(start, timestamp(now.minus(elapsed)));
            }
        }
        ObjectNode document = Json.MAPPER.createObjectNode();
        document.set("metadata", resultsMetadata(metadata));
        ArrayNode entries = document.putArray("results");
        Map<String, String> code = new HashMap<>();
        for (NodeResult result : results) {
            ObjectNode entry = entry(result);
            entries.add(entry);
            if ((withCode || !fromDbt.isEmpty()) && entry.hasNonNull("compiled_code")) {
                code.put(result.uniqueId(), entry.path("compiled_code").asText());
            }
        }
        document.put("elapsed_time", elapsed.toMillis() / 1000.0);
        Map<String, Object> arguments =
                project.invocation().describe(Flag.Use.SELECTION, Flag.Use.VERB, Flag.Use.DBT_NODES);
        arguments.computeIfPresent("threads", (_, _) -> project.threads());
        arguments.putAll(Map.of(
                "which", project.invocation().verb(),
                "target", project.profile().defaultName(),
                "project_dir", project.directory().toString()));
        document.set("args", Json.MAPPER.valueToTree(arguments));
        workspace.artifacts().writeManifest(workspace.cache().manifest(), metadata, code);
        workspace.artifacts().writeJson(Artifacts.RUN_RESULTS, project.redact(Json.write(document)));
    }

    /** dbt reads back only the version of the format that it writes. */
    private static ObjectNode resultsMetadata(ObjectNode manifest) {
        int version = manifest.path("dbt_version").asText().startsWith("1.7.") ? 5 : 6;
        String schema = manifest.path("dbt_schema_version").asText();
        return manifest.deepCopy()
                .retain("dbt_version", "generated_at", "invocation_id", "invocation_started_at", "env")
                .put("dbt_schema_version", schema.replaceFirst("manifest/v\\d+", "run-results/v" + version));
    }

    private static String timestamp(Instant instant) {
        return instant.truncatedTo(ChronoUnit.MICROS).toString();
    }

    private static long startedAt(JsonNode entry) {
        try {
            return Instant.parse(entry.at("/timing/0/started_at").asText()).toEpochMilli();
        } catch (DateTimeParseException neverStarted) {
            return 0;
        }
    }

    private static @Nullable Long count(JsonNode value) {
        return value.isIntegralNumber() && value.asLong() >= 0 ? value.asLong() : null;
    }

    static String invocationId(String runId) {
        return UUID.nameUUIDFromBytes(runId.getBytes(UTF_8)).toString();
    }
}
