package dev.dvt.federation.pipeline;

import dev.dvt.federation.connector.SourceTable;
import dev.dvt.federation.connector.Step;
import dev.dvt.federation.connector.Target;
import dev.dvt.federation.model.Model;
import dev.dvt.federation.model.Seed;
import java.nio.file.Path;
import java.util.List;

/** What only a process that holds the project's files can do. */
public interface LocalCode {
    /** For commands that run neither seeds nor Python. */
    LocalCode NONE = new LocalCode() {
        @Override
        public SourceTable seed(Seed seed, Target target, Step step) {
            throw new IllegalStateException(seed.file());
        }

        @Override
        public String runPython(Model model, List<String> inputs, Path scratch, Step step) {
            throw new IllegalStateException(model.file());
        }
    };

    SourceTable seed(Seed seed, Target target, Step step);

    /**
     * Runs a Python model, and gives a DuckDB query over its result.
     *
     * @param inputs a DuckDB query for each of the model's inputs
     * @param scratch an empty folder for the result
     */
    String runPython(Model model, List<String> inputs, Path scratch, Step step);
}
