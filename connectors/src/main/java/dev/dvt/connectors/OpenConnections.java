package dev.dvt.connectors;

import dev.dvt.connectors.seeds.SeedFiles;
import dev.dvt.federation.connector.Connections;
import dev.dvt.federation.connector.Connector;
import dev.dvt.federation.connector.Output;
import dev.dvt.federation.connector.SourceTable;
import dev.dvt.federation.connector.Step;
import dev.dvt.federation.connector.Target;
import dev.dvt.federation.duck.Duck;
import dev.dvt.federation.model.Seed;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;

/** A profile's connectors, each opened when first asked for, so that an unused output never blocks a run. */
public final class OpenConnections implements Connections, AutoCloseable {
    private final Function<String, Output> outputs;
    private final Duck duck;
    private final SeedFiles seeds;
    private final Map<String, Connector> connectors = new ConcurrentHashMap<>();

    public OpenConnections(Function<String, Output> outputs, Duck duck) {
        this.outputs = outputs;
        this.duck = duck;
        seeds = new SeedFiles(duck);
    }

    @Override
    public Connector connector(String name) {
        return connectors.computeIfAbsent(name, _ -> {
            Output output = outputs.apply(name);
            return Engines.require(output).connect(output, duck, () -> StagingBuckets.of(output, outputs));
        });
    }

    @Override
    public Optional<Integer> readLimit(String name) {
        return outputs.apply(name).integer("max_connections");
    }

    @Override
    public boolean shareFile(String first, String second) {
        Optional<Path> file = file(first);
        return file.isPresent() && file.equals(file(second));
    }

    /** A seed's file, with the columns that it declares in its target's dialect. */
    public SourceTable seed(Path file, Seed seed, Target target, Step step) {
        return seeds.open(file, seed, (name, declaration) -> target.declare(name, declaration, step), step);
    }

    private Optional<Path> file(String name) {
        Output output = outputs.apply(name);
        return Engines.find(output.type()).flatMap(engine -> engine.file(output));
    }

    @Override
    public void close() {
        connectors.values().forEach(Connector::close);
        seeds.close();
    }
}
