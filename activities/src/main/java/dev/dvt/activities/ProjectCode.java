package dev.dvt.activities;

import dev.dvt.connectors.OpenConnections;
import dev.dvt.federation.connector.SourceTable;
import dev.dvt.federation.connector.Step;
import dev.dvt.federation.connector.Target;
import dev.dvt.federation.model.Model;
import dev.dvt.federation.model.Seed;
import dev.dvt.federation.pipeline.LocalCode;
import dev.dvt.project.DbtListener;
import dev.dvt.project.Project;
import dev.dvt.project.PythonModels;
import java.nio.file.Path;
import java.util.List;

/** The seeds and Python models of a run's project. */
record ProjectCode(Project project, OpenConnections connections, DbtListener listener) implements LocalCode {
    @Override
    public SourceTable seed(Seed seed, Target target, Step step) {
        return connections.seed(project.seedFile(seed.file()), seed, target, step);
    }

    @Override
    public String runPython(Model model, List<String> inputs, Path scratch, Step step) {
        return new PythonModels(project, listener).run(model, inputs, scratch, step);
    }
}
