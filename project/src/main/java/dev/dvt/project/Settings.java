package dev.dvt.project;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The contents of dvt_project.yml.
 *
 * @param memoryLimit {@code federation_memory_limit}, in DuckDB's spelling, such as {@code 2GB}
 * @param notes what to tell the user about keys that have no effect
 */
public record Settings(boolean direct, @Nullable String memoryLimit, List<String> notes) {}
