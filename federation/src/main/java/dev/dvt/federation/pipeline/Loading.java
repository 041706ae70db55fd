package dev.dvt.federation.pipeline;

import static java.util.Objects.requireNonNull;

import dev.dvt.federation.compute.ParquetFile;
import dev.dvt.federation.compute.Result;
import dev.dvt.federation.compute.Verdict;
import dev.dvt.federation.connector.Delta;
import dev.dvt.federation.connector.Landing;
import dev.dvt.federation.connector.Load;
import dev.dvt.federation.connector.Publication;
import dev.dvt.federation.connector.Rows;
import dev.dvt.federation.connector.Step;
import dev.dvt.federation.connector.Target;
import dev.dvt.federation.error.Blame;
import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.error.ErrorCode;
import dev.dvt.federation.model.Model;
import dev.dvt.federation.planner.Plan;
import dev.dvt.federation.store.Store;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Brings a model's rows into its target, from the computed result or straight from their source. Either way leaves the same
 * mark, so that they are published once.
 *
 * @param model as it was compiled
 * @param publisher the run's name in the record of what it publishes
 */
record Loading(Inputs inputs, Model model, String publisher, Step step) {
    record Loaded(Result result, Publication publication) {}

    private static final String MARK = "/load";

    /** @param key the model's place in the store */
    static Optional<Loaded> find(Store store, String key) {
        return store.mark(key + MARK, Loaded.class);
    }

    /** The load step. Neither supplier is asked once the rows are published. */
    Loaded ofResult(Supplier<Result> computed, Supplier<ParquetFile> file) {
        return once(() -> {
            Result result = computed.get();
            requirePassed(result.verdicts());
            long extractedAt = inputs.extractedAt();
            try (Rows rows = file.get().rows(bench().duck(), result.columns(), step);
                    Target.Staged staged = stage(result.landings(), result.delta(), extractedAt, rows)) {
                return new Loaded(result, staged.publish());
            }
        });
    }

    private void requirePassed(List<Verdict> verdicts) {
        List<String> failed = verdicts.stream()
                .filter(Verdict::failed)
                .map(verdict -> verdict.id().split("\\.", -1)[2])
                .toList();
        if (!failed.isEmpty()) {
            throw new DvtException(
                    ErrorCode.TEST_FAILED,
                    "Cannot publish " + model.target() + ", its new rows fail: " + String.join(", ", failed),
                    "mend the data or the model; the table is as it was");
        }
    }

    /** The transfer step. Empty if nothing was published, and the standard pipeline must be taken. */
    Optional<Loaded> directly() {
        Plan.Direct direct = requireNonNull(inputs.plan().direct());
        return stageDirectly(direct).flatMap(staged -> checkAndPublish(direct, staged));
    }

    /** The rows are closed before they are published, so that no lock on a source is held while one on a target is awaited. */
    private Optional<Target.Staged> stageDirectly(Plan.Direct direct) {
        List<Target.Staged> staged = new ArrayList<>();
        try {
            long startedAt = inputs.extractedAt();
            inputs.read(
                    direct.input(),
                    direct.read(),
                    step,
                    rows -> staged.add(stage(direct.landings(), direct.delta(), startedAt, rows)));
            return Optional.of(staged.getFirst());
        } catch (RuntimeException thrown) {
            staged.forEach(Target.Staged::close);
            DvtException failure = DvtException.from(thrown);
            Fallback fallback = new Fallback(bench(), model);
            if (!fallback.helps(failure)) {
                throw failure;
            }
            if (Fallback.isPushed(inputs.plan(), direct.input())) {
                throw fallback.startAgain(failure, step);
            }
            step.survive("The direct path of " + model.name() + " failed", failure);
            step.note("taking the standard pipeline, because the direct path failed with "
                    + failure.code().id());
            return Optional.empty();
        }
    }

    private Optional<Loaded> checkAndPublish(Plan.Direct direct, Target.Staged staged) {
        try (staged) {
            Optional<List<Verdict>> verdicts =
                    model.checksStagedRows() ? check(direct, staged) : Optional.of(List.of());
            if (verdicts.isEmpty()) {
                step.note("taking the standard pipeline, because the staged rows did not pass their checks");
            }
            return verdicts.map(passed -> once(() -> {
                Publication publication = staged.publish();
                return new Loaded(
                        new Result(direct.landings(), publication.rows(), direct.delta(), passed), publication);
            }));
        }
    }

    private Optional<List<Verdict>> check(Plan.Direct direct, Target.Staged staged) {
        try {
            return new StagedChecks(bench(), model, direct.landings(), staged.address(), inputs.clock(), step).run();
        } catch (DvtException failure) {
            if (failure.code() == ErrorCode.CANCELLED || failure.code().blame() == Blame.TRANSIENT) {
                throw failure;
            }
            step.survive("The staged rows of " + model.name() + " cannot be checked", failure);
            return Optional.empty();
        }
    }

    private Target.Staged stage(List<Landing> landings, @Nullable Delta delta, long extractedAt, Rows rows) {
        Load load = new Load(
                model.target(),
                landings,
                publisher,
                extractedAt,
                model.projectViews(),
                model.basis() == null ? null : model.basis().table(),
                delta,
                new Surroundings(bench(), model).inTransaction(step));
        return bench().target(model).stage(load, rows, step);
    }

    private Loaded once(Supplier<Loaded> work) {
        return bench().store().once(inputs.key() + MARK, Loaded.class, _ -> work.get());
    }

    private Workbench bench() {
        return inputs.bench();
    }
}
