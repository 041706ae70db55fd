package dev.dvt.workflows;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.temporal.client.WorkflowFailedException;
import io.temporal.client.WorkflowOptions;
import io.temporal.client.WorkflowStub;
import io.temporal.failure.CanceledFailure;
import io.temporal.testing.TestWorkflowEnvironment;
import io.temporal.worker.Worker;
import io.temporal.worker.WorkerOptions;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class WorkflowsTest {
    private final TestWorkflowEnvironment temporal = TestWorkflowEnvironment.newInstance();
    private final ScriptedActivities steps = new ScriptedActivities();

    private int positions;

    @AfterEach
    void stop() {
        temporal.close();
    }

    private WorkflowStub start(RunPlan plan) {
        steps.pages.put(0, plan);
        Worker worker = temporal.newWorker(
                "test",
                WorkerOptions.newBuilder()
                        .setMaxHeartbeatThrottleInterval(Duration.ofMillis(20))
                        .setDefaultDeadlockDetectionTimeout(30_000)
                        .build());
        worker.registerWorkflowImplementationTypes(RunWorkflowImpl.class, ModelWorkflowImpl.class);
        worker.registerActivitiesImplementations(steps);
        temporal.start();
        return startAgain();
    }

    private WorkflowStub startAgain() {
        WorkflowStub run = temporal.getWorkflowClient()
                .newUntypedWorkflowStub(
                        "RunWorkflow",
                        WorkflowOptions.newBuilder().setTaskQueue("test").build());
        run.start(new RunRef("store", "project", "run", 1), 0);
        return run;
    }

    private void run(RunPlan.Node... nodes) {
        start(new RunPlan(false, List.of(nodes), 4, false, true, 0)).getResult(Void.class);
    }

    private RunPlan.Node model(String id, Integer... parents) {
        return new RunPlan.Node(positions++, new RunPlan.Model(id, "project/" + id), List.of(parents));
    }

    private RunPlan.Node standard(Integer... parents) {
        return new RunPlan.Node(positions++, null, List.of(parents));
    }

    @Test
    void aLongRunContinuesAsNewWithItsNextPage() {
        RunPlan first = new RunPlan(false, List.of(model("a")), 4, false, false, 1);
        steps.pages.put(1, new RunPlan(false, List.of(standard()), 4, false, false, 0));
        start(first).getResult(Void.class);
        assertThat(steps.calls).endsWith("verify a", "dbt [1]", "finish false").containsOnlyOnce("finish false");
        assertThat(steps.concluded).containsExactly("0");
    }

    @Test
    void aSecondRunWaitsForTheModelThatTheFirstIsBuilding() throws InterruptedException {
        steps.hanging = "load a";
        WorkflowStub first = start(new RunPlan(false, List.of(model("a")), 4, false, false, 0));
        steps.hangs.await();
        WorkflowStub second = startAgain();
        steps.waits.await();
        assertThat(steps.calls).containsOnlyOnce("compile a");
        steps.hanging = "";
        first.getResult(Void.class);
        second.getResult(Void.class);
        assertThat(steps.calls).containsSubsequence("verify a", "compile a", "verify a");
    }

    @Test
    void aModelTakesTheSevenSteps() {
        run(model("a"));
        assertThat(steps.calls)
                .containsExactly(
                        "compile a",
                        "decompose a",
                        "extract a",
                        "extract a",
                        "ingest a",
                        "compute a",
                        "load a",
                        "verify a",
                        "finish false");
    }

    @Test
    void theDirectPathSkipsParquetUnlessItFails() {
        run(model("direct"), model("direct-falls-back", 0));
        assertThat(steps.calls)
                .startsWith("compile direct", "decompose direct", "transfer direct", "verify direct")
                .containsSubsequence(
                        "transfer direct-falls-back", "extract direct-falls-back", "load direct-falls-back");
    }

    @Test
    void standardNodesRunInAsFewBatchesAsTheOrderAllows() {
        run(standard(), standard(0), model("a", 1), model("b", 1), standard(2), standard(3, 4), standard());
        assertThat(steps.calls)
                .filteredOn(call -> call.startsWith("dbt"))
                .containsExactly("dbt [0, 1, 6]", "dbt [4, 5]");
        assertThat(steps.calls).containsSubsequence("dbt [0, 1, 6]", "compile a", "verify a", "dbt [4, 5]");
    }

    @Test
    void aFailureSkipsOnlyItsDescendantsAndIsNotRetried() {
        steps.fail("compute a", "DVT301", false, 9);
        steps.blockedByDbt = List.of(4);
        run(model("a"), standard(0), model("b", 1), model("c"), standard(), model("d", 4));
        assertThat(steps.calls)
                .containsOnlyOnce("compute a", "failed a DVT301", "verify c", "dbt [4]")
                .doesNotContain("load a", "compile b", "compile d", "dbt [1]");
    }

    @Test
    void aTransientFailureRepeatsOnlyItsStepAndOnlySoOften() {
        steps.fail("load a", "DVT102", true, 2);
        steps.fail("load b", "DVT102", true, 99);
        run(model("a"), model("b", 0));
        assertThat(Collections.frequency(steps.calls, "load a")).isEqualTo(3);
        assertThat(Collections.frequency(steps.calls, "load b")).isEqualTo(8);
        assertThat(steps.calls).containsOnlyOnce("compute a", "verify a", "failed b DVT102");
    }

    @Test
    void anOvertakenModelStartsAgain() {
        steps.fail("load a", ModelWorkflowImpl.SUPERSEDED, false, 1);
        run(model("a"));
        assertThat(steps.calls).containsSubsequence("load a", "extract a", "load a", "verify a");
    }

    @Test
    void cancellingWaitsForTheStepsToStopThenWritesTheResults() throws InterruptedException {
        steps.hanging = "load a";
        WorkflowStub run = start(new RunPlan(false, List.of(model("a"), model("b", 0)), 4, false, false, 0));
        steps.hangs.await();
        run.cancel();
        assertThatThrownBy(() -> run.getResult(Void.class))
                .isInstanceOf(WorkflowFailedException.class)
                .hasCauseInstanceOf(CanceledFailure.class);
        assertThat(steps.calls).endsWith("load a", "stopped load a", "finish true");
        assertThat(steps.concluded).containsExactly("2 cancelled");
    }

    @Test
    void failingFastCancelsWhatRunsAndStartsNothingMore() {
        steps.hanging = "load a";
        steps.awaitingHang = "compute b";
        steps.fail("compute b", "DVT301", false, 1);
        start(new RunPlan(false, List.of(model("a"), model("b"), model("c")), 2, true, false, 0))
                .getResult(Void.class);
        assertThat(steps.calls).endsWith("stopped load a", "finish false").doesNotContain("compile c");
    }
}
