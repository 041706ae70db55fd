package dev.dvt.federation.pipeline;

import dev.dvt.federation.connector.Annotations;
import dev.dvt.federation.connector.Connector;
import dev.dvt.federation.connector.Hooks;
import dev.dvt.federation.connector.Landing;
import dev.dvt.federation.connector.Step;
import dev.dvt.federation.connector.Target;
import dev.dvt.federation.error.Blame;
import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.error.ErrorCode;
import dev.dvt.federation.incremental.ColumnSetting;
import dev.dvt.federation.model.Code;
import dev.dvt.federation.model.Model;
import dev.dvt.federation.model.Traits;
import dev.dvt.federation.names.Naming;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * A model's hooks, grants and comments. A hook shares the publishing transaction where it can; any other has a mark of
 * its own, so that a retry does not repeat it.
 */
record Surroundings(Workbench bench, Model model) {
    /** Refuses what the target would have to ignore. */
    void requireAbilities() {
        Traits traits = model.traits();
        Annotations annotations = traits.annotations();
        require(
                !traits.hooks().equals(Hooks.NONE) || !traits.outerHooks().equals(Hooks.NONE),
                Target.Ability.RUNS_SQL,
                "pre_hook and post_hook");
        require(!annotations.grants().isEmpty(), Target.Ability.GRANTS, "grants");
        require(
                annotations.comment() != null || !annotations.columnComments().isEmpty(),
                Target.Ability.COMMENTS,
                "persist_docs");
    }

    private void require(boolean asked, Target.Ability ability, String setting) {
        if (asked && !can(ability)) {
            throw new DvtException(
                    ErrorCode.INVALID_MODEL_SETTING,
                    "Cannot honour a setting on output " + model.target().connection() + ": " + setting,
                    "switch it off for this model, or land the model elsewhere");
        }
    }

    Hooks inTransaction(Step step) {
        Hooks hooks = model.traits().hooks();
        return new Hooks(
                sharesBefore() ? hooks.before() : List.of(),
                can(Target.Ability.PUBLISHES_WITH_HOOKS) ? stillDue(hooks.after(), step) : List.of());
    }

    /** A pre-hook may change what the model reads, and must then have committed before the reads start. */
    private boolean sharesBefore() {
        boolean readsTarget = model.traits().increment() != null
                || (!(model.traits().code() instanceof Code.SeedFile)
                        && model.inputs().stream()
                                .anyMatch(input -> input.address()
                                        .connection()
                                        .equals(model.target().connection())));
        return can(Target.Ability.PUBLISHES_WITH_HOOKS) && !readsTarget;
    }

    /** Returns whether there were any. */
    boolean runEarlyHooks(String key, Step step) {
        List<String> hooks = new ArrayList<>(model.traits().outerHooks().before());
        if (!sharesBefore()) {
            hooks.addAll(model.traits().hooks().before());
        }
        run(key, hooks, step);
        return !hooks.isEmpty();
    }

    /** Once the table is published. */
    void finish(String key, List<Landing> landings, Step step) {
        Annotations given = model.traits().annotations();
        if (!given.equals(Annotations.NONE)) {
            List<String> names = landings.stream().map(Landing::name).toList();
            Map<String, String> comments = new TreeMap<>();
            given.columnComments()
                    .forEach((name, comment) ->
                            ColumnSetting.lookUp(name, names).ifPresent(column -> comments.put(column, comment)));
            connector()
                    .target()
                    .annotate(model.target(), new Annotations(given.grants(), given.comment(), comments), step);
        }
        List<String> hooks = new ArrayList<>(
                can(Target.Ability.PUBLISHES_WITH_HOOKS)
                        ? List.of()
                        : model.traits().hooks().after());
        hooks.addAll(model.traits().outerHooks().after());
        run(key, stillDue(hooks, step), step);
    }

    private List<String> stillDue(List<String> postHooks, Step step) {
        return new IndexHooks(
                        model.target().relation().name(),
                        () -> connector().target().indexes(model.target(), step))
                .stillDue(postHooks);
    }

    private void run(String key, List<String> hooks, Step step) {
        for (int index = 0; index < hooks.size(); index++) {
            String hook = hooks.get(index);
            // Not the position, which shifts once an earlier hook has made its index.
            int repeat = Collections.frequency(hooks.subList(0, index), hook);
            bench.store().once(key + "/" + repeat + "-" + Naming.hash(hook), Long.class, _ -> {
                try {
                    return connector().execute(hook, 0, step).changed();
                } catch (DvtException failure) {
                    throw failure.code().blame() == Blame.TRANSIENT || failure.code() == ErrorCode.CANCELLED
                            ? failure
                            : new DvtException(
                                    ErrorCode.HOOK_FAILED,
                                    "Cannot run a hook of " + model.name() + ": " + failure.getMessage(),
                                    "correct the hook",
                                    failure);
                }
            });
        }
    }

    private boolean can(Target.Ability ability) {
        return connector().target().abilities().contains(ability);
    }

    private Connector connector() {
        return bench.connections().connector(model.target().connection());
    }
}
