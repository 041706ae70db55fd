package dev.dvt.federation.pipeline;

import dev.dvt.federation.connector.Connections;
import dev.dvt.federation.connector.Target;
import dev.dvt.federation.duck.Duck;
import dev.dvt.federation.model.Model;
import dev.dvt.federation.planner.Planner;
import dev.dvt.federation.store.Store;

/**
 * What the steps of one run work with.
 *
 * @param key where in the store the run keeps its data
 * @param sharedSources whether other workers read the same sources, so that limits must be agreed through the store
 */
public record Workbench(
        String project,
        String run,
        String key,
        Store store,
        Duck duck,
        Planner planner,
        Connections connections,
        boolean sharedSources,
        LocalCode local) {
    public Workbench(
            String project,
            String run,
            String key,
            Store store,
            Duck duck,
            Planner planner,
            Connections connections,
            boolean sharedSources) {
        this(project, run, key, store, duck, planner, connections, sharedSources, LocalCode.NONE);
    }

    Target target(Model model) {
        return connections.connector(model.target().connection()).target();
    }
}
