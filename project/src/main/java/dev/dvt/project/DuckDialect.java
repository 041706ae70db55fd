package dev.dvt.project;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dvt.federation.connector.Step;
import dev.dvt.federation.error.ErrorCode;
import dev.dvt.federation.store.Json;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** dbt-duckdb on a mirror and an empty database in memory, which compiles federated models. */
final class DuckDialect {
    /**
     * What one {@code dbt compile} gave. It stops at its first error, so a model may have neither SQL nor an error.
     *
     * @param sql by {@link #key}, as are the errors
     * @param impure the unique ids of all such nodes that DVT may run, selected or not
     * @param failure what dbt said last, if it failed
     */
    record Round(
            boolean parsed, Map<String, String> sql, Map<String, String> errors, Set<String> impure, String failure) {}

    /**
     * How the mirror differs from the project.
     *
     * @param blanked as in {@link MirrorFiles#forDuckDb}
     * @param added the text of more models, by file
     */
    record Edits(Set<String> blanked, Map<String, String> added) {
        static Edits of(Set<String> blanked, Collection<HookStandIn> standIns) {
            return new Edits(
                    blanked,
                    standIns.stream()
                            .collect(Collectors.toMap(
                                    standIn -> standIn.resource().file(), HookStandIn::text)));
        }

        Edits with(String file, String text) {
            Map<String, String> more = new HashMap<>(added);
            more.put(file, text);
            return new Edits(blanked, more);
        }
    }

    private static final Set<String> SPOKEN = Set.of("JinjaLogInfo", "JinjaLogWarning", "PrintEvent");

    private final Project project;
    private final Snapshot snapshot;
    private final Mirror mirror;
    private @Nullable Edits written;

    DuckDialect(Project project, Slot slot, Snapshot snapshot, Dbt dbt, Map<String, String> runVariables) {
        this.project = project;
        this.snapshot = snapshot;
        Profile profile = project.profile();
        Map<String, Object> fields = new TreeMap<>(Map.of(
                "type",
                "duckdb",
                "path",
                ":memory:",
                "schema",
                profile.schema(profile.defaultName()).orElse("main"),
                "config_options",
                Map.of("autoinstall_known_extensions", false)));
        GeneratedProfile generated = new GeneratedProfile(
                slot.directory().resolve("duckdb"), profile, profile.defaultName(), fields, project.secrets());
        List<String> common = new ArrayList<>(generated.arguments());
        // Only at this level does dbt say which node failed. One thread, as the macros create the inputs' views.
        common.addAll(List.of("--log-level", "debug", "--log-level-file", "none", "--threads", "1", "--no-quiet"));
        common.addAll(List.of("--no-populate-cache", "--no-version-check", "--no-defer", "--no-use-colors"));
        common.addAll(List.of(
                "--indirect-selection",
                "empty",
                "--log-path",
                slot.directory().resolve("duckdb").toString()));
        Invocation invocation = project.invocation();
        invocation.value(Flag.VARS).ifPresent(vars -> common.addAll(List.of("--vars", vars)));

        if (!invocation.isOn(Flag.PARTIAL_PARSE, true)) {
            common.add("--no-partial-parse");
        }
        Map<String, String> environment = new HashMap<>(invocation.environment());
        environment.putAll(generated.variables());
        environment.putAll(runVariables);
        environment.put("DVT_TARGET_FIELDS", Json.write(profile.publicFields(profile.defaultName())));
        List.of(Flag.WARN_ERROR, Flag.WARN_ERROR_OPTIONS, Flag.STATE, Flag.DEFER_STATE, Flag.EMPTY, Flag.FAIL_FAST)
                .forEach(flag -> flag.variables().forEach(environment::remove));
        mirror = new Mirror(slot, "duckdb", snapshot, new DbtProcess(dbt, project.directory(), common, environment));
    }

    /** Names one of the two texts that a node may compile to: see {@link #compile}. */
    static String key(String id, boolean switched) {
        return switched ? id + "+" : id;
    }

    /** Runs unit tests, and returns the folder of the artifacts. */
    synchronized Path test(
            List<String> selectors, Edits edits, Map<String, String> variables, DbtListener listener, Step step) {
        write(edits);
        List<String> arguments = new ArrayList<>(List.of("test", "--select"));
        arguments.addAll(selectors);
        return mirror.run(arguments, variables, List.of(), listener, step).artifacts();
    }

    private void write(Edits edits) {
        if (!edits.equals(written)) {
            mirror.write(MirrorFiles.forDuckDb(snapshot, project.profile(), edits.blanked(), edits.added()));
            written = edits;
        }
    }

