package dev.dvt.project;

import dev.dvt.federation.store.Json;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A profiles.yml with one output, for dbt. Its secrets are in the process's environment and never in the file. */
final class GeneratedProfile {
    private final Map<String, String> variables = new HashMap<>();
    private final Secrets secrets;
    private final List<String> arguments;

    GeneratedProfile(Path directory, Profile profile, String target, Map<String, Object> fields, Secrets secrets) {
        this.secrets = secrets;
        Map<String, Object> document = new LinkedHashMap<>();
        if (!profile.legacyFlags().isEmpty()) {
            document.put("config", profile.legacyFlags());
        }
        document.put(profile.name(), Map.of("target", target, "outputs", Map.of(target, conceal("", fields))));
        Disk.write(directory.resolve(Profile.FILE), Json.write(document));
        arguments = List.of("--profiles-dir", directory.toString(), "--profile", profile.name(), "--target", target);
    }

    List<String> arguments() {
        return arguments;
    }

    Map<String, String> variables() {
        return variables;
    }

    private @Nullable Object conceal(String field, @Nullable Object value) {
        if (value instanceof Map<?, ?>) {
            Map<String, @Nullable Object> fields = new LinkedHashMap<>();
            Yamls.map(value).forEach((key, entry) -> fields.put(key, conceal(key, entry)));
            return fields;
        }
        if (value instanceof List<?> list) {
            return list.stream().map(entry -> conceal(field, entry)).toList();
        }
        if (value == null || value instanceof Boolean) {
            return value;
        }
        String text = value.toString();
        boolean secret = secrets.inspect(field, text);
        if (!secret && !Templates.hasJinja(text)) {
            return value;
        }
        // dbt masks a secret variable's value all through its output, which a password like "test" would garble.
        String prefix = secret && !Secrets.isCommonWord(text) ? Secrets.VARIABLE_PREFIX + "_DVT_" : "DVT_FIELD_";
        String variable = prefix + variables.size();
        variables.put(variable, text);
        return "{{ env_var('" + variable + "') }}";
    }
}
