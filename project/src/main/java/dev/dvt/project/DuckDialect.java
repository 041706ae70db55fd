package dev.dvt.project;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dvt.federation.connector.Step;
import dev.dvt.federation.error.ErrorCode;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** dbt-duckdb on a mirror and an empty database in memory, which compiles federated models. Not thread-safe. */
final class DuckDialect {
    /**
     * What one {@code dbt compile} gave. It stops at its first error, so a model may have neither SQL nor an error.
     *
     * @param impure of all federated models, selected or not
     * @param failure what dbt said last, if it failed
     */
    record Round(
            boolean parsed, Map<String, String> sql, Map<String, String> errors, Set<String> impure, String failure) {}

    private static final Set<String> SPOKEN = Set.of("JinjaLogInfo", "JinjaLogWarning", "PrintEvent");

    private final Project project;
    private final Snapshot snapshot;
    private final Mirror mirror;
    private @Nullable Set<String> written;

    DuckDialect(Project project, Slot slot, Snapshot snapshot, Dbt dbt) {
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
        if (invocation.isOn(Flag.FULL_REFRESH, false)) {
            common.add("--full-refresh");
        }
        if (!invocation.isOn(Flag.PARTIAL_PARSE, true)) {
            common.add("--no-partial-parse");
        }
        Map<String, String> environment = new HashMap<>(invocation.environment());
        environment.putAll(generated.variables());
        List.of(Flag.WARN_ERROR, Flag.WARN_ERROR_OPTIONS, Flag.STATE, Flag.DEFER_STATE, Flag.EMPTY, Flag.FAIL_FAST)
                .forEach(flag -> flag.variables().forEach(environment::remove));
        mirror = new Mirror(slot, "duckdb", snapshot, new DbtProcess(dbt, project.directory(), common, environment));
    }

    /**
     * @param selection dbt's flags
     * @param blanked as in {@link MirrorFiles#forDuckDb}
     * @param views for inputs, by their {@link InputNames#key}
     * @param listener gets what macros log and print
     */
    Round compile(
            List<String> selection, Set<String> blanked, Map<String, String> views, DbtListener listener, Step step) {
        if (!blanked.equals(written)) {
            mirror.write(MirrorFiles.forDuckDb(snapshot, project.profile(), blanked));
            written = blanked;
        }
        List<String> arguments = new ArrayList<>(List.of("compile"));
        arguments.addAll(selection);
        Map<String, String> variables = new HashMap<>();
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
        manifest.path("nodes").valueStream().map(ManifestNode::new).forEach(node -> {
            if (node.isFederated() && !purity.isPure(node.id())) {
                impure.add(node.id());
            }
            if (compiled.contains(node.id())) {
                sql.put(node.id(), InputNames.redirectThis(compiledCode(node, artifacts), node));
            }
        });
        return new Round(manifest.has("nodes"), sql, errors, impure, clean(lastError.text()));
    }

    /** The manifest holds the code only if no node failed. */
    private static String compiledCode(ManifestNode node, Path artifacts) {
        Path file = artifacts
                .resolve("compiled")
                .resolve(node.text("package_name"))
                .resolve(node.text("original_file_path"));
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
