package dev.dvt.worker;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.temporal.activity.Activity;
import io.temporal.activity.ActivityCancellationType;
import io.temporal.activity.ActivityInterface;
import io.temporal.activity.ActivityOptions;
import io.temporal.api.history.v1.HistoryEvent;
import io.temporal.client.WorkflowFailedException;
import io.temporal.client.WorkflowOptions;
import io.temporal.client.WorkflowStub;
import io.temporal.common.RetryOptions;
import io.temporal.failure.ApplicationFailure;
import io.temporal.failure.CanceledFailure;
import io.temporal.testing.TestEnvironmentOptions;
import io.temporal.testing.TestWorkflowEnvironment;
import io.temporal.worker.Worker;
import io.temporal.worker.WorkerFactoryOptions;
import io.temporal.workflow.Async;
import io.temporal.workflow.CancellationScope;
import io.temporal.workflow.Promise;
import io.temporal.workflow.Workflow;
import io.temporal.workflow.WorkflowInterface;
import io.temporal.workflow.WorkflowMethod;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

final class HeadStartTest {
    @ActivityInterface
    public interface Steps {
        String perform(String kind);
    }

    @WorkflowInterface
    public interface Together {
        @WorkflowMethod
        String run(List<String> kinds);
    }

    /** Runs steps side by side, as extracts do: the first failure cancels the others, and waits for them. */
    public static final class TogetherImpl implements Together {
        private final Steps steps = Workflow.newActivityStub(
                Steps.class,
                ActivityOptions.newBuilder()
                        .setStartToCloseTimeout(Duration.ofMinutes(1))
                        .setHeartbeatTimeout(Duration.ofSeconds(10))
                        .setCancellationType(ActivityCancellationType.WAIT_CANCELLATION_COMPLETED)
                        .setRetryOptions(RetryOptions.newBuilder()
                                .setInitialInterval(Duration.ofMillis(10))
                                .setMaximumAttempts(3)
                                .build())
                        .build());

        @Override
        public String run(List<String> kinds) {
            List<Promise<String>> results = new ArrayList<>();
            CancellationScope scope = Workflow.newCancellationScope(
                    () -> kinds.forEach(kind -> results.add(Async.function(steps::perform, kind))));
            scope.run();
            if (kinds.contains("quick")) {
                results.get(kinds.indexOf("quick")).get();
                scope.cancel();
            }
            results.forEach(Promise::getFailure);
            return results.getFirst().get();
        }
    }

    private final List<String> events = new CopyOnWriteArrayList<>();
    private final CountDownLatch begun = new CountDownLatch(1);
    private final TestWorkflowEnvironment temporal =
            TestWorkflowEnvironment.newInstance(TestEnvironmentOptions.newBuilder()
                    .setUseTimeskipping(false)
                    .setWorkerFactoryOptions(WorkerFactoryOptions.newBuilder()
                            .setWorkerInterceptors(new HeadStart())
                            .build())
                    .build());

    private final class Performer implements Steps {
        @Override
        public String perform(String kind) {
            events.add("began " + kind + " "
                    + Activity.getExecutionContext().getInfo().getAttempt());
            begun.countDown();
            try {
                int beats = switch (kind) {
                    case "failing" -> throw ApplicationFailure.newFailure("broken", "DVT000");
                    case "slow" -> 12;
                    case "endless" -> Integer.MAX_VALUE;
                    default -> 0;
                };
                for (int beat = 0; beat < beats; beat++) {
                    LockSupport.parkNanos(Duration.ofMillis(50).toNanos());
                    Activity.getExecutionContext().heartbeat(beat);
                }
                return kind;
            } finally {
                events.add("ended " + kind);
            }
        }
    }

    private WorkflowStub start(String... kinds) {
        Worker worker = temporal.newWorker(
                "queue", Workers.options(Duration.ofMillis(50)).build());
        worker.registerWorkflowImplementationTypes(TogetherImpl.class);
        worker.registerActivitiesImplementations(new Performer());
        temporal.start();
        WorkflowStub workflow = temporal.getWorkflowClient()
                .newUntypedWorkflowStub(
                        "Together",
                        WorkflowOptions.newBuilder()
                                .setTaskQueue("queue")
                                .setWorkflowId("together")
                                .build());
        workflow.start(List.of(kinds));
        return workflow;
    }

    private List<HistoryEvent> history() {
        return temporal.getWorkflowClient().fetchHistory("together").getEvents();
    }

    @AfterEach
    void stop() {
        temporal.close();
    }

    @Test
    void aQuickStepNeedsNoOrdinaryActivity() {
        assertThat(start("quick").getResult(String.class)).isEqualTo("quick");
        assertThat(history()).noneMatch(HistoryEvent::hasActivityTaskScheduledEventAttributes);
    }

    @Test
    void aSlowStepIsTakenOverAndNotBegunAgain() {
        assertThat(start("slow").getResult(String.class)).isEqualTo("slow");
        assertThat(events).containsExactly("began slow 1", "ended slow");
        assertThat(history()).anyMatch(HistoryEvent::hasActivityTaskCompletedEventAttributes);
    }

    @Test
    void aFailingStepGetsJustItsAttemptsAndKeepsItsFailure() {
        assertThatThrownBy(() -> start("failing").getResult(String.class))
                .rootCause()
                .isInstanceOfSatisfying(
                        ApplicationFailure.class,
                        failure -> assertThat(failure.getType()).isEqualTo("DVT000"));
        assertThat(events)
                .filteredOn(event -> event.startsWith("began"))
                .containsExactly("began failing 1", "began failing 2", "began failing 3");
    }

    @Test
    void aCancelledWorkflowEndsAfterItsStep() throws InterruptedException {
        WorkflowStub workflow = start("endless");
        begun.await();
        workflow.cancel();
        assertThatThrownBy(() -> workflow.getResult(String.class))
                .isInstanceOf(WorkflowFailedException.class)
                .hasCauseInstanceOf(CanceledFailure.class);
        assertThat(events).containsExactly("began endless 1", "ended endless");
    }

    @Test
    void aStepThatIsCancelledBeforeItIsTakenOverStopsToo() {
        assertThat(start("quick", "endless").getResult(String.class)).isEqualTo("quick");
        assertThat(events).contains("ended endless");
    }
}
