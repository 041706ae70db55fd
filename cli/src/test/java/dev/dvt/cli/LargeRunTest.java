package dev.dvt.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.dvt.workflows.ModelRef;
import dev.dvt.workflows.ModelWorkflow;
import dev.dvt.workflows.RunActivities;
import dev.dvt.workflows.RunPlan;
import dev.dvt.workflows.RunRef;
import dev.dvt.workflows.RunWorkflowImpl;
import io.temporal.api.history.v1.History;
import io.temporal.api.history.v1.HistoryEvent;
import io.temporal.client.WorkflowClient;
import io.temporal.client.WorkflowOptions;
import io.temporal.client.WorkflowStub;
import io.temporal.serviceclient.WorkflowServiceStubs;
import io.temporal.serviceclient.WorkflowServiceStubsOptions;
import io.temporal.worker.Worker;
import io.temporal.worker.WorkerFactory;
import io.temporal.worker.WorkerOptions;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/**
 * A run's history on the real server, which enforces the limits that the in-memory one does not. A model's own history
 * does not grow with the run, so the models here end at once. Each page is a history of its own, so one full page and
 * the start of the next show the most that any run needs; {@code -Ddvt.models=2000} takes minutes.
 */
class LargeRunTest {
    private static final int MODELS = Integer.getInteger("dvt.models", RunPlan.MAX_MODELS + 30);
    private static final Set<String> BUILT = ConcurrentHashMap.newKeySet();

    public static final class InstantModel implements ModelWorkflow {
        @Override
        public Built build(ModelRef model) {
            BUILT.add(model.id());
            return new Built("analytics.public." + model.id() + " on warehouse", 1, "direct path");
        }
    }

    @Test
    void eachPageStaysUnderEveryWarning() throws Exception {
        WorkflowServiceStubs service = WorkflowServiceStubs.newServiceStubs(WorkflowServiceStubsOptions.newBuilder()
                .setTarget(TestingCluster.get().temporal().address())
                .build());
        WorkflowClient client = WorkflowClient.newInstance(service);
        WorkerFactory workers = WorkerFactory.newInstance(client);
        try {
            Worker worker = workers.newWorker(
                    "large",
                    WorkerOptions.newBuilder()
                            .setDefaultDeadlockDetectionTimeout(9000)
                            .build());
            worker.registerWorkflowImplementationTypes(RunWorkflowImpl.class, InstantModel.class);
            worker.registerActivitiesImplementations(steps());
            workers.start();
            RunRef run =
                    new RunRef("s3://a-bucket-with-a-long-name/and/a/prefix", "large", "20200101-000000-00000000", 1);
            WorkflowStub workflow = client.newUntypedWorkflowStub(
                    "RunWorkflow",
                    WorkflowOptions.newBuilder()
                            .setTaskQueue("large")
                            .setWorkflowId(run.workflowId())
                            .build());
            String page = workflow.start(run, 0).getRunId();
            workflow.getResult(10, TimeUnit.MINUTES, Void.class);

            assertThat(BUILT).hasSize(MODELS);
            int pages = 0;
            for (; !page.isEmpty(); pages++) {
                History history = client.fetchHistory(run.workflowId(), page).getHistory();
                assertThat(history.getEventsCount()).isLessThan(4096);
                assertThat(history.getSerializedSize()).isLessThan(4 << 20);
                assertThat(history.getEventsList())
                        .map(HistoryEvent::getSerializedSize)
                        .allMatch(size -> size < 512 << 10);
                page = history.getEventsList()
                        .getLast()
                        .getWorkflowExecutionContinuedAsNewEventAttributes()
                        .getNewExecutionRunId();
            }
            assertThat(pages).isEqualTo(Math.ceilDiv(MODELS, RunPlan.MAX_MODELS));
        } finally {
            workers.shutdownNow();
            service.shutdownNow();
        }
    }

    private static Object steps() {
        return Proxy.newProxyInstance(
                LargeRunTest.class.getClassLoader(),
                new Class<?>[] {RunActivities.class},
                (_, method, arguments) -> switch (method.getName()) {
                    case "prepare" -> page((Integer) arguments[1]);
                    case "runStartHooks" -> true;
                    case "finish" -> 0;
                    case "conclude" -> List.of();
                    default -> throw new AssertionError(method);
                });
    }

    /** A page that is full of both models and links, in layers that each wait for the whole layer before. */
    private static RunPlan page(int from) {
        int layer = RunPlan.MAX_ENTRIES / RunPlan.MAX_MODELS;
        int end = Math.min(MODELS, from + RunPlan.MAX_MODELS);
        List<RunPlan.Node> nodes = new ArrayList<>();
        for (int position = from; position < end; position++) {
            String name = "a_model_whose_name_is_as_long_as_postgres_lets_it_be_" + position;
            int layerStart = nodes.size() / layer * layer;
            nodes.add(new RunPlan.Node(
                    position,
                    new RunPlan.Model("model.large." + name, "large/" + name + "@warehouse"),
                    IntStream.range(Math.max(0, layerStart - layer), layerStart)
                            .boxed()
                            .toList()));
        }
        return new RunPlan(false, nodes, layer, false, false, end == MODELS ? 0 : end);
    }
}
