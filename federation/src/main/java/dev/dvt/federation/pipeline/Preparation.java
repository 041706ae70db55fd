package dev.dvt.federation.pipeline;

import dev.dvt.federation.connector.Standing;
import dev.dvt.federation.connector.Step;
import dev.dvt.federation.connector.Target;
import dev.dvt.federation.duck.DuckSession;
import dev.dvt.federation.incremental.DeltaQuery;
import dev.dvt.federation.model.Increment;
import dev.dvt.federation.model.Model;
import dev.dvt.federation.model.Recipe;
import dev.dvt.federation.names.Address;
import dev.dvt.federation.names.Naming;
import java.util.Optional;
import java.util.UUID;

/** The part of the compile step that needs the model's target: whether it is incremental, early hooks, the watermark. */
public record Preparation(Workbench bench, String modelId, Step step) {
    public Model of(Recipe recipe) {
        return of(recipe, true);
    }

    /** Changes nothing, and so runs no hook. */
    public Model preview(Recipe recipe) {
        return of(recipe, false);
    }

    private Model of(Recipe recipe, boolean runsHooks) {
        Optional<Address> address = recipe.extendsTable();
        boolean incremental = address.flatMap(this::standing).isPresent();
        Model model = recipe.compile(incremental);
        if (!model.lands()) {
            return model;
        }
        Surroundings surroundings = new Surroundings(bench, model);
        surroundings.requireAbilities();
        boolean hooksRan = runsHooks && surroundings.runEarlyHooks(hooksKey(bench, modelId), step);
        Increment increment = model.traits().increment();
        if (increment != null && increment.key().isEmpty() && increment.watermark() != null) {
            step.note("warning: rebuilding in full, as watermark_column needs a unique_key to tell new rows from old");
            return incremental ? recipe.compile(false) : model;
        }
        if (!incremental) {
            return model;
        }
        // The record is read before the watermark, so that a publish between the two is noticed under the lock.
        Optional<Standing> table = address.flatMap(this::standing);
        if (table.isEmpty()) {
            step.note(
                    hooksRan
                            ? "rebuilding in full, as a hook has dropped the table"
                            : "rebuilding in full, as the table is gone");
            return recipe.compile(false);
        }
        String key = bench.key() + "/watermark-" + UUID.randomUUID();
        Model.Input own = new Model.Input(model.name(), "", "", model.target());
        try (DuckSession session = bench.duck().session(step)) {
            return new DeltaQuery(
                            session,
                            table.get(),
                            column ->
                                    new Extraction(bench, key + "/" + Naming.hash(column), own).greatest(column, step),
                            () -> target(model.target())
                                    .inspect(model.target(), step)
                                    .filter(landed -> landed.rows() == 0)
                                    .isPresent())
                    .of(model, () -> recipe.compile(false));
        } finally {
            bench.store().delete(key);
        }
    }

    static String hooksKey(Workbench bench, String modelId) {
        return bench.key() + "/hooks-" + Naming.hash(modelId);
    }

    private Optional<Standing> standing(Address address) {
        return target(address).standing(address, step);
    }

    private Target target(Address address) {
        return bench.connections().connector(address.connection()).target();
    }
}
