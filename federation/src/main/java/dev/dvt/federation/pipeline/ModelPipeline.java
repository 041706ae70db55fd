package dev.dvt.federation.pipeline;

import static java.util.Objects.requireNonNull;

import dev.dvt.federation.compute.Compute;
import dev.dvt.federation.compute.ParquetFile;
import dev.dvt.federation.connector.Landing;
import dev.dvt.federation.connector.Load;
import dev.dvt.federation.connector.Publication;
import dev.dvt.federation.connector.Rows;
import dev.dvt.federation.connector.SourceTable;
import dev.dvt.federation.connector.Step;
import dev.dvt.federation.connector.Target;
import dev.dvt.federation.duck.DuckRows;
import dev.dvt.federation.duck.DuckSession;
import dev.dvt.federation.error.Blame;
import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.error.ErrorCode;
import dev.dvt.federation.model.Model;
import dev.dvt.federation.model.ModelQuery;
import dev.dvt.federation.names.Address;
import dev.dvt.federation.names.Naming;
import dev.dvt.federation.planner.Plan;
import dev.dvt.federation.store.Store;
import dev.dvt.federation.types.Column;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.slf4j.LoggerFactory;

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
    private record Begun(Model model, String folder, long clock) {}

    private record Loaded(List<Landing> landings, Publication publication) {}

    private static final String DECOMPOSE = "/decompose";
    private static final String COMPUTE = "/compute";
    private static final String LOAD = "/load";
    private static final String VERIFY = "/verify";

    /** Failures that the standard pipeline would only meet again. */
    private static final Set<ErrorCode> NO_FALLBACK = Set.of(
            ErrorCode.CANCELLED,
            ErrorCode.LOGIN_REFUSED,
            ErrorCode.UNREACHABLE,
            ErrorCode.PERMISSION_DENIED,
            ErrorCode.SOURCE_CHANGED);

    private final Workbench bench;
    private final Store store;
    private final Begun begun;
    private final String key;

    /** What decompose learnt of each input, which saves its first read from asking again. */
    private final Map<Integer, SourceTable> described = new ConcurrentHashMap<>();

    private final String catalog = "dvt_" + Naming.hash(UUID.randomUUID().toString());
    private boolean ingested;

    private ModelPipeline(Workbench bench, Begun begun) {
        this.bench = bench;
        this.store = bench.store();
        this.begun = begun;
        this.key = bench.key() + "/" + begun.folder();
    }

    /**
     * The compile step. A later attempt at the run takes over the folder of the attempt before it, with all the marks
     * in it, if the model compiles to just the same.
     *
     * @param clock what {@code now()} gives, unless the model resumes
     */
    public static void begin(Workbench bench, Turn turn, Instant clock, Supplier<Model> compiler) {
        bench.store().once(turn.key(bench), Begun.class, _ -> {
            Model model = compiler.get();
            String latest = latestKey(bench, turn.modelId());
            Begun begun = bench.store()
                    .get(latest, Begun.class)
                    .filter(earlier -> turn.round() == 0 && earlier.model().equals(model))
                    .orElseGet(() -> new Begun(model, turn.name(), clock.toEpochMilli()));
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
    }

    private static String latestKey(Workbench bench, String modelId) {
        return bench.key() + "/latest/" + Naming.hash(modelId);
    }

    public Plan decompose(Step step) {
        return store.once(key + DECOMPOSE, Plan.class, _ -> {
            Model model = model();
            List<SourceTable> tables = describeInputs(model, step);
            requireChunkColumn(model, tables);
            Plan plan = bench.planner().plan(model, tables, target(model), clock(), step);
            Plan.Direct direct = plan.direct();
            if (direct != null
                    && bench.connections()
                            .shareFile(
                                    model.inputs().get(direct.input()).address().connection(),
                                    model.target().connection())) {
                return new Plan(plan.reads(), plan.passedThrough(), null, "its source and target are one file");
            }
            return plan;
        });
    }

    /** Reaches the target at the same time, so that a wrong password there is found before any row moves. */
    private List<SourceTable> describeInputs(Model model, Step step) {
        try (ExecutorService threads = Executors.newCachedThreadPool()) {
            List<CompletableFuture<SourceTable>> tables = IntStream.range(
                            0, model.inputs().size())
                    .mapToObj(input -> CompletableFuture.supplyAsync(
                            () -> described.computeIfAbsent(input, _ -> describe(model, input, step)), threads))
                    .toList();
            target(model).lastPublication(model.target(), step);
            return tables.stream().map(CompletableFuture::join).toList();
        } catch (CompletionException failure) {
            throw DvtException.from(failure);
        }
    }

    private static void requireChunkColumn(Model model, List<SourceTable> tables) {
        String name = model.chunking().column();
        if (name != null
                && tables.stream()
                        .flatMap(table -> table.columns().stream())
                        .noneMatch(column -> column.name().equalsIgnoreCase(name))) {
            throw new DvtException(
                    ErrorCode.INVALID_MODEL_SETTING,
                    "Cannot split a read by a column that no input has: " + name,
                    "correct chunk_column, or remove it");
        }
    }

    /** Verify frees the extracts and the result, so after it only the mark of the load tells. */
    private boolean isComputed() {
        return store.mark(key + COMPUTE, Compute.Result.class).isPresent()
                || store.mark(key + LOAD, Loaded.class).isPresent();
    }

    public void extract(int input, Step step) {
        if (isComputed()) {
            return;
        }
        Model model = model();
        extraction(model, input)
                .run(() -> table(model, input, step), plan().reads().get(input), model.chunking(), step);
    }

    /** Creates views of the extracts in this process's DuckDB, unless they are there. */
    public synchronized void ingest(Step step) {
        if (ingested || isComputed()) {
            return;
        }
        Model model = model();
        Plan plan = plan();
        ModelQuery query = query(model);
        try (DuckSession session = bench.duck().session(step)) {
            String views = query.createSql(input ->
                    extraction(model, input).query(session, plan.reads().get(input)));
            synchronized (bench.duck()) {
                session.execute("ingest the extracts", query.dropSql() + ";" + views);
            }
        }
        ingested = true;
    }

    public void compute(Step step) {
        if (isComputed()) {
            return;
        }
        store.once(key + COMPUTE, Compute.Result.class, folder -> {
            ingest(step);
            ModelQuery query = query(model());
            try (DuckSession session = bench.duck().session(step)) {
                query.pinClock(session, clock());
                ParquetFile file = new ParquetFile(folder);
                Compute.Result result =
                        Compute.run(session, query, plan().passedThrough(), target(query.model()), file);
                step.addRows(result.rows());
                step.addBytes(file.bytes());
                return result;
            } finally {
                dropViews(query);
            }
        });
    }

    /** Frees what ingest holds in this process, for when compute has run elsewhere. */
    public synchronized void release() {
        if (ingested) {
            dropViews(query(model()));
        }
    }

    private synchronized void dropViews(ModelQuery query) {
        ingested = false;
        try (DuckSession session = bench.duck().session(new Step())) {
            session.execute("drop the views of the extracts", query.dropSql());
        }
    }

    public void load(Step step) {
        store.once(key + LOAD, Loaded.class, _ -> {
            Model model = model();
            Compute.Result result =
                    store.mark(key + COMPUTE, Compute.Result.class).orElseThrow();
            long extractedAt = IntStream.range(0, model.inputs().size())
                    .mapToObj(input -> store.mark(extraction(model, input).key(), Extraction.Done.class))
                    .flatMap(Optional::stream)
                    .mapToLong(Extraction.Done::startedAt)
                    .min()
                    .orElseGet(Extraction::nowMicros);
            List<Column> columns = result.landings().stream()
                    .map(landing -> new Column(landing.name(), landing.delivered()))
                    .toList();
            String query = "FROM " + new ParquetFile(store.files(key + COMPUTE)).scanSql();
            try (Rows rows = new DuckRows(bench.duck(), "read the result", query, columns, step, () -> {});
                    Target.Staged staged = stage(model, result.landings(), extractedAt, rows, step)) {
                return new Loaded(result.landings(), staged.publish());
            }
        });
    }

    /**
     * The direct path: streams the source into the target, and publishes.
     *
     * @return false if that failed before publishing, so that the standard pipeline must be taken
     */
    public boolean transfer(Step step) {
        if (store.mark(key + LOAD, Loaded.class).isPresent()) {
            return true;
        }
        if (isComputed()) {
            return false;
        }
        Model model = model();
        Plan.Direct direct = requireNonNull(plan().direct());
        Target.Staged staged;
        try {
            long startedAt = Extraction.nowMicros();
            staged = extraction(model, direct.input())
                    .read(
                            table(model, direct.input(), step),
                            direct.read(),
                            model.chunking(),
                            step,
                            rows -> stage(model, direct.landings(), startedAt, rows, step));
        } catch (RuntimeException thrown) {
            DvtException failure = DvtException.from(thrown);
            if (failure.code().blame() == Blame.TRANSIENT || NO_FALLBACK.contains(failure.code())) {
                throw failure;
            }
            LoggerFactory.getLogger(ModelPipeline.class).info("The direct path of {} failed", model.name(), failure);
            step.note("taking the standard pipeline, because the direct path failed with "
                    + failure.code().id());
            return false;
        }
        try (staged) {
            store.once(key + LOAD, Loaded.class, _ -> new Loaded(direct.landings(), staged.publish()));
            return true;
        }
    }

    /** Callers close the rows before they publish, so that no lock on a source is held while one on a target is awaited. */
    private Target.Staged stage(Model model, List<Landing> landings, long extractedAt, Rows rows, Step step) {
        // A model that has started again must not take its earlier publish for this one.
        String publisher = bench.run() + begun.folder().substring(begun.folder().indexOf('-'));
        return target(model)
                .stage(new Load(model.target(), landings, publisher, extractedAt, model.projectViews()), rows, step);
    }

    /** Reads the table back, records it, and frees the model's files. Returns how many rows were published. */
    public long verify(Step step) {
        Model model = model();
        long rows = store.once(key + VERIFY, Long.class, _ -> {
            Loaded loaded = store.mark(key + LOAD, Loaded.class).orElseThrow();
            Optional<Long> computed =
                    store.mark(key + COMPUTE, Compute.Result.class).map(Compute.Result::rows);
            new Verification(model, loaded.landings(), loaded.publication()).run(target(model), computed, bench, step);
            return loaded.publication().rows();
        });
        IntStream.range(0, model.inputs().size())
                .forEach(input -> store.delete(extraction(model, input).key()));
        store.delete(key + COMPUTE);
        return rows;
    }

    public Model model() {
        return begun.model();
    }

    private Instant clock() {
        return Instant.ofEpochMilli(begun.clock());
    }

    private Plan plan() {
        return store.mark(key + DECOMPOSE, Plan.class).orElseThrow();
    }

    private ModelQuery query(Model model) {
        return new ModelQuery(model, catalog);
    }

    private Extraction extraction(Model model, int input) {
        return new Extraction(bench, key + "/extract-" + input, model.inputs().get(input));
    }

    private Target target(Model model) {
        return bench.connections().connector(model.target().connection()).target();
    }

    private SourceTable table(Model model, int input, Step step) {
        SourceTable known = described.remove(input);
        return known != null ? known : describe(model, input, step);
    }

    private SourceTable describe(Model model, int input, Step step) {
        Address address = model.inputs().get(input).address();
        return bench.connections().connector(address.connection()).table(address, step);
    }
}
