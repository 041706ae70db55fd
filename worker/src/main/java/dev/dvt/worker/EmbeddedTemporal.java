package dev.dvt.worker;

import dev.dvt.activities.Host;
import dev.dvt.activities.RunSession;
import dev.dvt.federation.store.Store;
import dev.dvt.workflows.RunActivities;
import dev.dvt.workflows.RunRef;
import io.temporal.client.WorkflowClient;
import io.temporal.client.WorkflowClientOptions;
import io.temporal.serviceclient.WorkflowServiceStubs;
import io.temporal.serviceclient.WorkflowServiceStubsOptions;
import io.temporal.testserver.TestServer;
import io.temporal.worker.WorkerFactory;
import io.temporal.worker.WorkerFactoryOptions;
import io.temporal.worker.WorkerOptions;
import java.time.Duration;
import java.util.function.Function;

/**
 * Temporal's in-memory server and one worker, for one run. An in-process channel joins them, so no port is opened.
 * Both end with the process, which is quicker than closing them.
 */
public final class EmbeddedTemporal {
    private static final String QUEUE = "embedded";

    private record OneRun(RunSession session) implements Host {
        @Override
        public Lease session(RunRef run) {
            return new Lease(session, () -> {});
        }

        @Override
        public Store store(String location) {
            return session.ledger().store();
        }
    }

    private EmbeddedTemporal() {}

    public static RunHandle start(RunSession session, Function<Host, RunActivities> runSteps) {
        TestServer.InProcessTestServer server = TestServer.createServer(/* lockTimeSkipping= */ true);
        WorkflowServiceStubs service = WorkflowServiceStubs.newServiceStubs(WorkflowServiceStubsOptions.newBuilder()
                .setChannel(server.getChannel())
                .build());
        // The default identity looks up the host's name, which can wait on DNS.
        WorkflowClient client = WorkflowClient.newInstance(
                service, WorkflowClientOptions.newBuilder().setIdentity("dvt").build());
        WorkerFactory workers = WorkerFactory.newInstance(
                client,
                WorkerFactoryOptions.newBuilder()
                        .setWorkerInterceptors(new HeadStart())
                        .build());
        WorkerOptions options = Workers.options(Duration.ofMillis(200))
                .setMaxConcurrentActivityTaskPollers(2)
                .setMaxConcurrentWorkflowTaskPollers(2)
                .build();
        Host host = new OneRun(session);
        Workers.register(workers.newWorker(QUEUE, options), host, runSteps.apply(host));
        workers.start();
        return RunHandle.start(client, QUEUE, session.ledger().run(), "dvt");
    }
}
