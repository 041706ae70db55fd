package dev.dvt.project;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dvt.federation.connector.Step;
import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.error.ErrorCode;
import dev.dvt.federation.model.Model;
import dev.dvt.federation.model.ModelQuery;
import dev.dvt.federation.names.Naming;
import dev.dvt.federation.store.Json;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** {@code source freshness}: dbt checks the sources on the default target, and DVT the others, by dbt's rules. */
record Freshness(Workspace workspace, Selection selection, MirrorInputs inputs, DbtListener listener, Step step) {
    private static final Pattern THIS = Pattern.compile("\\{\\{-?\\s*this\\s*-?}}");
    private static final Map<String, Long> SECONDS = Map.of("minute", 60L, "hour", 3600L, "day", 86_400L);

    int execute() {
        Instant started = Instant.now();
        JsonNode sources =
                DbtJson.parse(new String(workspace.cache().manifest(), UTF_8)).path("sources");
        Map<Boolean, List<Resource>> foreign = selection.nodes().stream()
                .filter(source -> hasThreshold(sources.path(source.id())))
                .collect(Collectors.partitioningBy(Resource::foreign));
        List<Resource> own = requireNonNull(foreign.get(true));
        own.forEach(Resource::throwIfRefused);
        ArrayNode results = Json.MAPPER.createArrayNode();
        own.forEach(source -> results.add(
                check(source, new ManifestNode(sources.path(source.id())), results.size() + 1, own.size())));
        boolean failed = results.valueStream()
                .anyMatch(result -> result.path("status").asText().endsWith("error")
                        || (result.path("status").asText().equals("warn")
                                && invocation().failsOnWarning("LogFreshnessResult")));
        int exitCode = runDbt(requireNonNull(foreign.get(false)), results);
        ObjectNode metadata = Json.read(selection.digest().metadata(), ObjectNode.class)
                .retain("dbt_schema_version", "dbt_version", "invocation_id", "env");
        metadata.put(
                        "generated_at",
                        Instant.now().truncatedTo(ChronoUnit.MICROS).toString())
                .put(
                        "dbt_schema_version",
                        metadata.path("dbt_schema_version").asText().replaceFirst("manifest/v\\d+", "sources/v3"));
        String document = workspace
                .project()
                .redact(Json.write(Map.of(
                        "metadata",
                        metadata,
                        "results",
                        results,
                        "elapsed_time",
                        Duration.between(started, Instant.now()).toMillis() / 1000.0)));
        Disk.write(
                invocation()
                        .path(Flag.OUTPUT)
                        .orElse(workspace.project().targetDirectory().resolve(Artifacts.SOURCES)),
                document);
        return Math.max(exitCode, failed ? 1 : 0);
    }

    private int runDbt(List<Resource> sources, ArrayNode results) {
        if (sources.isEmpty()) {
            return 0;
        }
        List<String> arguments = new ArrayList<>(List.of("source", "freshness", "--select"));
        sources.forEach(source -> arguments.add("source:" + source.id().substring("source.".length())));
        Mirror.Outcome outcome = workspace.target(listener, step).runInMirror(arguments, Map.of(), listener, step);
        Set<String> ids = sources.stream().map(Resource::id).collect(Collectors.toSet());
        DbtJson.read(outcome.artifacts().resolve(Artifacts.SOURCES))
                .path("results")
                .valueStream()
                .filter(result -> ids.contains(result.path("unique_id").asText()))
                .forEach(results::add);
        return outcome.exitCode();
    }

    private ObjectNode check(Resource source, ManifestNode node, int number, int total) {
        ObjectNode result = Json.MAPPER.createObjectNode().put("unique_id", source.id());
        Instant now = Instant.now().truncatedTo(ChronoUnit.MICROS);
        String outcome;
        try {
            Instant loaded = loadedAt(source, node);
            double age = Duration.between(loaded, now).toMillis() / 1000.0;
            JsonNode criteria = node.json().path("freshness");
            String status = isOver(criteria.path("error_after"), age)
                    ? "error"
                    : isOver(criteria.path("warn_after"), age) ? "warn" : "pass";
            result.put("max_loaded_at", loaded.toString())
                    .put("snapshotted_at", now.toString())
                    .put("max_loaded_at_time_ago_in_s", age)
                    .put("status", status)
                    .put("thread_id", "dvt")
                    .put("execution_time", Duration.between(now, Instant.now()).toMillis() / 1000.0)
                    .set("criteria", criteria);
            result.putObject("adapter_response");
            result.putArray("timing");
            outcome = (status.equals("error") ? "ERROR STALE" : status.toUpperCase(Locale.ROOT)) + " freshness of "
                    + source.name() + ", last loaded at " + loaded;
        } catch (DvtException failure) {
            step.throwIfCancelled();
            result.put("status", "runtime error").put("error", failure.getMessage());
            outcome = "ERROR freshness of " + source.name() + "\n  "
                    + failure.code().id() + " " + failure.getMessage() + "\n  hint: " + failure.hint();
        }
        String level = outcome.startsWith("ERROR") ? "error" : outcome.startsWith("WARN") ? "warn" : "info";
        listener.on(DbtEvent.own("LogFreshnessResult", level, number + " of " + total + " " + outcome));
        return result;
    }

    /** As in dbt, a wall clock counts as UTC, and a source with no rows as loaded in the year 1. */
    private Instant loadedAt(Resource source, ManifestNode node) {
        Model.Input input = InputNames.input(source);
        String field = node.text("loaded_at_field");
        String filter = node.json().at("/freshness/filter").asText("");
        String custom = THIS.matcher(node.text("loaded_at_query")).replaceAll(Matcher.quoteReplacement(input.sql()));
        if (custom.isEmpty() ? field.isEmpty() : Templates.hasJinja(custom)) {
            throw new DvtException(
                    ErrorCode.INVALID_CONFIG,
                    "Cannot tell when the source was loaded: " + source.name(),
                    "set loaded_at_field, or a loaded_at_query whose only Jinja is {{ this }}");
        }
        boolean plain = custom.isEmpty() && filter.isEmpty() && Naming.isPlain(field);
        String from = plain
                ? "(" + inputs.fetchGreatest(input, field) + ")"
                : input.sql() + (filter.isEmpty() ? "" : " WHERE " + filter);
        String latest = custom.isEmpty()
                ? "SELECT max(" + (Naming.isPlain(field) ? Naming.DUCKDB.quote(field) : field) + ") FROM " + from
                : custom;
        String sql = "SELECT epoch_us(CAST(#1 AS TIMESTAMPTZ)) FROM " + ModelQuery.enclose(latest);
        return inputs
                .answer(Model.query(source.name(), source.file(), sql, plain ? List.of() : List.of(input)), 1)
                .rows()
                .stream()
                .flatMap(row -> Stream.ofNullable(row.getFirst()))
                .findFirst()
                .map(micros -> Instant.EPOCH.plus(Long.parseLong(micros), ChronoUnit.MICROS))
                .orElse(Instant.parse("0001-01-01T00:00:00Z"));
    }

    private static boolean hasThreshold(JsonNode source) {
        return Stream.of("warn_after", "error_after")
                .anyMatch(key -> source.path("freshness").path(key).hasNonNull("count"));
    }

    private static boolean isOver(JsonNode threshold, double age) {
        Long unit = SECONDS.get(threshold.path("period").asText());
        return unit != null
                && threshold.hasNonNull("count")
                && age > threshold.path("count").asDouble() * unit;
    }

    private Invocation invocation() {
        return workspace.project().invocation();
    }
}
