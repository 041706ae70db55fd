package dev.dvt.project;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.error.ErrorCode;
import dev.dvt.federation.names.Naming;
import dev.dvt.federation.store.Json;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Fills the user's target folder with what dbt left in scratch folders, cleared of all traces of the mirror. */
final class Artifacts {
    static final String MANIFEST = "manifest.json";
    static final String RUN_RESULTS = "run_results.json";
    static final String SOURCES = "sources.json";

    private final Project project;
    private final Slot slot;
    private final Path mirror;
    private final Map<String, String> compiledCode = new ConcurrentHashMap<>();

    Artifacts(Project project, Slot slot, Path mirror) {
        this.project = project;
        this.slot = slot;
        this.mirror = mirror;
    }

    /** Puts the user's folders in place of the slot's, in plain text or in JSON. */
    String clean(String text) {
        if (!text.contains(".dvt")) {
            return text;
        }
        Path target = project.targetDirectory();
        String shown =
                (target.startsWith(project.directory()) ? project.directory().relativize(target) : target).toString();
        String cleaned = text;
        for (UnaryOperator<String> spell : List.<UnaryOperator<String>>of(DbtJson::escape, plain -> plain)) {
            cleaned = cleaned.replaceAll(
                            Pattern.quote(spell.apply(slot.directory() + "/scratch/")) + "[0-9a-f]+",
                            Matcher.quoteReplacement(spell.apply(shown)))
                    .replace(
                            spell.apply(mirror.toString()),
                            spell.apply(project.directory().toString()))
                    .replace(
                            spell.apply(slot.directory()
                                    .resolve(DefaultTarget.DIALECT)
                                    .toString()),
                            spell.apply(String.valueOf(project.profile().file().getParent())));
        }
        return cleaned;
    }

    /** A mirror's manifest without DVT's macros, and with the hooks as the user wrote them. */
    ObjectNode readManifest(Path file) {
        if (!(DbtJson.read(file) instanceof ObjectNode manifest)) {
            throw new DvtException(
                    ErrorCode.DBT_FAILED, "Cannot read the manifest, dbt left none", "see dbt.log in the log folder");
        }
        manifest.withObjectProperty("macros")
                .removeIf(
                        macro -> macro.path("original_file_path").asText().startsWith(MirrorFiles.MACRO_FOLDER + "/"));
        for (JsonNode node : manifest.path("nodes")) {
            if (node instanceof ObjectNode hook && new ManifestNode(node).is("operation")) {
                hook.put("raw_code", MirrorFiles.unguard(hook.path("raw_code").asText()));
                if (hook.at("/depends_on/macros") instanceof ArrayNode macros) {
                    macros.removeIf(macro -> !manifest.path("macros").has(macro.asText()));
                }
            }
        }
        return manifest;
    }

    /** The form in which the cache holds a manifest, so that a run can add its own metadata without parsing it. */
    String withoutMetadata(ObjectNode manifest) {
        manifest.remove("metadata");
        return publicText(manifest);
    }

    /** Everything that one dbt process left. */
    void publishAll(Path artifacts) {
        for (Path file : Disk.walk(artifacts)) {
            String name = artifacts.relativize(file).toString();
            if (name.equals(MANIFEST)) {
                writeJson(name, publicText(readManifest(file)));
            } else if (name.endsWith(".json") && !name.contains("/")) {
                writeJson(name, project.redact(publicText(Disk.readText(file))));
            } else if (!name.equals("graph.gpickle")) {
                Disk.write(project.targetDirectory().resolve(name), Disk.read(file));
            }
        }
    }

    /** The SQL that a batch compiled and ran. Its hooks were switched off, so theirs is left out. */
    void publishSql(Path artifacts) {
        for (Path file : Disk.walk(artifacts)) {
            Path name = artifacts.relativize(file);
            if (name.getNameCount() > 1 && !name.toString().contains(Layout.FILE + "/hooks/")) {
                Disk.write(project.targetDirectory().resolve(name), Disk.read(file));
            }
        }
    }

    void writeCompiled(Resource model, String sql) {
        compiledCode.put(model.id(), sql);
        String packageName = model.id().split("\\.", -1)[1];
        // The generic tests of one YAML file have a folder of that name.
        String path = (model.file().matches(".*\\.ya?ml")
                        ? model.file() + "/" + Naming.hash(model.id()) + ".sql"
                        : model.file())
                .replaceFirst("^" + Snapshot.PACKAGES + "/[^/]+/|^(\\.\\./)+|^/", "");
        Disk.write(
                project.targetDirectory()
                        .resolve("compiled")
                        .resolve(packageName)
                        .resolve(path),
                sql);
    }

    /** Of the federated models compiled so far, by unique id. */
    Map<String, String> compiledCode() {
        return compiledCode;
    }

    /** @param compiled code to add to the nodes, by unique id, at the cost of parsing the manifest */
    void writeManifest(byte[] withoutMetadata, JsonNode metadata, Map<String, String> compiled) {
        byte[] body = withoutMetadata;
        if (!compiled.isEmpty()) {
            JsonNode manifest = DbtJson.parse(new String(body, UTF_8));
            compiled.forEach((id, code) -> {
                if (manifest.path("nodes").path(id) instanceof ObjectNode node) {
                    node.put("compiled", true).put("compiled_code", code);
                }
            });
            body = Json.write(manifest).getBytes(UTF_8);
        }
        byte[] head = ("{\"metadata\":" + Json.write(metadata) + ",").getBytes(UTF_8);
        byte[] whole = Arrays.copyOf(head, head.length + body.length - 1);
        System.arraycopy(body, 1, whole, head.length, body.length - 1);
        write(MANIFEST, whole);
    }

    void writeJson(String name, String text) {
        write(name, text.getBytes(UTF_8));
    }

    private void write(String name, byte[] json) {
        if (project.invocation().isOn(Flag.WRITE_JSON, true)) {
            Disk.write(project.targetDirectory().resolve(name), json);
        }
    }

    private String publicText(JsonNode manifest) {
        return publicText(Json.write(manifest));
    }

    private String publicText(String json) {
        String text = clean(json).replace(MirrorFiles.OWN_PREFIX, "");
        return MirrorFiles.OUTPUT_MARK.matcher(text).replaceAll("");
    }
}
