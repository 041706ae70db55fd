package dev.dvt.federation.pipeline;

import static java.util.Objects.requireNonNull;

import dev.dvt.federation.compute.ParquetFile;
import dev.dvt.federation.compute.Result;
import dev.dvt.federation.compute.Verdict;
import dev.dvt.federation.connector.Delta;
import dev.dvt.federation.connector.Hooks;
import dev.dvt.federation.connector.Landing;
import dev.dvt.federation.connector.Load;
import dev.dvt.federation.connector.Publication;
import dev.dvt.federation.connector.Rows;
import dev.dvt.federation.connector.SourceTable;
import dev.dvt.federation.connector.Step;
import dev.dvt.federation.connector.Target;
import dev.dvt.federation.duck.DuckSession;
import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.error.ErrorCode;
import dev.dvt.federation.model.Code;
import dev.dvt.federation.model.Model;
import dev.dvt.federation.model.ModelQuery;
import dev.dvt.federation.names.Naming;
import dev.dvt.federation.planner.Plan;
import dev.dvt.federation.store.LocalFiles;
import dev.dvt.federation.store.Store;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The steps that build one model in one run. Each but ingest leaves a mark in the store and returns at once when it
 * finds that mark, so any of them may be repeated, here or in another process.
 */
public final class ModelPipeline {
    /**
     * One try at building a model.
     *
     * @param attempt counts {@code dvt retry}
     * @param round counts the times that the model has started again after another run overtook it
     */
    public record Turn(String modelId, int attempt, int round) {
        private String name() {
            return Naming.hash(modelId) + "-" + attempt + "-" + round;
        }

        private String key(Workbench bench) {
            return bench.key() + "/compile/" + name();
        }
    }

    /** @param clock in milliseconds since 1970 */
    private record Begun(Model model, String folder, long clock, Sharing sharing) {}

    private record Loaded(Result result, Publication publication) {}

    private static final String DECOMPOSE = "/decompose";
    private static final String COMPUTE = "/compute";
    private static final String LOAD = "/load";
    private static final String VERIFY = "/verify";

    private final Workbench bench;
    private final Store store;
    private final Begun begun;
    private final String key;

    /** What decompose learnt of each input, which saves its first read from asking again. */
    private final Map<Integer, SourceTable> described = new ConcurrentHashMap<>();

    private final String catalog;
    private @Nullable Plan plan;
    private boolean ingested;

    private ModelPipeline(Workbench bench, Begun begun) {
        this.bench = bench;
        this.store = bench.store();
        this.begun = begun;
        this.key = bench.key() + "/" + begun.folder();
        this.catalog = ModelQuery.fresh(begun.model()).catalog();
    }

    /**
     * The compile step. A later attempt at the run takes over the folder of the attempt before it, with all the marks
     * in it, if the model compiles to just the same.
     *
     * @param clock what {@code now()} gives, unless the model resumes
     */
    public static void begin(Workbench bench, Turn turn, Instant clock, Supplier<Model> compiler) {
        begin(bench, turn, clock, () -> Sharing.NONE, compiler);
    }

    /** A model shares no extract that may be older than its own hooks, its watermark, or the run that overtook it. */
    public static void begin(
            Workbench bench, Turn turn, Instant clock, Supplier<Sharing> peers, Supplier<Model> compiler) {
        bench.store().once(turn.key(bench), Begun.class, _ -> {
            Model model = compiler.get();
            boolean alone = turn.round() > 0
                    || model.basis() != null
                    || !model.traits().hooks().before().isEmpty()
                    || !model.traits().outerHooks().before().isEmpty();
            Sharing sharing = alone ? Sharing.NONE : peers.get().in(turn.attempt());
            String latest = latestKey(bench, turn.modelId());
            Begun begun = bench.store()
                    .get(latest, Begun.class)
                    .filter(earlier -> turn.round() == 0 && earlier.model().equals(model))
                    .orElseGet(() -> new Begun(model, turn.name(), clock.toEpochMilli(), sharing));
            bench.store().put(latest, begun);
            return begun;
        });
    }

    /** The pipeline of a turn that has begun. */
    public static ModelPipeline find(Workbench bench, Turn turn) {
        return new ModelPipeline(
                bench, bench.store().mark(turn.key(bench), Begun.class).orElseThrow());
    }

    /** The model, if the turn has compiled it. */
    public static Optional<Model> compiled(Workbench bench, Turn turn) {
        return bench.store().mark(turn.key(bench), Begun.class).map(Begun::model);
    }

    /** Makes the next attempt start the model from the top. */
    public static void abandon(Workbench bench, String modelId) {
        bench.store().delete(latestKey(bench, modelId));
        bench.store().delete(Preparation.hooksKey(bench, modelId));
    }

    private static String latestKey(Workbench bench, String modelId) {
        return bench.key() + "/latest/" + Naming.hash(modelId);
    }

    public Plan decompose(Step step) {
        return store.once(
                key + DECOMPOSE,
                Plan.class,
                _ -> new Decomposition(bench, model(), step)
                        .plan(input -> described.computeIfAbsent(input, _ -> describe(model(), input, step)), clock()));
    }

