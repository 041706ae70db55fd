package dev.dvt.project;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** What the bare text of a project proves without dbt. Wherever it is in doubt, it gives the costlier answer. */
final class TextScan {
    private static final Pattern VARIABLE =
            Pattern.compile("\\benv_var\\b(?:\\(\\s*\\\\?['\"]+(\\w+)\\\\?['\"]+\\s*[,)])?");
    private static final Pattern FEDERATED =
            Pattern.compile("(?i)\\b(f|federated|federation)[_-]?(table|incremental)\\b");
    private static final Pattern KEY = Pattern.compile("\\b([A-Za-z_]{5,15})['\"]?\\s*(?::|=(?!=))");
    private static final Pattern CONFIGURES = Pattern.compile("\\bconfig\\s*(\\(|\\.set)");
    private static final List<String> PLACING_KEYS = List.of("connection", "target", "column_casing");

    private TextScan() {}

    /** The environment variables that the texts can read; null if they work out a name as they go. */
    static @Nullable List<String> variables(Snapshot snapshot, String... others) {
        List<String> texts = new ArrayList<>(List.of(others));
        snapshot.files().values().forEach(content -> texts.add(new String(content, UTF_8)));
        Set<String> names = new TreeSet<>();
        for (String text : texts) {
            for (Matcher use = VARIABLE.matcher(text); use.find(); ) {
                if (use.group(1) == null) {
                    return null;
                }
                names.add(use.group(1));
            }
        }
        return List.copyOf(names);
    }

    /** Whether no node can be federated or foreign, so that dbt can be given the project as it is. */
    static boolean provesStandard(Snapshot snapshot, Invocation invocation) {
        String vars = invocation.value(Flag.VARS).orElse("");
        if (!snapshot.placeholders().isEmpty()
                || (!snapshot.seeds().isEmpty() && List.of("seed", "build").contains(invocation.verb()))
                || invocation.value(Flag.VERIFY).isPresent()
                || FEDERATED.matcher(vars).find()
                || hasPlacingKey(vars)
                || invocation.environment().values().stream().anyMatch(FEDERATED.asMatchPredicate())) {
            return false;
        }
        for (Map.Entry<String, byte[]> file : snapshot.files().entrySet()) {
            if (!isStandard(Snapshot.extension(file.getKey()), new String(file.getValue(), UTF_8))) {
                return false;
            }
        }
        return true;
    }

    /** False where a federated SQL model is unlikely. */
    static boolean mentionsFederation(Snapshot snapshot) {
        return snapshot.files().values().stream()
                .anyMatch(
                        content -> FEDERATED.matcher(new String(content, UTF_8)).find());
    }

    private static boolean isStandard(String extension, String text) {
        if (extension.equals("md") || extension.equals("csv")) {
            return true;
        }
        boolean holdsSettings =
                extension.matches("ya?ml") || CONFIGURES.matcher(text).find();
        return !extension.equals("py") && !FEDERATED.matcher(text).find() && !(holdsSettings && hasPlacingKey(text));
    }

    private static boolean hasPlacingKey(String text) {
        return KEY.matcher(text)
                .results()
                .map(key -> key.group(1))
                .distinct()
                .anyMatch(key -> PLACING_KEYS.contains(key)
                        || Spelling.nearMiss(key, PLACING_KEYS).isPresent());
    }
}
