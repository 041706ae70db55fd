package dev.dvt.federation.names;

import org.jspecify.annotations.Nullable;

/** A table's name on its engine, spelled exactly as stored. A missing part means the output's own. */
public record Relation(@Nullable String database, @Nullable String schema, String name) {
    /** The name for messages, never for SQL. */
    @Override
    public String toString() {
        return schema == null ? name : schema + "." + name;
    }
}
