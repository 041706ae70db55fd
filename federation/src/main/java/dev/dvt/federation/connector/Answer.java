package dev.dvt.federation.connector;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the last of some statements gave, for people to read.
 *
 * @param columns empty if it was no query
 * @param rows each value as the engine spells it
 * @param truncated whether there were more rows than were asked for
 * @param changed how many rows it changed; -1 where that does not apply
 */
public record Answer(List<String> columns, List<List<@Nullable String>> rows, boolean truncated, long changed) {}
