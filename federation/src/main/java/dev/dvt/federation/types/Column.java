package dev.dvt.federation.types;

import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A named, typed column.
 *
 * @param origin how its source declared it, while its values are still the source's own; null once it is computed
 */
public record Column(String name, DataType type, @Nullable Origin origin) {
    /**
     * A type in an engine's own words. A target of the same family declares the column this way again.
     *
     * @param family the engines that share these declarations, as named by their connector
     */
    public record Origin(String family, String declaration) {}

    public Column(String name, DataType type) {
        this(name, type, null);
    }

    public Column named(String other) {
        return new Column(other, type, origin);
    }

    public Optional<String> declarationIn(String family) {
        return origin != null && origin.family().equals(family) ? Optional.of(origin.declaration()) : Optional.empty();
    }
}
