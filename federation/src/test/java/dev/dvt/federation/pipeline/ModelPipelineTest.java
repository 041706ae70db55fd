package dev.dvt.federation.pipeline;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.dvt.federation.connector.Landed;
import dev.dvt.federation.connector.Landing;
import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.error.ErrorCode;
import dev.dvt.federation.names.Naming;
import dev.dvt.federation.store.FolderStore;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ModelPipelineTest extends PipelineFixture {
    private static final String JOIN = "select x.id from <a> x join <b> y using (id)";

    @Test
    void aStepThatFindsItsMarkDoesNothingAgain() {
        extractAndCompute(compiled(JOIN, "run"));
        execute("DELETE FROM a");
        ModelPipeline resumed = compiled("select 'not compiled again'", "run");
        extractAndCompute(resumed);
        resumed.load(step);
        assertThat(resumed.verify(step)).isEqualTo(5);
        assertThat(connector.reads).hasValue(2);
    }

    @Test
    void aRetryLoadsTheStoredResultUnlessTheModelChangedOrWasAbandoned() {
        extractAndCompute(compiled(JOIN, "run"));
        execute("DELETE FROM a WHERE id < 4");
        finish(compiled(JOIN, "run", 2));
        assertThat(rows("FROM result")).hasSize(5);
        assertThat(connector.reads).hasValue(2);

        finish(compiled(JOIN + " -- edited", "run", 3));
        assertThat(rows("FROM result")).containsExactly("4");

        execute("DELETE FROM a");
        ModelPipeline.abandon(bench("run"), "result");
        finish(compiled(JOIN + " -- edited", "run", 4));
        assertThat(rows("FROM result")).isEmpty();
    }

    @Test
    void aRetryAfterVerifyReadsNothingAgain() {
        finish(compiled(JOIN, "run"));
        finish(compiled(JOIN, "run", 2));
        assertThat(connector.reads).hasValue(2);
    }

    private void finish(ModelPipeline pipeline) {
        extractAndCompute(pipeline);
        pipeline.load(step);
        pipeline.verify(step);
    }

    @Test
    void workersOfOneStoreKeepToASourcesLimit() {
        connector.readLimit = Optional.of(2);
        AtomicInteger reading = new AtomicInteger();
        AtomicInteger most = new AtomicInteger();
        connector.whileStaging = () -> {
            most.accumulateAndGet(reading.incrementAndGet(), Math::max);
            step.pause(Duration.ofMillis(100));
            reading.decrementAndGet();
        };
        // Each stops short of publishing, since they all have one target.
        connector.beforePublishing = () -> {
            throw DvtException.cancelled();
        };
        List<ModelPipeline> pipelines =
                Stream.generate(() -> compiled("from <a>")).limit(6).toList();
        pipelines.forEach(pipeline -> pipeline.decompose(step));
        try (ExecutorService threads = Executors.newCachedThreadPool()) {
            pipelines.forEach(pipeline -> threads.execute(
                    () -> assertThatThrownBy(() -> pipeline.transfer(step)).hasMessageContaining("cancelled")));
        }
        assertThat(connector.reads).hasValue(6);
        assertThat(most).hasValueBetween(1, 2);
        assertThat(new FolderStore(folder).list("leases/" + Naming.hash("testing")))
                .isEmpty();
    }

    @Test
    void computeIngestsAgainInAnotherProcess() {
        ModelPipeline first = compiled(JOIN, "run");
        first.decompose(step);
        first.extract(0, step);
        first.extract(1, step);
        ModelPipeline second = compiled(JOIN, "run");
        second.compute(step);
        second.load(step);
        assertThat(rows("FROM result")).containsExactly("2", "2", "3", "3", "4");
    }

    @Test
    void aLoadWhoseOutcomeWasUnknownFindsItsOwnRecord() {
        ModelPipeline pipeline = compiled(JOIN);
        extractAndCompute(pipeline);
        connector.afterPublishing = () -> {
            throw new DvtException(ErrorCode.CONNECTION_LOST, "Cannot hear the answer to COMMIT", "");
        };
        assertThatThrownBy(() -> pipeline.load(step)).hasMessageContaining("COMMIT");
        pipeline.load(step);
        assertThat(pipeline.verify(step)).isEqualTo(5);
    }

    @Test
    void anOlderExtractNeverReplacesANewerOne() {
        ModelPipeline older = compiled(JOIN);
        extractAndCompute(older);
        execute("DELETE FROM a WHERE id < 4");
        build(JOIN);
        assertThatThrownBy(() -> older.load(step))
                .isInstanceOfSatisfying(
                        DvtException.class,
                        failure -> assertThat(failure.code()).isEqualTo(ErrorCode.SUPERSEDED));
        assertThat(rows("FROM result")).containsExactly("4");
    }

    @Test
    void aDirectPathThatFailsFallsBack() {
        connector.whileStaging = () -> {
            connector.whileStaging = () -> {};
            throw new DvtException(ErrorCode.ENGINE_FAILED, "Cannot stream", "");
        };
        assertThat(buildAndCheck("from <a>").direct()).isNotNull();
        assertThat(step.notes()).singleElement().asString().contains("standard pipeline", "DVT105");
    }

    @Test
    void aSourceThatChangesItsColumnsIsNotRead() {
        compiled(JOIN, "run").decompose(step);
        execute("ALTER TABLE a ALTER id TYPE double");
        assertThatThrownBy(() -> compiled(JOIN, "run").extract(0, step))
                .hasMessageContainingAll("tables.a", "columns changed");
    }

    @Test
    void verifyFailsOnAnotherRowCount() {
        connector.afterPublishing = () -> execute("INSERT INTO result VALUES (9)");
        assertThatThrownBy(() -> build(JOIN)).hasMessageContaining("5 rows were loaded, but it holds: 6");
    }

    @Test
    void verifyRecordsTheColumnsAndFreesTheFiles() throws IOException {
        build(JOIN);
        LandedRecord record =
                LandedRecord.all(new FolderStore(folder), "project").getFirst();
        assertThat(record.differences(record.landed())).isEmpty();
        assertThat(record.differences(List.of(new Landed.Declared("id", "text"), new Landed.Declared("more", "int"))))
                .containsExactly(
                        "column id was declared own id, but is text", "column more was not declared, but is int");
        try (Stream<Path> files = Files.walk(folder)) {
            assertThat(files).noneMatch(file -> file.toString().endsWith(".parquet"));
        }
    }

    @Test
    void aMistakeInTheSqlIsFoundBeforeAnyRead() {
        assertThatThrownBy(() -> build("select\nlabl from <a>")).isInstanceOfSatisfying(DvtException.class, failure -> {
            assertThat(failure.code()).isEqualTo(ErrorCode.INVALID_SQL);
            assertThat(failure.getMessage()).contains("labl", "LINE 2").doesNotContain("dvt_");
        });
        assertThat(connector.reads).hasValue(0);
    }

    @Test
    void aFailureOnTheDataNamesTheValue() {
        assertThatThrownBy(() -> build("select label::int as n from <a> where id = 1"))
                .isInstanceOfSatisfying(DvtException.class, failure -> {
                    assertThat(failure.code()).isEqualTo(ErrorCode.QUERY_FAILED);
                    assertThat(failure.getMessage()).contains("'ok'").doesNotContain("dvt_");
                });
    }

    @Test
    void aClosingSemicolonAndRepeatedNamesAreAccepted() {
        build("select id, id, ';' as mark from <a> where id = 1; -- done\n");
        assertThat(connector.landed.get("result")).extracting(Landing::name).containsExactly("id", "id_1", "mark");
    }

    @Test
    void aResultKeepsItsOrder() {
        execute("CREATE OR REPLACE TABLE a AS SELECT hash(n) AS id FROM range(400000) t(n)");
        build("select id from <a> order by id");
        assertThat(
                        rows(
                                "SELECT count(*) FROM (SELECT id < lag(id) OVER (ORDER BY rowid) AS falls FROM result) WHERE falls"))
                .containsExactly("0");
    }

    @Test
    void aJoinLargerThanTheMemoryLimitSpills() {
        execute("CREATE OR REPLACE VIEW large AS SELECT n AS id, md5(n::varchar) AS label FROM range(4000000) t(n)");
        execute("DROP TABLE a; CREATE VIEW a AS FROM large; SET memory_limit = '150MB'; SET threads = 2");
        build("select count(*) as n, max(x.label) = max(y.label) as same from <a> x join <a> y using (id)");
        assertThat(rows("FROM result")).containsExactly("4000000|true");
    }
}
