package dev.dvt.federation.pipeline;

import static org.assertj.core.api.Assertions.assertThat;

import dev.dvt.federation.connector.Scan;
import dev.dvt.federation.connector.Step;
import dev.dvt.federation.duck.Duck;
import dev.dvt.federation.duck.DuckSession;
import dev.dvt.federation.model.Model;
import dev.dvt.federation.names.Address;
import dev.dvt.federation.names.Naming;
import dev.dvt.federation.names.Relation;
import dev.dvt.federation.planner.Plan;
import dev.dvt.federation.planner.Planner;
import dev.dvt.federation.store.FolderStore;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** Builds models over tables {@code a} and {@code b}, which their SQL writes as {@code <a>} and {@code <b>}. */
abstract class PipelineFixture {
    static final Instant CLOCK = Instant.parse("2024-03-01T12:00:00Z");

    @TempDir
    Path folder;

    Duck duck;
    Planner planner;
    TestingConnector connector;
    final Step step = new Step();
    private int runs;

    @BeforeEach
    void createTables() {
        duck = new Duck(folder.resolve("spill"), null);
        planner = new Planner(folder.resolve("spill"));
        connector = new TestingConnector(duck);
        execute("""
                CREATE TABLE a (id int, label varchar, price decimal(20, 2), share float, day date, moment timestamptz, ok boolean, token uuid);
                INSERT INTO a VALUES
                  (1, 'ok', 1.5, 0.1, '2024-02-29', '2024-03-01 11:00', true, '8a1b2c3d-4e5f-4071-8293-a4b5c6d7e8f9'),
                  (2, 'OK', -1.5, 'nan', '0250-04-09 (BC)', '2024-03-01 13:00', false, '0a1b2c3d-4e5f-4071-8293-a4b5c6d7e8f9'),
                  (2, 'ok ', 0, -0.0, 'infinity', '1969-12-31 23:59:59.999999', NULL, NULL),
                  (3, '', 999999999999999999.99, 'inf', '2024-03-01', 'infinity', true, NULL),
                  (4, 'é', NULL, 0.3, NULL, NULL, false, NULL),
                  (NULL, NULL, 2, NULL, '1582-10-08', '2024-03-01 12:00', NULL, NULL);
                CREATE TABLE b AS SELECT id + 1 AS id, * EXCLUDE (id) FROM a""");
    }

    @AfterEach
    void closeDuckDb() {
        planner.close();
        duck.close();
    }

    void execute(String sql) {
        try (DuckSession session = duck.session(new Step())) {
            session.execute("set up", sql);
        }
    }

    /** Each row as text, sorted. */
    List<String> rows(String query) {
        try (DuckSession session = duck.session(new Step())) {
            return session.query(
                    "check",
                    "SELECT concat_ws('|', *COLUMNS(*)) FROM (SELECT coalesce(COLUMNS(*)::varchar, 'NULL') FROM ("
                            + query + "\n)) ORDER BY 1",
                    row -> row.getString(1));
        }
    }

    ModelPipeline compiled(String sql) {
        return compiled(sql, "run" + ++runs);
    }

    /** A new pipeline each time, as on another worker. */
    ModelPipeline compiled(String sql, String run) {
        return compiled(sql, run, 1);
    }

    Workbench bench(String run) {
        return new Workbench("project", run, run, new FolderStore(folder), duck, planner, connector, true);
    }

    ModelPipeline compiled(String sql, String run, int attempt) {
        List<Model.Input> inputs = Stream.of("a", "b")
                .filter(name -> sql.contains("<" + name + ">"))
                .map(name -> new Model.Input("tables." + name, "tables", name, address(name)))
                .toList();
        String bound = sql.replaceAll("<([ab])>", Naming.DUCKDB.qualify(Model.INPUT_CATALOG, "tables", "$1"));
        ModelPipeline.Turn turn = new ModelPipeline.Turn("result", attempt, 0);
        ModelPipeline.begin(
                bench(run),
                turn,
                CLOCK,
                () -> new Model(
                        "result",
                        "result.sql",
                        bound,
                        inputs,
                        address("result"),
                        true,
                        Scan.Chunking.AUTOMATIC,
                        List.of()));
        return ModelPipeline.find(bench(run), turn);
    }

    /** Takes the steps in the workflow's order, into table {@code result}. */
    Plan build(String sql) {
        ModelPipeline pipeline = compiled(sql);
        Plan plan = pipeline.decompose(step);
        if (plan.direct() == null || pipeline.transfer(step).isEmpty()) {
            extractAndCompute(pipeline);
            pipeline.load(step);
        }
        pipeline.verify(step);
        return plan;
    }

    void extractAndCompute(ModelPipeline pipeline) {
        List<Plan.Read> reads = pipeline.decompose(step).reads();
        IntStream.range(0, reads.size())
                .filter(input -> !reads.get(input).wanted().isEmpty())
                .forEach(input -> pipeline.extract(input, step));
        pipeline.ingest(step);
        pipeline.compute(step);
    }

    /** Builds the model, and checks it against DuckDB over the whole tables. */
    Plan buildAndCheck(String sql) {
        Plan plan = build(sql);
        assertThat(rows("FROM result")).as(sql).isEqualTo(rows(sql.replaceAll("<([ab])>", "$1")));
        return plan;
    }

    private static Address address(String table) {
        return new Address("testing", new Relation(null, null, table));
    }
}
