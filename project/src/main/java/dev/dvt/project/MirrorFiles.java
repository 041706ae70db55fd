package dev.dvt.project;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.names.Naming;
import dev.dvt.federation.store.Json;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;
import org.yaml.snakeyaml.nodes.Tag;

/** The contents of a mirror: the snapshot, with the edits that let stock dbt understand a DVT project. */
final class MirrorFiles {
    static final String MACRO_FOLDER = "dvt_macros";
    static final String MODEL_FOLDER = "dvt_models";

    /** Among blanked files, stands for every test that a YAML file declares. */
    static final String ALL_TESTS = "*";

    /** Starts the new name of a user's macro that one of DVT's wraps. */
    static final String OWN_PREFIX = "dvt_own_";

    /** Ends the schema of a node that lands on another output. */
    static final Pattern OUTPUT_MARK = Pattern.compile("__dvt_on_\\d+");

    static final List<String> HOOK_PHASES = List.of("on-run-start", "on-run-end");

    private static final Pattern GUARDED_HOOK =
            Pattern.compile("\\{% if dvt_hooks_due\\('[\\w-]+'\\) %}(.*)\\{% endif %}", Pattern.DOTALL);
    private static final Pattern NAMING_MACRO =
            Pattern.compile("(\\{%[-+]?\\s*macro\\s+)(generate_(schema|database|alias)_name\\s*\\()");
    private static final Pattern JINJA_COMMENT = Pattern.compile("\\{#.*?#}", Pattern.DOTALL);
    private static final Pattern BUILTIN =
            Pattern.compile("\\bbuiltins(?:\\.(ref|source)\\b|\\[['\"](ref|source)['\"]])");

    private final Snapshot snapshot;
    private final Map<String, byte[]> files;

    private MirrorFiles(Snapshot snapshot, Profile profile) {
        this.snapshot = snapshot;
        files = new TreeMap<>(snapshot.files());
        snapshot.placeholders().keySet().forEach(key -> put(key, "placeholder\n"));
        editAll(Set.of("yml", "yaml"), SchemaFiles::moveConnections);
        String outputs =
                "{% macro dvt_outputs() %}{{ return(" + Json.write(otherOutputs(profile)) + ") }}{% endmacro %}";
        put(MACRO_FOLDER + "/placement.sql", Disk.resource("placement.sql") + outputs);
        put(MACRO_FOLDER + "/hooks.sql", Disk.resource("hooks.sql"));
        for (Snapshot.Part part : snapshot.parts()) {
            // dbt parses afresh when this file changes, which it would not do for a macro that only DVT's calls.
            String stamp = "\n# " + Naming.hash(outputs + wrapNamingMacros(part)) + "\n";
            edit(part.prefix() + Layout.FILE, text -> Yamls.edit(text, root -> editProject(root, part)) + stamp);
        }
    }

    static Map<String, byte[]> forDefaultTarget(Snapshot snapshot, Profile profile) {
        return new MirrorFiles(snapshot, profile).files;
    }

    /**
     * @param blanked files of standard nodes to leave out, and maybe {@link #ALL_TESTS}, as they fail in this dialect
     * @param added the text of more files
     */
    static Map<String, byte[]> forDuckDb(
            Snapshot snapshot, Profile profile, Set<String> blanked, Map<String, String> added) {
        MirrorFiles mirror = new MirrorFiles(snapshot, profile);
        added.forEach(mirror::put);
        mirror.redirectInputs();
        mirror.edit(
                Layout.FILE,
                text -> Yamls.edit(text, MirrorFiles::forgiveWarnings) + text.substring(text.lastIndexOf("\n#")));
        if (!blanked.isEmpty()) {
            blanked.stream()
                    .filter(key -> key.endsWith(".sql") && mirror.files.containsKey(key))
                    .forEach(key -> mirror.put(key, "select 1"));
        }
        if (blanked.contains(ALL_TESTS)) {
            mirror.editAll(Set.of("yml", "yaml"), SchemaFiles::removeTests);
        }
        return mirror.files;
    }

    /** A hook as the user wrote it. */
    static String unguard(String hook) {
        Matcher guarded = GUARDED_HOOK.matcher(hook);
        return guarded.matches() ? guarded.group(1) : hook;
    }

    /** An output that cannot be rendered still counts as another; a model that uses it is refused later. */
    private static Map<String, Map<String, String>> otherOutputs(Profile profile) {
        Map<String, Map<String, String>> outputs = new TreeMap<>();
        for (String name : profile.outputNames()) {
            if (!name.equals(profile.defaultName())) {
                String schema;
                try {
                    schema = profile.schema(name).orElse(name);
                } catch (DvtException unusable) {
                    schema = name;
                }
                outputs.put(name, new TreeMap<>(Map.of("schema", schema, "mark", "__dvt_on_" + outputs.size())));
            }
        }
        return outputs;
    }

