package dev.dvt.cli;

import dev.dvt.federation.connector.Connector;
import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.error.ErrorCode;
import dev.dvt.project.Asset;
import dev.dvt.project.BaseViews;
import dev.dvt.project.Inventory;
import dev.dvt.project.Project;
import dev.dvt.project.Sheet;
import dev.dvt.project.SourceGenerator;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** {@code generate-sources} and {@code generate-base-views}, which write a project's files from its outputs' catalogs. */
final class GenerateCommand {
    private GenerateCommand() {}

    static int sources(Command command) {
        command.takeStore();
        Words words = command.words();
        boolean overwrite = words.takeFlag("--overwrite");
        Optional<String> schema = words.takeTyped("--schema");
        Optional<String> name = words.takeTyped("--name");
        Optional<String> named = words.takeOperand();
        try (Workspace workspace = command.open("generate-sources")) {
            Project project = workspace.project();
            Console console = command.console();
            String output =
                    named.orElseGet(() -> project.profile().defaultOutput().name());
            Connector connector = workspace.bench().connections().connector(output);
            return Interrupts.cancelling(step -> {
                Optional<Path> file = new SourceGenerator(
                                Inventory.take(project, console::dbt, step), output, schema.orElse(null), name)
                        .write(connector, overwrite, step);
                step.notes().forEach(note -> console.info("Note", Sheet.visible(project.redact(note))));
                console.info(
                        "Note",
                        file.map(written -> "Wrote " + project.directory().relativize(written))
                                .orElse("Wrote nothing, as "
                                        + schema.map(given -> "schema " + given + " of ")
                                                .orElse("") + output + " has no table that the project lacks"));
                return 0;
            });
        }
    }

    static int baseViews(Command command) {
        boolean overwrite = command.words().takeFlag("--overwrite");
        try (Workspace workspace = command.open("generate-base-views")) {
            Project project = workspace.project();
            Console console = command.console();
            return Interrupts.cancelling(step -> {
                Inventory inventory = Inventory.take(project, console::dbt, step);
                List<Asset> sources =
                        inventory.sources().stream().filter(Asset::isSelected).toList();
                if (sources.isEmpty()) {
                    throw new DvtException(
                            ErrorCode.EMPTY_SELECTION,
                            "Cannot write base views, no source is declared or selected",
                            "run dvt generate-sources OUTPUT first, or select as in -s source:NAME");
                }
                BaseViews views = new BaseViews(inventory, workspace.bench().connections());
                int exitCode = 0;
                for (Asset source : sources) {
                    try {
                        BaseViews.Outcome outcome = views.write(source, overwrite, step);
                        Path file = project.directory().relativize(outcome.file());
                        console.info("Note", outcome.written() ? "Wrote " + file : "Kept " + file + ", which exists");
                    } catch (DvtException failure) {
                        command.report(failure, source, step);
                        exitCode = 1;
                    }
                }
                return exitCode;
            });
        }
    }
}
