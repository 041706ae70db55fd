package dev.dvt.project;

import java.util.Comparator;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The secrets met so far, and their removal from text. Thread-safe. */
final class Secrets {
    static final String VARIABLE_PREFIX = "DBT_ENV_SECRET";

    private static final String MASK = "*****";
    private static final Pattern SECRET_FIELD = Pattern.compile(
            "(?i)pass|pwd|key|.*(password|passwd|passphrase|secret|token|credentials|authorization|connection_string"
                    + "|private_key|private_key_id|access_key|access_key_id|account_key|api_?key|key_id)");
    private static final Pattern EMBEDDED =
            Pattern.compile("(?i)://[^/:@\\s]*:([^@\\s]+)@|(?:password|pwd|token|secret|sig|key)=('[^']+'|[^\\s;&]+)");
    private static final Pattern COMMON_WORD = Pattern.compile("[a-z]{1,8}|.{1,5}");
    private static final Comparator<String> LONGEST_FIRST =
            Comparator.comparingInt(String::length).reversed().thenComparing(Comparator.naturalOrder());

    private final Set<String> anywhere = new ConcurrentSkipListSet<>(LONGEST_FIRST);
    private final Set<String> words = new ConcurrentSkipListSet<>(LONGEST_FIRST);

    Secrets(Map<String, String> environment) {
        environment.forEach((name, value) -> {
            if (name.startsWith(VARIABLE_PREFIX) && !value.isBlank()) {
                maskAnywhere(value);
            }
        });
    }

    /**
     * Whether a password is one such as {@code test} or {@code postgres}. Masking it everywhere would wreck ordinary
     * text, and give it away to anyone who knows what that text says.
     */
    static boolean isCommonWord(String secret) {
        return COMMON_WORD.matcher(secret).matches();
    }

    /** Remembers whatever is secret in a field of an output, and says whether anything is. */
    boolean inspect(String field, String value) {
        if (value.isBlank()) {
            return false;
        }
        boolean found = SECRET_FIELD.matcher(field).matches();
        if (found) {
            add(value);
        }
        for (Matcher embedded = EMBEDDED.matcher(value); embedded.find(); found = true) {
            add(embedded.group(embedded.group(1) == null ? 2 : 1));
        }
        return found || anywhere.stream().anyMatch(value::contains);
    }

    String redact(String text) {
        String redacted = text;
        for (String secret : anywhere) {
            redacted = redacted.replace(secret, MASK);
        }
        for (String word : words) {
            if (redacted.contains(word)) {
                String quoted = Pattern.quote(word);
                redacted = redacted.replaceAll(
                                "((?i:pass|password|pwd|token|secret|key)\\W{1,4})" + quoted + "(?!\\w)", "$1" + MASK)
                        .replaceAll(":" + quoted + "@", ":" + MASK + "@");
            }
        }
        return redacted;
    }

    private void add(String secret) {
        if (isCommonWord(secret)) {
            words.add(secret);
        } else {
            maskAnywhere(secret);
        }
    }

    private void maskAnywhere(String secret) {
        anywhere.add(secret);
        anywhere.add(DbtJson.escape(secret));
    }
}
