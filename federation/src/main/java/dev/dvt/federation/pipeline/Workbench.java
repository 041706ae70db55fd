package dev.dvt.federation.pipeline;

import dev.dvt.federation.connector.Connections;
import dev.dvt.federation.duck.Duck;
import dev.dvt.federation.planner.Planner;
import dev.dvt.federation.store.Store;
import java.time.Instant;

/** What the steps of one run work with. */
public record Workbench(String run, Instant clock, Store store, Duck duck, Planner planner, Connections connections) {}