    /** Puts DVT's macros around the part's own, or around dbt's. Returns the text of the part's own. */
    private String wrapNamingMacros(Snapshot.Part part) {
        Set<String> overridden = new TreeSet<>();
        StringBuilder originals = new StringBuilder();
        for (String key : macroFiles(part).toList()) {
            String text = text(key);
            List<String> found = definitions(NAMING_MACRO, text, 3);
            if (!found.isEmpty()) {
                overridden.addAll(found);
                originals.append(text);
                put(key, NAMING_MACRO.matcher(text).replaceAll("$1" + OWN_PREFIX + "$2"));
            }
        }
        StringBuilder wrappers = new StringBuilder();
        for (String component : List.of("schema", "database", "alias")) {
            if (overridden.contains(component) || part.prefix().isEmpty()) {
                String name = "generate_" + component + "_name";
                String inner = (overridden.contains(component) ? OWN_PREFIX : "dbt.") + name;
                wrappers.append("{% macro " + name + "(custom_" + component + "_name=none, node=none) %}")
                        .append("{{ return(dvt_" + component + "(" + inner + ", custom_" + component
                                + "_name, node)) }}")
                        .append("{% endmacro %}\n");
            }
        }
        put(part.prefix() + MACRO_FOLDER + "/names.sql", wrappers.toString());
        return originals.toString();
    }

    /** Goes beneath a user's own macro of the same name, which keeps its say. */
    private void redirectInputs() {
        editAll(
                Set.of("sql"),
                text -> BUILTIN.matcher(text)
                        .replaceAll("dvt_$1$2")
                        .replaceAll("\\bdbt\\.(is_incremental|should_store_failures)\\b", "dvt_$1"));
        StringBuilder macros = new StringBuilder(Disk.resource("inputs.sql") + Disk.resource("switches.sql"));
        for (String name : List.of("ref", "source", "is_incremental", "should_store_failures", "get_fixture_sql")) {
            Pattern definition = Pattern.compile("\\{%[-+]?\\s*macro\\s+" + name + "\\s*\\(");
            if (macroFiles(snapshot.parts().getFirst())
                    .allMatch(key -> definitions(definition, text(key), 0).isEmpty())) {
                macros.append("{% macro " + name + "() %}{{ return(dvt_" + name + "(*varargs, **kwargs)) }}")
                        .append("{% endmacro %}\n");
            }
        }
        put(MACRO_FOLDER + "/inputs.sql", macros.toString());
    }

    private static List<String> definitions(Pattern definition, String text, int group) {
        return definition
                .matcher(JINJA_COMMENT.matcher(text).replaceAll(""))
                .results()
                .map(found -> found.group(group))
                .toList();
    }

    private Stream<String> macroFiles(Snapshot.Part part) {
        return snapshot.files().keySet().stream()
                .filter(key -> key.startsWith(part.prefix()) && key.contains(".sql"))
                .filter(key -> !part.prefix().isEmpty() || !key.startsWith(Snapshot.PACKAGES + "/"));
    }

    private static boolean editProject(MappingNode root, Snapshot.Part part) {
        Yamls.put(root, "macro-paths", with(part.layout().macroPaths(), MACRO_FOLDER));
        if (part.prefix().isEmpty()) {
            Yamls.remove(root, "source-paths");
            Yamls.put(root, "model-paths", with(part.layout().modelPaths(), MODEL_FOLDER));
            Yamls.remove(root, "packages-install-path");
        }
        for (String phase : HOOK_PHASES) {
            Yamls.child(root, phase).ifPresent(hooks -> {
                List<Node> each = hooks instanceof SequenceNode list ? list.getValue() : List.of(hooks);
                if (each.stream()
                        .allMatch(hook ->
                                hook instanceof ScalarNode && hook.getTag().equals(Tag.STR))) {
                    Yamls.put(
                            root,
                            phase,
                            Yamls.list(each.stream()
                                    .map(hook -> guard(hook, phase))
                                    .toList()));
                }
            });
        }
        return true;
    }

    private static String guard(Node hook, String phase) {
        return "{% if dvt_hooks_due('" + phase + "') %}" + ((ScalarNode) hook).getValue() + "{% endif %}";
    }

    /** The default target's parse has had its say on warnings. */
    private static boolean forgiveWarnings(MappingNode root) {
        MappingNode flags = Yamls.own(root, "flags");
        boolean strict = Yamls.remove(flags, "warn_error").isPresent();
        return Yamls.remove(flags, "warn_error_options").isPresent() || strict;
    }

    private static Node with(List<String> paths, String added) {
        List<String> all = new ArrayList<>(paths);
        all.add(added);
        return Yamls.list(all);
    }

    private void editAll(Set<String> extensions, UnaryOperator<String> edit) {
        snapshot.files().keySet().stream()
                .filter(key -> extensions.contains(Snapshot.extension(key)) && !key.endsWith(Layout.FILE))
                .forEach(key -> edit(key, edit));
    }

    private void edit(String key, UnaryOperator<String> edit) {
        String text = text(key);
        String edited = edit.apply(text);
        if (!edited.equals(text)) {
            put(key, edited);
        }
    }

    private String text(String key) {
        return new String(files.getOrDefault(key, new byte[0]), UTF_8);
    }

    private void put(String key, String text) {
        files.put(key, text.getBytes(UTF_8));
    }
}
