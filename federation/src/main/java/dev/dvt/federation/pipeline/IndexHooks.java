package dev.dvt.federation.pipeline;

import dev.dvt.federation.connector.Index;
import java.util.List;
import java.util.Locale;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Under dbt a rebuilt table has no index, so users write post-hooks that add theirs each time. DVT keeps a table's
 * indexes, and therefore leaves out a statement that asks for one that stands.
 */
record IndexHooks(String table, Supplier<List<Index>> standing) {
    private static final String NAME = "(?:\"[^\"]+\"|`[^`]+`|\\w+)";
    private static final String TABLE = "(?:only\\s+)?(?:" + NAME + "\\.)*(?<table>" + NAME + ")";
    private static final String COLUMNS = "(?:using\\s+\\w+\\s*)?\\((?<columns>.*)\\)";
    private static final Pattern STATEMENT = Pattern.compile("((?:\\s|--.*)*+)((?:[^;']++|'[^']*+')++);?");
    private static final Pattern DROP = Pattern.compile("(?i)\\bdrop\\s+(index|key|constraint|primary)\\b");
    private static final Pattern CREATE =
            Pattern.compile("(?is)create\\s+(?<kind>unique\\s+|)index\\s+(?:concurrently\\s+)?(?:(?<name>" + NAME
                    + ")\\s+)??on\\s+" + TABLE + "\\s*" + COLUMNS);
    private static final Pattern ALTER = Pattern.compile("(?is)alter\\s+table\\s+" + TABLE + "\\s+add\\s+(?<parts>.*)");
    private static final Pattern KEY = Pattern.compile("(?is)(?:constraint\\s+(?<constraint>" + NAME
            + ")\\s+)?(?<kind>primary\\s+key|unique(?:\\s+(?:index|key))?|index|key|check|foreign\\s+key)\\b\\s*(?<name>"
            + NAME + ")?\\s*" + COLUMNS);

    /** Hooks that drop an index look after theirs themselves. */
    List<String> stillDue(List<String> hooks) {
        if (hooks.stream().anyMatch(hook -> DROP.matcher(hook).find())) {
            return hooks;
        }
        return hooks.stream()
                .map(hook -> STATEMENT
                        .matcher(hook)
                        .replaceAll(
                                found -> isDone(found.group(2).strip()) ? "" : Matcher.quoteReplacement(found.group())))
                .filter(hook -> !hook.isBlank())
                .toList();
    }

    private boolean isDone(String statement) {
        Matcher create = CREATE.matcher(statement);
        if (create.matches()) {
            return isOwn(create) && stands(create, create.group("name"));
        }
        Matcher alter = ALTER.matcher(statement);
        return alter.matches()
                && isOwn(alter)
                && Stream.of(alter.group("parts").split("(?i),\\s*add\\s+", -1))
                        .map(KEY::matcher)
                        .allMatch(key -> key.matches()
                                && stands(key, key.group(key.group("constraint") == null ? "name" : "constraint")));
    }

    private boolean isOwn(Matcher statement) {
        return bare(statement.group("table")).equals(bare(table));
    }

    /** An index on expressions, and a constraint with no index, are known by name alone. */
    private boolean stands(Matcher asked, @Nullable String name) {
        String kind = bare(asked.group("kind"));
        String columns = bare(asked.group("columns").replaceAll("(?i)\\s(asc|desc)\\b", ""));
        boolean plain = columns.matches("[\\w,]+") && !kind.matches("check|foreignkey");
        return standing.get().stream().anyMatch(index -> {
            boolean alike = bare(index.columns()).equals(columns) && (index.unique() || !kind.startsWith("unique"));
            if (kind.equals("primarykey")) {
                return index.primary() && alike;
            }
            return name == null ? plain && alike : bare(name).equals(bare(index.name())) && (alike || !plain);
        });
    }

    private static String bare(String names) {
        return names.replaceAll("[\\s\"'`\\[\\]]", "").toLowerCase(Locale.ROOT);
    }
}
