package dev.dvt.federation.connector;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A table that stands on a target, as far as its catalog tells.
 *
 * @param publication null if DVT has not published to it
 */
public record Standing(
        List<Landed.Declared> columns, @Nullable Publication publication) {}
