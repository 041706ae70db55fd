package dev.dvt.project;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.dvt.federation.names.Naming;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.yaml.snakeyaml.DumperOptions;
import org.yaml.snakeyaml.Yaml;

/** Spells a name from a catalog so that it stays that text in the files that DVT writes for a project. */
final class Verbatim {
    /** Short enough for every engine, and for the suffixes of dbt's temporary relations. */
    private static final int MAX_NAME_BYTES = 50;

    private static final Pattern JINJA = Pattern.compile("\\{[{%#]|\\p{Cntrl}");
    private static final Pattern BARE_YAML =
            Pattern.compile("(?!(?i:y|n|yes|no|on|off|true|false|null)$)[A-Za-z_]\\w*");

    private Verbatim() {}

    /** A string literal within a Jinja expression. */
    static String jinjaString(String text) {
        return text.codePoints()
                .mapToObj(point -> Character.isISOControl(point) || "\\'{}".indexOf(point) >= 0
                        ? "\\x%02x".formatted(point)
                        : Character.toString(point))
                .collect(joining("", "'", "'"));
    }

    /** What renders as the text. */
    static String jinja(String text) {
        return JINJA.matcher(text).find() ? "{{ " + jinjaString(text) + " }}" : text;
    }

    /** A scalar of a YAML file whose values dbt renders. */
    static String yaml(String text) {
        if (BARE_YAML.matcher(text).matches()) {
            return text;
        }
        DumperOptions options = new DumperOptions();
        options.setDefaultScalarStyle(DumperOptions.ScalarStyle.DOUBLE_QUOTED);
        options.setNonPrintableStyle(DumperOptions.NonPrintableStyle.ESCAPE);
        options.setSplitLines(false);
        return new Yaml(options).dump(jinja(text)).strip();
    }

    /** A name for a node and its file: lower-case letters, digits and underscores, and short. */
    static String plainName(String text) {
        String plain = text.toLowerCase(Locale.ROOT).replaceAll("[^\\p{L}\\p{Nd}_]+", "_");
        if (plain.getBytes(UTF_8).length <= MAX_NAME_BYTES) {
            return plain.isEmpty() ? "_" : plain;
        }
        String suffix = "_" + Naming.hash(text).substring(0, 6);
        while ((plain + suffix).getBytes(UTF_8).length > MAX_NAME_BYTES) {
            plain = plain.substring(0, plain.offsetByCodePoints(plain.length(), -1));
        }
        return plain + suffix;
    }

    /** A different plain name for each text. One that is plain already keeps its name, if that is not taken. */
    static Map<String, String> plainNames(List<String> texts, Set<String> taken) {
        Set<String> used = new HashSet<>(taken);
        Map<String, String> names = new HashMap<>();
        for (String text : texts.stream()
                .sorted(Comparator.comparing(each -> !plainName(each).equals(each)))
                .toList()) {
            String name = plainName(text);
            for (int number = 2; !used.add(name); number++) {
                name = plainName(text + "_" + number);
            }
            names.put(text, name);
        }
        return names;
    }
}
