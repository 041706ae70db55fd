package dev.dvt.activities;

import dev.dvt.project.DbtListener;
import java.util.List;
import dev.dvt.federation.pipeline.LocalCode;
import dev.dvt.federation.model.Model;
import java.nio.file.Path;
import dev.dvt.project.Project;
import dev.dvt.project.PythonModels;
import dev.dvt.federation.model.Seed;
import dev.dvt.connectors.seeds.SeedFiles;
import dev.dvt.federation.connector.SourceTable;
import dev.dvt.federation.connector.Step;
import dev.dvt.federation.connector.Target;

/** The seeds and Python models of a run's project. */
record ProjectCode(Project project, SeedFiles seeds, DbtListener listener) implements LocalCode {
    @Override
    public SourceTable seed(Seed seed, Target target, Step step) {
        return seeds.open(project.seedFile(seed.file()), seed, (name, declaration) -> target.declare(name, declaration, step), step);
    }

    @Override
    public String runPython(Model model, List<String> inputs, Path scratch, Step step) {
        return new PythonModels(project, listener).run(model, inputs, scratch, step);
    }
}
