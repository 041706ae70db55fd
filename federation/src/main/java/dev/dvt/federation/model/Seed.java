package dev.dvt.federation.model;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * How a seed's file is read.
 *
 * @param file its path from the project's folder
 * @param delimiter null unless the seed sets one
 * @param columnTypes declarations in the target's dialect, by the column's name in the file or once it is cased
 */
public record Seed(String file, @Nullable String delimiter, Casing casing, Map<String, String> columnTypes) {
    public enum Casing {
        SNAKE,
        SOURCE,
        LOWER,
        UPPER
    }
}
