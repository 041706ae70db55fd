package dev.dvt.activities;

import dev.dvt.federation.compute.Verdict;
import dev.dvt.federation.connector.Delta;
import dev.dvt.federation.connector.Step;
import dev.dvt.federation.error.ErrorCode;
import dev.dvt.federation.model.Code;
import dev.dvt.federation.model.Increment;
import dev.dvt.federation.model.Model;
import dev.dvt.federation.names.Naming;
import dev.dvt.federation.pipeline.ModelPipeline;
import dev.dvt.federation.pipeline.Preparation;
import dev.dvt.federation.planner.Plan;
import dev.dvt.project.Node;
import dev.dvt.project.NodeResult;
import dev.dvt.workflows.ModelActivities;
import dev.dvt.workflows.ModelRef;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** The activities of a federated model, each one call into its {@link ModelPipeline}. */
public record ModelSteps(Host host) implements ModelActivities {
    /** Failures that the stored plan and extracts would give again, whatever the user has mended since. */
    private static final Set<String> START_OVER = Stream.of(
                    ErrorCode.SOURCE_CHANGED,
                    ErrorCode.INVALID_MODEL_SETTING,
                    ErrorCode.UNREADABLE_VALUE,
                    ErrorCode.INVALID_SQL,
                    ErrorCode.QUERY_FAILED,
                    ErrorCode.UNLANDABLE_VALUE,
                    ErrorCode.SUPERSEDED,
                    ErrorCode.PYTHON_FAILED,
                    ErrorCode.SCHEMA_CHANGED,
                    ErrorCode.DUPLICATE_KEY,
                    ErrorCode.CONTRACT_BROKEN,
                    ErrorCode.TEST_FAILED,
                    ErrorCode.VERIFY_FAILED)
            .map(ErrorCode::id)
            .collect(Collectors.toUnmodifiableSet());

    @Override
    public boolean compile(ModelRef model) {
        return new StepRunner(host, model.id(), "compile").inSession(model.run(), (session, step) -> {
            if (session.ledger().hasResult(model.id())) {
                return false;
            }
            began(session, model);
            if (model.round() == 0) {
                session.emit(new RunEvent.ModelStarted(model.id()));
            }
            session.compile(
                    model,
                    () -> session.prepared(step).sharing(model.id()),
                    () -> new Preparation(session.bench(), model.id(), step)
                            .of(session.prepared(step).recipe(model.id(), step)));
            return true;
        });
    }

    @Override
    public Route decompose(ModelRef model) {
        return call(model, "decompose", (pipeline, step) -> {
            Plan plan = pipeline.decompose(step);
            Model compiled = plan.local(pipeline.model());
            Plan.Direct direct = plan.direct();
            LoggerFactory.getLogger(ModelSteps.class)
                    .info(
                            "{} takes {}",
                            model.id(),
                            plan.direct() != null
                                    ? "the direct path"
                                    : "the standard pipeline, because " + plan.whyNotDirect());
            List<Input> inputs = IntStream.range(0, plan.reads().size())
                    .filter(input -> !plan.reads().get(input).wanted().isEmpty())
                    .mapToObj(input -> new Input(
                            input,
                            compiled.inputs().get(input).label(),
                            plan.awaited(input),
                            direct != null && plan.awaited(direct.input()).contains(input)))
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
        return new StepRunner(host, model.id(), "transfer").inSession(model.run(), (session, step) -> {
            Optional<List<Verdict>> verdicts = session.pipeline(model).transfer(step);
            verdicts.ifPresent(passed -> report(session, model, passed));
            return verdicts.isPresent();
        });
    }

    @Override
    public void extract(ModelRef model, int input) {
        StepRunner runner = new StepRunner(host, model.id(), "extract");
        runner.inSession(model.run(), (session, step) -> {
            ModelPipeline pipeline = session.pipeline(model);
            runner.describe(
                    pipeline.plan().local(pipeline.model()).inputs().get(input).label());
            pipeline.extract(input, step);
            return true;
        });
    }

    @Override
    public void ingest(ModelRef model) {
        run(model, "ingest", ModelPipeline::ingest);
    }

    @Override
    public void compute(ModelRef model) {
        new StepRunner(host, model.id(), "compute").inSession(model.run(), (session, step) -> {
            report(session, model, session.pipeline(model).compute(step));
            return true;
        });
    }

    @Override
    public void load(ModelRef model) {
        run(model, "load", ModelPipeline::load);
    }

    @Override
    public long verify(ModelRef model) {
        return new StepRunner(host, model.id(), "verify").inSession(model.run(), (session, step) -> {
            ModelPipeline pipeline = session.pipeline(model);
            long rows = pipeline.verify(step);
            Model built = pipeline.model();
            if (!(built.traits().code() instanceof Code.Test)) {
                end(session, model, model.id(), NodeResult.SUCCESS, command(built) + " " + rows, rows, null);
            }
            session.forget(model);
            return rows;
        });
    }

    @Override
    public void recordFailure(ModelRef model, String code, String message) {
        new StepRunner(host, model.id(), "record").inSession(model.run(), (session, _) -> {
            if (START_OVER.contains(code)) {
                ModelPipeline.abandon(session.bench(), model.id());
            }
            Node node = Selection.of(session.ledger()).node(model.id());
            String where = " in " + node.resourceType() + " " + node.name() + " (" + node.file() + ")";
            if (!session.ledger().hasResult(model.id())) {
                end(
                        session,
                        model,
                        model.id(),
                        NodeResult.ERROR,
                        session.ledger().failure(code, message).describe(where),
                        null,
                        null);
            }
            session.forget(model);
            return true;
        });
    }

    private static void report(RunSession session, ModelRef model, List<Verdict> verdicts) {
        for (Verdict verdict : verdicts) {
            if (!session.ledger().hasResult(verdict.id())) {
                end(session, model, verdict.id(), verdict.status(), verdict.message(), null, verdict.failures());
            }
        }
    }

    /** When the model first began in this attempt, in milliseconds since 1970. */
    private static long began(RunSession session, ModelRef model) {
        RunLedger ledger = session.ledger();
        return ledger.store()
                .once(ledger.key("began/" + Naming.hash(model.id())), Long.class, _ -> System.currentTimeMillis());
    }

    private static String command(Model model) {
        Increment increment = model.traits().increment();
        if (model.basis() == null || increment == null) {
            return model.traits().code() instanceof Code.SeedFile ? "INSERT" : "SELECT";
        }
        return increment.strategy() == Delta.Strategy.MERGE ? "MERGE" : "INSERT";
    }

    /** @param id the model's, or that of a test that has seen its rows */
    private static void end(
            RunSession session,
            ModelRef model,
            String id,
            String status,
            @Nullable String message,
            @Nullable Long rows,
            @Nullable Long failures) {
        long began = began(session, model);
        NodeResult result = new NodeResult(
                id, status, message, began, (System.currentTimeMillis() - began) / 1000.0, rows, failures);
        session.emit(new RunEvent.NodeEnded(result));
        session.ledger().record(List.of(result));
    }

    private <T> T call(ModelRef model, String name, BiFunction<ModelPipeline, Step, T> body) {
        return new StepRunner(host, model.id(), name)
                .inSession(model.run(), (session, step) -> body.apply(session.pipeline(model), step));
    }

    private void run(ModelRef model, String name, BiConsumer<ModelPipeline, Step> body) {
        call(model, name, (pipeline, step) -> {
            body.accept(pipeline, step);
            return true;
        });
    }
}
