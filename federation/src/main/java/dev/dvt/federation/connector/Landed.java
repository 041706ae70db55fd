package dev.dvt.federation.connector;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A table as its target reports it.
 *
 * @param publication null if DVT has not published to it
 */
public record Landed(
        List<Declared> columns, long rows, @Nullable Publication publication) {
    public record Declared(String name, String declaration) {}
}