    /** Verify frees the extracts and the result, so after it only the mark of the load tells. */
    private boolean isComputed() {
        return store.mark(key + COMPUTE, Result.class).isPresent()
                || store.mark(key + LOAD, Loaded.class).isPresent();
    }

    public void extract(int input, Step step) {
        if (isComputed()) {
            return;
        }
        try {
            inputs(step).extract(input, step);
        } catch (DvtException failure) {
            Fallback fallback = new Fallback(bench, model());
            throw Fallback.isPushed(plan(), input) && fallback.helps(failure)
                    ? fallback.startAgain(failure, step)
                    : failure;
        }
    }

    /** Creates views of the extracts in this process's DuckDB, unless they are there. */
    public synchronized void ingest(Step step) {
        if (ingested || isComputed()) {
            return;
        }
        try (DuckSession session = bench.duck().session(step)) {
            ModelQuery query = query();
            String views = query.createSql(inputs(step).queries(session)::get);
            synchronized (bench.duck()) {
                session.execute("ingest the extracts", query.dropSql() + ";" + views);
            }
        }
        ingested = true;
    }

    /** Returns the verdicts of the test that the model is, or of the tests that gate it. */
    public List<Verdict> compute(Step step) {
        Optional<Loaded> loaded = store.mark(key + LOAD, Loaded.class);
        if (loaded.isPresent()) {
            return loaded.get().result().verdicts();
        }
        return store.once(key + COMPUTE, Result.class, folder -> {
                    ingest(step);
                    Path scratch = folder.resolve("python");
                    try (DuckSession session = bench.duck().session(step)) {
                        ModelQuery query = query();
                        query.pinClock(session, clock());
                        ModelQuery run = model().traits().code() instanceof Code.Python
                                ? ModelQuery.fresh(model().reading(
                                                bench.local()
                                                        .runPython(
                                                                model(),
                                                                inputs(step).queries(session),
                                                                scratch,
                                                                step),
                                                List.of()))
                                : query;
                        ParquetFile file = new ParquetFile(folder);
                        Result result =
                                new Computation(bench, key, publisher(), clock(), session, step).run(run, plan(), file);
                        step.addRows(result.rows());
                        step.addBytes(file.bytes());
                        return result;
                    } finally {
                        LocalFiles.deleteTree(scratch);
                        dropViews();
                    }
                })
                .verdicts();
    }

    /** Runs a model that lands nowhere from end to end, and hands its query to the reader. */
    public static <T> T answer(Workbench bench, Model model, Step step, BiFunction<DuckSession, String, T> reader) {
        return answer(bench, model, Instant.now(), step, reader);
    }

    static <T> T answer(
            Workbench bench, Model model, Instant clock, Step step, BiFunction<DuckSession, String, T> reader) {
        ModelPipeline pipeline = new ModelPipeline(
                bench, new Begun(model, "query-" + UUID.randomUUID(), clock.toEpochMilli(), Sharing.NONE));
        try (DuckSession session = bench.duck().session(step)) {
            IntStream.range(0, pipeline.decompose(step).reads().size()).forEach(input -> pipeline.extract(input, step));
            pipeline.ingest(step);
            pipeline.query().pinClock(session, pipeline.clock());
            return reader.apply(session, pipeline.query().select());
        } catch (DvtException failure) {
            if (failure.code() == ErrorCode.PUSHDOWN_FAILED) {
                return answer(bench, model, clock, step, reader);
            }
            throw new ModelQuery(model, pipeline.catalog).inUsersTerms(failure);
        } finally {
            pipeline.release();
            bench.store().delete(pipeline.key);
        }
    }

    /** Frees what ingest holds in this process, for when compute has run elsewhere. */
    public synchronized void release() {
        if (ingested) {
            dropViews();
        }
    }

    private synchronized void dropViews() {
        ingested = false;
        new ModelQuery(model(), catalog).drop(bench.duck());
    }

    public void load(Step step) {
        Model model = model();
        if (model.traits().code() instanceof Code.Test) {
            return;
        }
        surround(
                store.once(key + LOAD, Loaded.class, _ -> {
                    Result result = store.mark(key + COMPUTE, Result.class).orElseThrow();
                    List<String> failed = result.verdicts().stream()
                            .filter(Verdict::failed)
                            .map(verdict -> verdict.id().split("\\.", -1)[2])
                            .toList();
                    if (!failed.isEmpty()) {
                        throw new DvtException(
                                ErrorCode.TEST_FAILED,
                                "Cannot publish " + model.target() + ", its new rows fail: "
                                        + String.join(", ", failed),
                                "mend the data or the model; the table is as it was");
                    }
                    long extractedAt = inputs(step).extractedAt();
                    try (Rows rows = resultFile().rows(bench.duck(), result.columns(), step);
                            Target.Staged staged =
                                    stage(model, result.landings(), result.delta(), extractedAt, rows, step)) {
                        return new Loaded(result, staged.publish());
                    }
                }),
                step);
    }

    private void surround(Loaded loaded, Step step) {
        new Surroundings(bench, model()).finish(key + "/hooks", loaded.result().landings(), step);
    }

