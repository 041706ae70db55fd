package dev.dvt.project;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * Whether a model compiles to the same SQL for as long as the project's files, vars and environment stay the same. It
 * does only if every name in its Jinja, and in all the Jinja that this reaches, is on an allow-list.
 */
final class Purity {
    private static final Set<String> ALLOWED = words("""
            and as autoescape block break call caller continue defined do elif else endblock endcall endfilter endfor \
            endif endmacro endset endwith false False filter for if import in is loop macro none None not or \
            recursive set true True with varargs kwargs range dict namespace joiner cycler _ \
            ref source config this target execute env_var return tojson fromjson toyaml fromyaml zip zip_strict \
            set_strict test endtest _dbt_generic_test_kwargs local_md5 diff_of_two_dicts project_name dbt_version api database schema var""");

    /** dbt's own names, which stay impure even where a macro also uses one for a variable. */
    private static final Set<String> FORBIDDEN = words("""
            run_started_at invocation_id invocation_args_dict thread_id flags graph selected_resources context render \
            log print debug write load_result store_result store_raw_result load_agate_table try_or_compiler_error \
            submit_python_job defer_relation dbt_metadata_envs lipsum metric function""");

    private static final Map<String, Set<String>> ALLOWED_MEMBERS = Map.of(
            "adapter", words("dispatch quote type"),
            "modules", words("re itertools"),
            "exceptions", words("raise_compiler_error raise_not_implemented"),
            "builtins", words("ref source config"),
            "model",
                    words("name alias schema database unique_id package_name path original_file_path fqn tags config"));

    /** DVT's own, which ask only what DVT tells them, and the macros of dbt that they replace. */
    private static final Set<String> TRUSTED_MACROS = words("macro.dbt.is_incremental macro.dbt.should_store_failures"
            + " dvt_ref dvt_source dvt_input dvt_is_incremental dvt_should_store_failures dvt_stand_in");

    /** dbt evaluates a test's argument that starts with one of these calls. */
    private static final Pattern CALL = Pattern.compile("(?s)\\s*(env_var|ref|var|source|doc)\\s*\\(.*");

    /**
     * @param switchable whether it asks {@code is_incremental} or {@code should_store_failures}
     * @param usesAdapter whether it queries, or dispatches on the dialect
     */
    record Finding(boolean pure, boolean switchable, boolean usesAdapter) {}

    private final JsonNode nodes;
    private final Set<String> packages = new HashSet<>(Set.of("dbt"));
    private final Map<String, List<String>> macros = new HashMap<>();
    private final Map<String, List<String>> templatedVars = new HashMap<>();
    private final Map<String, JinjaNames> parsed = new HashMap<>();

    /** @param vars each mapping of vars, whose values dbt renders when a model asks for them */
    Purity(JsonNode manifest, List<Map<String, Object>> vars) {
        nodes = manifest.path("nodes");
        for (JsonNode macro : manifest.path("macros")) {
            String name = macro.path("name").asText();
            boolean trusted = TRUSTED_MACROS.contains(name)
                    || TRUSTED_MACROS.contains(macro.path("unique_id").asText());
            packages.add(macro.path("package_name").asText());
            macros.computeIfAbsent(name, _ -> new ArrayList<>())
                    .add(trusted ? "" : macro.path("macro_sql").asText());
        }
        vars.forEach(this::addVars);
    }

    Finding judge(String id) {
        Deque<String> texts = new ArrayDeque<>();
        addCode(id, texts, new HashSet<>());
        Set<String> seen = new HashSet<>();
        Set<String> used = new HashSet<>();
        boolean pure = true;
        while (!texts.isEmpty()) {
            String text = texts.pop();
            if (seen.add(text)) {
                JinjaNames names = parsed.computeIfAbsent(text, JinjaNames::of);
                names.uses().forEach(use -> used.add(use.name()));
                pure &= isAllowed(names, texts);
            }
        }
        // What is impure may reach a macro by a name that it works out.
        return new Finding(
                pure,
                !pure || used.stream().anyMatch(name -> name.matches("(dvt_)?(is_incremental|should_store_failures)")),
                used.contains("adapter"));
    }

    private void addCode(String id, Deque<String> texts, Set<String> reached) {
        ManifestNode node = new ManifestNode(nodes.path(id));
        texts.add(node.text("raw_code"));
        addArguments(node.json().at("/test_metadata/kwargs"), texts);
        for (String parent : node.parents()) {
            if (new ManifestNode(nodes.path(parent)).isEphemeral() && reached.add(parent)) {
                addCode(parent, texts, reached);
            }
        }
    }

    private static void addArguments(JsonNode value, Deque<String> texts) {
        if (value.isTextual()) {
            texts.add(CALL.matcher(value.asText()).matches() ? "{{ " + value.asText() + " }}" : value.asText());
        }
        value.forEach(part -> addArguments(part, texts));
    }

    /** @param further takes the macros and vars that the Jinja may reach, in whichever package */
    private boolean isAllowed(JinjaNames names, Deque<String> further) {
        boolean allowed =
                !names.filters().contains("random") && !names.filters().contains("attr");
        for (JinjaNames.Use use : names.uses()) {
            String name = use.name();
            allowed &= isAllowed(use, names.locals().contains(name));
            further.addAll(macros.getOrDefault(name, List.of()));
            if (packages.contains(name)) {
                further.addAll(macros.getOrDefault(use.member(), List.of()));
            }
            if (name.equals("adapter") && use.member().equals("dispatch")) {
                further.addAll(macros.getOrDefault("duckdb__" + use.literal(), List.of()));
                further.addAll(macros.getOrDefault("default__" + use.literal(), List.of()));
            }
            if (name.equals("var")) {
                templatedVars.forEach((variable, values) -> {
                    if (use.literal().isEmpty() || use.literal().equals(variable)) {
                        further.addAll(values);
                    }
                });
            }
        }
        return allowed;
    }

    private boolean isAllowed(JinjaNames.Use use, boolean isLocal) {
        String name = use.name();
        Set<String> members = ALLOWED_MEMBERS.get(name);
        if (members != null && !(isLocal && name.equals("model"))) {
            return members.contains(use.member())
                    && !(use.member().equals("dispatch") && use.literal().isEmpty());
        }
        if (packages.contains(name) && macros.containsKey(use.member())) {
            return true;
        }
        return !FORBIDDEN.contains(name) && (isLocal || ALLOWED.contains(name) || macros.containsKey(name));
    }

    private void addVars(Map<String, Object> vars) {
        vars.forEach((name, value) -> {
            if (value instanceof Map<?, ?>) {
                addVars(Yamls.map(value));
            }
            if (Templates.hasJinja(value.toString())) {
                templatedVars.computeIfAbsent(name, _ -> new ArrayList<>()).add(value.toString());
            }
        });
    }

    private static Set<String> words(String text) {
        return Set.of(text.split(" ", -1));
    }
}
