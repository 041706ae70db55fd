package dev.dvt.federation.connector;

import java.util.List;

/** A user's SQL around a load, in the target's dialect. Each text may hold several statements, and may return rows. */
public record Hooks(List<String> before, List<String> after) {
    public static final Hooks NONE = new Hooks(List.of(), List.of());
}
