package dev.dvt.federation.connector;

import dev.dvt.federation.names.Relation;
import java.util.List;
import java.util.regex.Pattern;

/** A user's SQL around a load, in the target's dialect. Each text may hold several statements, and may return rows. */
public record Hooks(List<String> before, List<String> after) {
    public static final Hooks NONE = new Hooks(List.of(), List.of());

    /** Whether a post-hook writes to the relation, so that its rows are not final before it is published. */
    public boolean changeRowsOf(Relation relation) {
        Pattern write = Pattern.compile(
                "(?i)\\b(update|delete\\s+from|(insert|merge|replace)\\s+into|truncate(\\s+table)?)\\s+(\\S*\\W)?"
                        + Pattern.quote(relation.name()) + "\\b");
        return after.stream().anyMatch(hook -> write.matcher(hook).find());
    }
}
