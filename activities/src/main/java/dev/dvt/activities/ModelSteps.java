package dev.dvt.activities;

import dev.dvt.federation.connector.Step;
import dev.dvt.federation.model.Model;
import dev.dvt.federation.pipeline.ModelPipeline;
import dev.dvt.federation.planner.Plan;
import dev.dvt.project.Node;
import dev.dvt.project.NodeResult;
import dev.dvt.workflows.ModelActivities;
import dev.dvt.workflows.ModelRef;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** The activities of a federated model, each one call into its {@link ModelPipeline}. */
public record ModelSteps(Function<String, RunSession> sessions) implements ModelActivities {
    @Override
    public void compile(ModelRef model) {
        RunSession session = session(model);
        runner(model, "compile").run(step -> {
            session.ledger().begin(model.id());
            session.emit(new RunEvent.ModelStarted(model.id()));
            pipeline(model).compile(() -> session.prepared(step).compile(model.id(), step));
        });
    }

    @Override
    public Route decompose(ModelRef model) {
        return runner(model, "decompose").call(step -> {
            Plan plan = pipeline(model).decompose(step);
            Model compiled = pipeline(model).model();
            LoggerFactory.getLogger(ModelSteps.class)
                    .info(
                            "{} takes {}",
                            model.id(),
                            plan.direct() != null
                                    ? "the direct path"
                                    : "the standard pipeline, because " + plan.whyNotDirect());
            List<Input> inputs = IntStream.range(0, plan.reads().size())
                    .filter(input -> !plan.reads().get(input).wanted().isEmpty())
                    .mapToObj(input ->
                            new Input(input, compiled.inputs().get(input).label()))
                    .toList();
            return new Route(
                    plan.direct() != null,
                    plan.whyNotDirect(),
                    inputs,
                    compiled.target().toString());
        });
    }

    @Override
    public boolean transfer(ModelRef model) {
        return runner(model, "transfer").call(pipeline(model)::transfer);
    }

    @Override
    public void extract(ModelRef model, int input) {
        String label = pipeline(model).model().inputs().get(input).label();
        runner(model, "extract " + label).run(step -> pipeline(model).extract(input, step));
    }

    @Override
    public void ingest(ModelRef model) {
        runner(model, "ingest").run(pipeline(model)::ingest);
    }

    @Override
    public void compute(ModelRef model) {
        runner(model, "compute").run(pipeline(model)::compute);
    }

    @Override
    public void load(ModelRef model) {
        runner(model, "load").run(pipeline(model)::load);
    }

    @Override
    public long verify(ModelRef model) {
        long rows = runner(model, "verify").call(pipeline(model)::verify);
        end(model, NodeResult.SUCCESS, "SELECT " + rows, rows);
        return rows;
    }

    @Override
    public void recordFailure(ModelRef model, String code, String message) {
        RunSession session = session(model);
        Node node = session.prepared(new Step()).nodes().stream()
                .filter(each -> each.uniqueId().equals(model.id()))
                .findFirst()
                .orElseThrow();
        String where = " in model " + node.name() + " (" + node.file() + ")";
        end(model, NodeResult.ERROR, session.ledger().failure(code, message).describe(where), null);
    }

    private void end(ModelRef model, String status, String message, @Nullable Long rows) {
        RunSession session = session(model);
        long began = session.ledger().begin(model.id());
        NodeResult result = new NodeResult(
                model.id(), status, message, began, (System.currentTimeMillis() - began) / 1000.0, rows, null);
        session.emit(new RunEvent.NodeEnded(result));
        session.ledger().record(result);
        session.forget(model);
    }

    private StepRunner runner(ModelRef model, String step) {
        return new StepRunner(session(model), model.id(), step);
    }

    private ModelPipeline pipeline(ModelRef model) {
        return session(model).pipeline(model);
    }

    private RunSession session(ModelRef model) {
        return sessions.apply(model.run());
    }
}