    private ParquetFile resultFile() {
        return new ParquetFile(store.files(key + COMPUTE));
    }

    /**
     * The direct path: streams the source into the target, checks the rows there, and publishes.
     *
     * @return the verdicts of the model's tests; empty if the standard pipeline must be taken, as nothing was published
     */
    public Optional<List<Verdict>> transfer(Step step) {
        Optional<Loaded> loaded = store.mark(key + LOAD, Loaded.class);
        if (loaded.isEmpty() && !isComputed()) {
            loaded = stageDirectly(step).flatMap(staged -> checkAndPublish(staged, step));
        }
        loaded.ifPresent(published -> surround(published, step));
        return loaded.map(published -> published.result().verdicts());
    }

    private Optional<Target.Staged> stageDirectly(Step step) {
        Model model = model();
        Plan.Direct direct = requireNonNull(plan().direct());
        Inputs inputs = inputs(step);
        try {
            long startedAt = inputs.extractedAt();
            return Optional.of(inputs.read(
                    direct.input(),
                    direct.read(),
                    step,
                    rows -> stage(model, direct.landings(), direct.delta(), startedAt, rows, step)));
        } catch (RuntimeException thrown) {
            DvtException failure = DvtException.from(thrown);
            Fallback fallback = new Fallback(bench, model);
            if (!fallback.helps(failure)) {
                throw failure;
            }
            step.note("taking the standard pipeline, because the direct path failed with "
                    + failure.code().id());
            if (Fallback.isPushed(plan(), direct.input())) {
                throw fallback.startAgain(failure, step);
            }
            step.survive("The direct path of " + model.name() + " failed", failure);
            return Optional.empty();
        }
    }

    private Optional<Loaded> checkAndPublish(Target.Staged staged, Step step) {
        Plan.Direct direct = requireNonNull(plan().direct());
        try (staged) {
            Optional<List<Verdict>> verdicts = model().checksStagedRows()
                    ? new StagedChecks(bench, model(), direct.landings(), staged.address(), clock(), step).run()
                    : Optional.of(List.of());
            if (verdicts.isEmpty()) {
                step.note("taking the standard pipeline, because the staged rows fail a check");
            }
            return verdicts.map(passed -> store.once(key + LOAD, Loaded.class, _ -> {
                Publication publication = staged.publish();
                return new Loaded(
                        new Result(direct.landings(), publication.rows(), direct.delta(), passed), publication);
            }));
        }
    }

    /** Callers close the rows before they publish, so that no lock on a source is held while one on a target is awaited. */
    private Target.Staged stage(
            Model model, List<Landing> landings, @Nullable Delta delta, long extractedAt, Rows rows, Step step) {
        Hooks hooks = new Surroundings(bench, model).inTransaction(step);
        return bench.target(model)
                .stage(
                        new Load(
                                model.target(),
                                landings,
                                publisher(),
                                extractedAt,
                                model.projectViews(),
                                model.basis() == null ? null : model.basis().table(),
                                delta,
                                hooks),
                        rows,
                        step);
    }

    /** A model that has started again must not take its earlier publish for this one. */
    private String publisher() {
        return bench.run() + begun.folder().substring(begun.folder().indexOf('-'));
    }

    /** Reads the table back, records it, and frees the model's files. Returns how many rows were published. */
    public long verify(Step step) {
        Model model = model();
        boolean isTest = model.traits().code() instanceof Code.Test;
        long rows = isTest
                ? 0
                : store.once(key + VERIFY, Long.class, _ -> {
                    Loaded loaded = store.mark(key + LOAD, Loaded.class).orElseThrow();
                    Verification verification = new Verification(bench, model, loaded.result(), loaded.publication());
                    if (verification.run(bench.target(model), step)
                            && model.traits().verifiesValues()) {
                        verification.compareValues(key + "/old/landed", resultFile(), step);
                    }
                    return loaded.publication().rows();
                });
        inputs(step).free();
        if (model.basis() != null || model.traits().verifiesValues()) {
            store.delete(key + "/old");
        }
        if (!isTest) {
            store.delete(key + COMPUTE);
        }
        return rows;
    }

    public Model model() {
        return begun.model();
    }

    private Instant clock() {
        return Instant.ofEpochMilli(begun.clock());
    }

    public synchronized Plan plan() {
        if (plan == null) {
            plan = store.mark(key + DECOMPOSE, Plan.class).orElseThrow();
        }
        return plan;
    }

    private ModelQuery query() {
        return new ModelQuery(plan().local(model()), catalog);
    }

    private Inputs inputs(Step step) {
        return new Inputs(
                bench,
                key,
                plan().local(model()),
                plan(),
                begun.sharing(),
                clock(),
                input -> table(model(), input, step));
    }

    private SourceTable table(Model model, int input, Step step) {
        SourceTable known = described.remove(input);
        return known != null ? known : describe(model, input, step);
    }

    private SourceTable describe(Model model, int input, Step step) {
        return model.traits().code() instanceof Code.SeedFile file
                ? bench.local().seed(file.seed(), bench.target(model), step)
                : new Extraction(bench, key, model.inputs().get(input)).describe(step);
    }
}
