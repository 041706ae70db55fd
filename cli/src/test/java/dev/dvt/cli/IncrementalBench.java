package dev.dvt.cli;

import static java.util.stream.Collectors.joining;

import dev.dvt.activities.SourceShapes;
import dev.dvt.connectors.OpenConnections;
import dev.dvt.connectors.mysql.TestingMariaDb;
import dev.dvt.connectors.postgres.TestingPostgres;
import dev.dvt.connectors.sqlite.TestingSqlite;
import dev.dvt.connectors.testing.TestingDatabase;
import dev.dvt.federation.connector.Annotations;
import dev.dvt.federation.connector.Delta;
import dev.dvt.federation.connector.Hooks;
import dev.dvt.federation.connector.Output;
import dev.dvt.federation.connector.Scan;
import dev.dvt.federation.connector.Step;
import dev.dvt.federation.duck.Duck;
import dev.dvt.federation.model.Code;
import dev.dvt.federation.model.Increment;
import dev.dvt.federation.model.Model;
import dev.dvt.federation.model.Recipe;
import dev.dvt.federation.model.Traits;
import dev.dvt.federation.names.Address;
import dev.dvt.federation.names.Relation;
import dev.dvt.federation.pipeline.ModelPipeline;
import dev.dvt.federation.pipeline.Preparation;
import dev.dvt.federation.pipeline.Workbench;
import dev.dvt.federation.planner.Planner;
import dev.dvt.federation.store.FolderStore;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.IntStream;

/** One incremental model from a PostgreSQL table, built by the real steps on real engines, with no dbt or Temporal. */
final class IncrementalBench implements AutoCloseable {
    final TestingDatabase source;
    final List<String> notes = new ArrayList<>();
    /** How many rows the last build read from its inputs. */
    long extracted;

    private final Path folder;
    private final TestingDatabase target;
    private final Duck duck;
    private final Planner planner;
    private final OpenConnections connections;
    private final Model.Input items =
            new Model.Input("items", "src", "items", new Address("source", new Relation(null, null, "items")));
    private final Model.Input own =
            new Model.Input("landed", "ref_own", "landed", new Address("target", new Relation(null, null, "landed")));

    IncrementalBench(String engine, Path folder) {
        this.folder = folder;
        source = TestingPostgres.createDatabase(folder);
        target = switch (engine) {
            case "postgres" -> TestingPostgres.createDatabase(folder);
            case "mariadb" -> TestingMariaDb.createDatabase(folder);
            case "sqlite" -> TestingSqlite.createDatabase(folder);
            default -> TestingDatabase.withoutSql(new Output("target", engine, Map.of("path", "lake.duckdb"), folder));
        };
        duck = new Duck(folder.resolve("spill"), null);
        planner = new Planner(folder.resolve("planner"));
        connections = new OpenConnections(name -> (name.equals("source") ? source : target).output(), duck);
    }

    static Increment increment(
            Delta.Strategy strategy, List<String> key, String watermark, Increment.OnSchemaChange policy) {
        return new Increment(strategy, key, policy, watermark, null, List.of(), List.of());
    }

    /** @param filter what follows the SQL in an incremental run. Both name their tables as $items and $this */
    void build(Increment increment, String sql, String filter) {
        finish(begin(increment, sql, filter));
    }

    /** Compiles and computes, and leaves the load. */
    ModelPipeline begin(Increment increment, String sql, String filter) {
        Workbench bench = bench();
        Step step = new Step();
        ModelPipeline.Turn turn = new ModelPipeline.Turn("landed", 1, 0);
        Recipe recipe = new Recipe() {
            @Override
            public Optional<Address> extendsTable() {
                return Optional.of(own.address());
            }

            @Override
            public Model compile(boolean incremental) {
                String text = incremental ? sql + " " + filter : sql;
                return new Model(
                        "landed",
                        "landed.sql",
                        bind(text),
                        text.contains("$this") ? List.of(items, own) : List.of(items),
                        own.address(),
                        false,
                        Scan.Chunking.AUTOMATIC,
                        List.of(),
                        new Traits(
                                new Code.Sql(),
                                increment,
                                Hooks.NONE,
                                Hooks.NONE,
                                Annotations.NONE,
                                null,
                                List.of(),
                                false,
                                true,
                                null),
                        null);
            }
        };
        ModelPipeline.begin(bench, turn, Instant.now(), () -> new Preparation(bench, "landed", step).of(recipe));
        notes.addAll(step.notes());
        ModelPipeline pipeline = ModelPipeline.find(bench, turn);
        Step reading = new Step();
        IntStream.range(0, pipeline.decompose(step).reads().size()).forEach(input -> pipeline.extract(input, reading));
        extracted = reading.rows();
        pipeline.compute(step);
        return pipeline;
    }

    void finish(ModelPipeline pipeline) {
        pipeline.load(new Step());
        pipeline.verify(new Step());
    }

    /** The rows of a query over $items or $this, sorted. */
    List<String> rows(String sql) {
        Model query = Model.query("check", "", bind(sql), List.of(sql.contains("$this") ? own : items));
        return new SourceShapes(bench(), new Step())
                .answer(query, 10_000).rows().stream()
                        .map(row -> row.stream().map(String::valueOf).collect(joining("|")))
                        .sorted()
                        .toList();
    }

    private String bind(String sql) {
        return sql.replace("$items", items.sql()).replace("$this", own.sql());
    }

    private Workbench bench() {
        String run = UUID.randomUUID().toString();
        return new Workbench(
                "test", run, run, new FolderStore(folder.resolve("store")), duck, planner, connections, false);
    }

    @Override
    public void close() {
        connections.close();
        planner.close();
        duck.close();
        source.close();
        target.close();
    }
}
