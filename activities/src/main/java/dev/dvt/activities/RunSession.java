package dev.dvt.activities;

import dev.dvt.connectors.OpenConnections;
import dev.dvt.federation.connector.Step;
import dev.dvt.federation.duck.Duck;
import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.pipeline.ModelPipeline;
import dev.dvt.federation.pipeline.Workbench;
import dev.dvt.federation.planner.Planner;
import dev.dvt.federation.store.FolderStore;
import dev.dvt.federation.store.RunFolder;
import dev.dvt.federation.store.Store;
import dev.dvt.project.DbtListener;
import dev.dvt.project.PreparedRun;
import dev.dvt.project.Project;
import dev.dvt.workflows.ModelRef;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** One process's hold on one run: its project, connections, DuckDB and store. */
public final class RunSession implements AutoCloseable {
    private final Project project;
    private final Workbench bench;
    private final OpenConnections connections;
    private final Consumer<RunEvent> listener;
    private final Map<ModelRef, ModelPipeline> pipelines = new ConcurrentHashMap<>();
    private final Step preparing = new Step();
    private @Nullable CompletableFuture<PreparedRun> prepared;

    public RunSession(Project project, String run, Instant clock, Consumer<RunEvent> listener) {
        this.project = project;
        this.listener = listener;
        Store store = store(project);
        Path spill = store.files(RunFolder.key(run) + "/spill");
        Duck duck = new Duck(spill, project.settings().memoryLimit());
        connections = new OpenConnections(name -> project.profile().output(name), duck);
        bench = new Workbench(run, clock, store, duck, new Planner(spill), connections);
    }

    public static Store store(Project project) {
        return new FolderStore(project.stateDirectory());
    }

    public Project project() {
        return project;
    }

    public Workbench bench() {
        return bench;
    }

    /** Parses, selects and starts DuckDB in the background, so that they overlap with the start of Temporal. */
    public void warmUp() {
        CompletableFuture<PreparedRun> selection = startPreparing();
        Thread.ofPlatform().daemon().name("warm-up").start(() -> {
            try {
                if (!selection.join().whollyStandard()) {
                    bench.planner().start();
                }
            } catch (RuntimeException failure) {
                LoggerFactory.getLogger(RunSession.class).debug("The step that needs this will report it", failure);
            }
        });
    }

    public void stopPreparing() {
        preparing.cancel();
    }

    private synchronized CompletableFuture<PreparedRun> startPreparing() {
        if (prepared == null) {
            prepared = CompletableFuture.supplyAsync(
                    () -> project.prepare(
                            bench.run(), new SourceShapes(bench, preparing), dbtListener(false), preparing),
                    work -> Thread.ofPlatform().daemon().name("prepare").start(work));
        }
        return prepared;
    }

    PreparedRun prepared(Step step) {
        try (Step.Subscription _ = step.onCancel(preparing::cancel)) {
            return startPreparing().join();
        } catch (CompletionException failure) {
            throw DvtException.from(failure);
        }
    }

    public ModelPipeline pipeline(ModelRef model) {
        return pipelines.computeIfAbsent(model, _ -> new ModelPipeline(bench, model.id(), model.round()));
    }

    void forget(ModelRef model) {
        pipelines.remove(model);
    }

    public DbtListener dbtListener(boolean partial) {
        return event -> emit(new RunEvent.FromDbt(event, partial));
    }

    public void emit(RunEvent event) {
        listener.accept(event);
    }

    public RunLedger ledger() {
        return new RunLedger(bench.store(), RunFolder.key(bench.run()));
    }

    @Override
    public synchronized void close() {
        preparing.cancel();
        if (prepared != null && prepared.state() == Future.State.SUCCESS) {
            prepared.resultNow().close();
        }
        connections.close();
        bench.planner().close();
        bench.duck().close();
    }
}
