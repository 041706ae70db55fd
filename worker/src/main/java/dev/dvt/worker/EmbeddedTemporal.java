package dev.dvt.worker;

import dev.dvt.workflows.ModelActivities;
import dev.dvt.workflows.ModelWorkflowImpl;
import dev.dvt.workflows.RunActivities;
import dev.dvt.workflows.RunWorkflow;
import dev.dvt.workflows.RunWorkflowImpl;
import io.temporal.client.WorkflowClient;
import io.temporal.client.WorkflowClientOptions;
import io.temporal.client.WorkflowOptions;
import io.temporal.client.WorkflowStub;
import io.temporal.serviceclient.WorkflowServiceStubs;
import io.temporal.serviceclient.WorkflowServiceStubsOptions;
import io.temporal.testserver.TestServer;
import io.temporal.worker.Worker;
import io.temporal.worker.WorkerFactory;
import io.temporal.worker.WorkerOptions;
import java.time.Duration;

/** Temporal's in-memory server and one worker, joined by an in-process channel, so that no port is opened. */
public final class EmbeddedTemporal implements AutoCloseable {
    private static final String QUEUE = "dvt";

    private final TestServer.InProcessTestServer server = TestServer.createServer(/* lockTimeSkipping= */ true);
    private final WorkflowClient client;
    private final WorkerFactory workers;

    public EmbeddedTemporal(RunActivities runSteps, ModelActivities modelSteps) {
        WorkflowServiceStubs service = WorkflowServiceStubs.newServiceStubs(WorkflowServiceStubsOptions.newBuilder()
                .setChannel(server.getChannel())
                .build());
        // The default identity looks up the host's name, which can wait on DNS.
        client = WorkflowClient.newInstance(
                service, WorkflowClientOptions.newBuilder().setIdentity("dvt").build());
        workers = WorkerFactory.newInstance(client);
        Worker worker = workers.newWorker(
                QUEUE,
                WorkerOptions.newBuilder()
                        // Cancellation arrives in the answer to a heartbeat.
                        .setMaxHeartbeatThrottleInterval(Duration.ofMillis(200))
                        // On a busy laptop, a workflow thread can go without a core for longer than the default second.
                        .setDefaultDeadlockDetectionTimeout(
                                Duration.ofSeconds(50).toMillis())
                        .setMaxConcurrentActivityTaskPollers(2)
                        .setMaxConcurrentWorkflowTaskPollers(2)
                        .build());
        worker.registerWorkflowImplementationTypes(RunWorkflowImpl.class, ModelWorkflowImpl.class);
        worker.registerActivitiesImplementations(runSteps, modelSteps);
        workers.start();
    }

    public RunHandle start(String run) {
        WorkflowStub workflow = client.newUntypedWorkflowStub(
                RunWorkflow.class.getSimpleName(),
                WorkflowOptions.newBuilder()
                        .setTaskQueue(QUEUE)
                        .setWorkflowId(run)
                        .setWorkflowTaskTimeout(Duration.ofMinutes(1))
                        .build());
        workflow.start(run);
        return new RunHandle(workflow);
    }

    /** Only a process that lives on needs this: nothing here outlasts the JVM. */
    @Override
    public void close() {
        workers.shutdownNow();
        server.close();
    }
}
