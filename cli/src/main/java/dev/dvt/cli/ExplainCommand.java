package dev.dvt.cli;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dvt.activities.Failure;
import dev.dvt.activities.SourceShapes;
import dev.dvt.federation.connector.Step;
import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.error.ErrorCode;
import dev.dvt.federation.model.Model;
import dev.dvt.federation.pipeline.Explanation;
import dev.dvt.federation.pipeline.Preparation;
import dev.dvt.federation.pipeline.Workbench;
import dev.dvt.federation.store.Json;
import dev.dvt.project.Node;
import dev.dvt.project.PreparedRun;
import dev.dvt.project.Project;
import java.time.Instant;
import java.util.Set;
import java.util.UUID;

/** {@code explain}: how {@code dvt run} with the same flags would build each federated model. */
final class ExplainCommand {
    private final Project project;
    private final Workbench bench;
    private final Console console;
    private final boolean asJson;
    private final ObjectMapper json = Json.MAPPER.copy().setPropertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE);
    private final Instant clock = Instant.now();

    private ExplainCommand(Workspace workspace, Console console, boolean asJson) {
        project = workspace.project();
        bench = workspace.bench();
        this.console = console;
        this.asJson = asJson;
    }

    static int run(Command command) {
        String output = command.words().takeValue("--output").orElse("text");
        if (!Set.of("text", "json").contains(output)) {
            throw Words.usage("Cannot explain in this form: " + output, "use --output text or --output json");
        }
        try (Workspace workspace = command.open("run")) {
            return Interrupts.cancelling(
                    new ExplainCommand(workspace, command.console(), output.equals("json"))::explain);
        }
    }

    private int explain(Step step) {
        ObjectNode document = json.createObjectNode();
        ArrayNode models = document.putArray("models");
        boolean failed = false;
        try (PreparedRun run = project.prepare(
                UUID.randomUUID().toString(), clock, Set.of(), new SourceShapes(bench, step), _ -> {}, step)) {
            for (Node node : run.nodes().stream().filter(Node::federated).toList()) {
                ObjectNode entry = models.addObject().put("name", node.name()).put("unique_id", node.uniqueId());
                try {
                    Model model =
                            new Preparation(bench, node.uniqueId(), step).preview(run.recipe(node.uniqueId(), step));
                    Explanation explanation = Explanation.of(bench, model, clock, step);
                    entry.setAll(json.<ObjectNode>valueToTree(explanation));
                    show(new ExplanationText(explanation).of(node.name()));
                } catch (DvtException failure) {
                    step.throwIfCancelled();
                    if (failure.code() == ErrorCode.TABLE_NOT_FOUND
                            && !node.waitsFor().isEmpty()) {
                        entry.put("unplanned", failure.getMessage());
                        show(node.name() + "\n  No plan until its parents are built. " + failure.getMessage() + "\n");
                        continue;
                    }
                    String message = Failure.of(failure, project::redact).describe(" in model " + node.name());
                    entry.put("error", message);
                    show(message + "\n");
                    failed = true;
                }
            }
        }
        if (asJson) {
            console.data(project.redact(document.toPrettyString()));
        } else if (models.isEmpty()) {
            console.data("No federated model is selected, so dbt would build everything");
        }
        return failed ? 1 : 0;
    }

    private void show(String text) {
        if (!asJson) {
            console.data(project.redact(text));
        }
    }
}
