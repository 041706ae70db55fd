package dev.dvt.project;

import dev.dvt.federation.error.ErrorCode;
import java.math.BigDecimal;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The Jinja that dbt allows in profiles.yml and dbt_project.yml. A failure is an IllegalArgumentException whose message
 * quotes neither the template nor a variable's value.
 */
record Templates(Map<String, String> environment, Map<String, Object> vars) {
    /** Nearly every template has this form, which needs no template engine. */
    private static final Pattern LONE_VARIABLE =
            Pattern.compile("\\{\\{\\s*env_var\\(\\s*(['\"])(\\w+)\\1\\s*(?:,\\s*(['\"])([^'\"\\\\]*)\\3\\s*)?\\)"
                    + "\\s*(?:\\|\\s*(?:as_number|as_bool|as_text)\\s*)?}}");

    private static final Pattern LAST_FILTER =
            Pattern.compile("\\{\\{(?:(?!}}).)*\\|\\s*(as_number|as_bool|as_native|int|float)\\s*}}", Pattern.DOTALL);

    static boolean hasJinja(String text) {
        return text.contains("{{") || text.contains("{%") || text.contains("{#");
    }

    /** Text, or the number or truth value that the template's last filter asks for. */
    Object render(String template) {
        if (!hasJinja(template)) {
            return template;
        }
        Matcher lone = LONE_VARIABLE.matcher(template);
        String text = lone.matches() ? variable(lone.group(2), lone.group(4)) : JinjaEngine.render(template, this);
        Matcher filter = LAST_FILTER.matcher(template.strip());
        return filter.matches() ? convert(text.strip(), filter.group(1)) : text;
    }

    String variable(String name, @Nullable String otherwise) {
        String value = environment.getOrDefault(name, otherwise);
        if (value == null) {
            throw new IllegalArgumentException("an environment variable is not set: " + name);
        }
        return value;
    }

    private static Object convert(String text, String filter) {
        boolean isNumber = text.matches("-?\\d+(\\.\\d+)?");
        boolean isTruth = text.toLowerCase(Locale.ROOT).matches("true|false");
        if (isNumber && !filter.equals("as_bool")) {
            return new BigDecimal(text);
        }
        if (isTruth && (filter.equals("as_bool") || filter.equals("as_native"))) {
            return Boolean.valueOf(text);
        }
        if (filter.equals("as_native")) {
            return text.startsWith("[") || text.startsWith("{") ? structure(text) : text;
        }
        throw new IllegalArgumentException("a value does not suit its filter: " + filter);
    }

    private static Object structure(String text) {
        return Yamls.load("value: " + text, "a value marked as_native", ErrorCode.INVALID_PROFILE)
                .getOrDefault("value", text);
    }
}
