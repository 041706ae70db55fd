package dev.dvt.project;

import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The nearest .env file, which dbt loads without overriding any variable that is set. */
final class DotEnv {
    private static final Pattern ENTRY = Pattern.compile(
            "^[ \\t]*(?:export[ \\t]+)?([^\\s=#]+)[ \\t]*=[ \\t]*"
                    + "(?:'((?:[^'\\\\]++|\\\\.)*+)'|\"((?:[^\"\\\\]++|\\\\.)*+)\"|([^\\r\\n]*))",
            Pattern.MULTILINE | Pattern.DOTALL);
    private static final Pattern REFERENCE = Pattern.compile("\\$\\{([^}:]*)(?::-([^}]*))?}");

    private DotEnv() {}

    static Map<String, String> extend(Map<String, String> environment, Path directory) {
        Map<String, String> extended = new HashMap<>(environment);
        Disk.findUpwards(directory, ".env").ifPresent(file -> {
            Matcher entry = ENTRY.matcher(Disk.readText(file));
            while (entry.find()) {
                if (!environment.containsKey(entry.group(1))) {
                    extended.put(entry.group(1), expand(unquote(entry), extended));
                }
            }
        });
        return extended;
    }

    private static String unquote(Matcher entry) {
        if (entry.group(2) != null) {
            return entry.group(2).replaceAll("\\\\(['\\\\])", "$1");
        }
        if (entry.group(3) != null) {
            return Pattern.compile("\\\\[\\\\'\"nrt]")
                    .matcher(entry.group(3))
                    .replaceAll(
                            escape -> Matcher.quoteReplacement(escape.group().translateEscapes()));
        }
        return entry.group(4).replaceFirst("\\s+#.*", "").strip();
    }

    private static String expand(String value, Map<String, String> known) {
        return REFERENCE
                .matcher(value)
                .replaceAll(reference -> Matcher.quoteReplacement(
                        known.getOrDefault(reference.group(1), Objects.requireNonNullElse(reference.group(2), ""))));
    }
}