    /**
     * A model is switched if {@code is_incremental()} is true for it, and a test under {@code --store-failures}.
     *
     * @param selection dbt's flags
     * @param views for inputs, by their {@link InputNames#key}
     * @param firstRuns the unique ids of the models that are not switched; null for all
     * @param listener gets what macros log and print
     */
    synchronized Round compile(
            List<String> selection,
            Edits edits,
            Map<String, String> views,
            @Nullable Set<String> firstRuns,
            DbtListener listener,
            Step step) {
        write(edits);
        List<String> arguments = new ArrayList<>(List.of("compile"));
        if (project.invocation().isOn(Flag.FULL_REFRESH, false)) {
            arguments.add("--full-refresh");
        }
        arguments.addAll(selection);
        boolean storing = project.invocation().isOn(Flag.STORE_FAILURES, false);
        Map<String, String> variables = new HashMap<>(Map.of(
                "DVT_STORE_FAILURES",
                String.valueOf(storing),
                "DVT_FIRST_RUNS",
                firstRuns == null
                        ? "all"
                        : firstRuns.stream().map(InputNames::key).collect(joining(","))));
        views.forEach((key, query) -> variables.put("DVT_INPUT_" + key, query));
        Set<String> compiled = new HashSet<>();
        Map<String, String> errors = new HashMap<>();
        LastError lastError = new LastError(event -> {
            if (event.name().equals("NodeFinished") && event.uniqueId() != null) {
                JsonNode result = event.data().path("run_result");
                switch (result.path("status").asText()) {
                    case NodeResult.SUCCESS -> compiled.add(event.uniqueId());
                    case NodeResult.ERROR ->
                        errors.put(
                                event.uniqueId(), clean(result.path("message").asText()));
                    default -> {}
                }
            } else if (SPOKEN.contains(event.name()) && event.uniqueId() != null) {
                listener.on(event);
            }
        });
        Path artifacts =
                mirror.run(arguments, variables, List.of(), lastError, step).artifacts();
        JsonNode manifest = DbtJson.read(artifacts.resolve(Artifacts.MANIFEST));
        Purity purity = new Purity(manifest, vars());
        Map<String, String> sql = new HashMap<>();
        Set<String> impure = new HashSet<>();
        Map<String, String> failed = new HashMap<>();
        for (ManifestNode node :
                manifest.path("nodes").valueStream().map(ManifestNode::new).toList()) {
            boolean standIn = node.name().startsWith(HookStandIn.PREFIX);
            if (!standIn && !node.isFederated() && !node.is(Resource.TEST)) {
                continue;
            }
            Purity.Finding finding = purity.judge(node.id());
            if (!finding.pure()) {
                impure.add(node.id());
            }
            boolean switched = node.is(Resource.TEST) ? storing : firstRuns != null && !firstRuns.contains(node.id());
            boolean mayDiffer = finding.switchable()
                    && (standIn || node.is(Resource.TEST) || ManifestNode.INCREMENTAL.contains(node.materialized()));
            for (boolean variant : mayDiffer ? List.of(switched) : List.of(false, true)) {
                String key = key(node.id(), variant);
                if (standIn && finding.usesAdapter()) {
                    failed.put(
                            key,
                            "a hook queries the database or dispatches on its adapter, which would be DuckDB here; write it as plain SQL");
                } else if (compiled.contains(node.id())) {
                    String code = compiledCode(node, artifacts);
                    sql.put(key, standIn ? code : InputNames.redirectThis(code, node));
                } else if (errors.containsKey(node.id())) {
                    failed.put(key, errors.get(node.id()));
                }
            }
        }
        return new Round(manifest.has("nodes"), sql, failed, impure, clean(lastError.text()));
    }

    /** The unique id in a {@link #key}. */
    static String idOf(String key) {
        return key.endsWith("+") ? key.substring(0, key.length() - 1) : key;
    }

    /** The manifest holds the code only if no node failed. */
    private static String compiledCode(ManifestNode node, Path artifacts) {
        Path file = artifacts
                .resolve("compiled")
                .resolve(node.text("package_name"))
                .resolve(node.text("original_file_path"))
                // A generic test has a file of its own, below a folder that is named after its YAML file.
                .resolve(node.json().has("test_metadata") ? node.text("path") : "");
        return node.json().hasNonNull("compiled_code") || !Files.isRegularFile(file)
                ? node.text("compiled_code")
                : Disk.readText(file);
    }

    private List<Map<String, Object>> vars() {
        List<Map<String, Object>> vars = new ArrayList<>(List.of(project.commandLineVars()));
        for (Snapshot.Part part : snapshot.parts()) {
            vars.add(Yamls.map(part.layout().document().get("vars")));
            byte[] file = snapshot.files().getOrDefault(part.prefix() + "vars.yml", new byte[0]);
            vars.add(Yamls.load(new String(file, UTF_8), "vars.yml", ErrorCode.INVALID_PROJECT));
        }
        return vars;
    }

    /** Leaves the frames of DVT's own macros out of a message. */
    private String clean(String message) {
        return message.replaceAll("(?m)^\\s*> (in|called by) macro \\w+ \\(" + MirrorFiles.MACRO_FOLDER + "/.*\\R?", "")
                .replace(mirror.root() + "/", "")
                .strip();
    }
}
