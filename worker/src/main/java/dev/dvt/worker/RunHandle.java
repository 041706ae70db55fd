package dev.dvt.worker;

import dev.dvt.workflows.RunRef;
import dev.dvt.workflows.RunWorkflow;
import io.temporal.api.enums.v1.WorkflowExecutionStatus;
import io.temporal.client.WorkflowClient;
import io.temporal.client.WorkflowFailedException;
import io.temporal.client.WorkflowNotFoundException;
import io.temporal.client.WorkflowOptions;
import io.temporal.client.WorkflowStub;
import io.temporal.failure.ApplicationFailure;
import io.temporal.failure.CanceledFailure;
import io.temporal.failure.TerminatedFailure;
import org.slf4j.LoggerFactory;

/** A started run, as its client follows it. */
public final class RunHandle {
    /** How a run ended. */
    public sealed interface Outcome {
        record Finished(int exitCode) implements Outcome {}

        record Cancelled() implements Outcome {}

        /** The run as a whole was refused or broke down. The code is empty where a step timed out. */
        record Failed(String code, String message) implements Outcome {}
    }

    /** A workflow's start and its first task, scheduled. */
    private static final int EVENTS_BEFORE_A_WORKER = 2;

    private final WorkflowStub workflow;

    RunHandle(WorkflowStub workflow) {
        this.workflow = workflow;
    }

    static RunHandle start(WorkflowClient client, String queue, RunRef run, String summary) {
        WorkflowStub workflow = client.newUntypedWorkflowStub(
                RunWorkflow.class.getSimpleName(),
                WorkflowOptions.newBuilder()
                        .setTaskQueue(queue)
                        .setWorkflowId(run.workflowId())
                        .setStaticSummary(summary)
                        .build());
        workflow.start(run, 0);
        return new RunHandle(client.newUntypedWorkflowStub(run.workflowId()));
    }

    public Outcome await() {
        try {
            workflow.getResult(Void.class);
            return new Outcome.Finished(0);
        } catch (WorkflowFailedException failure) {
            for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
                if (cause instanceof CanceledFailure || cause instanceof TerminatedFailure) {
                    return new Outcome.Cancelled();
                }
                if (cause instanceof ApplicationFailure coded) {
                    return coded.getType().equals(RunWorkflow.NODES_FAILED)
                            ? new Outcome.Finished(coded.getDetails().get(0, Integer.class))
                            : new Outcome.Failed(coded.getType(), coded.getOriginalMessage());
                }
            }
            return new Outcome.Failed("", "");
        }
    }

    /** False also where Temporal has forgotten the run, or never had it. */
    public boolean isRunning() {
        try {
            return workflow.describe().getStatus() == WorkflowExecutionStatus.WORKFLOW_EXECUTION_STATUS_RUNNING;
        } catch (WorkflowNotFoundException forgotten) {
            return false;
        }
    }

    public boolean awaitsWorker() {
        return workflow.describe().getHistoryLength() <= EVENTS_BEFORE_A_WORKER;
    }

    /** Asks the run to stop its queries and clean up. {@link #await} returns once it has. */
    public void cancel() {
        try {
            workflow.cancel();
        } catch (WorkflowNotFoundException ended) {
            LoggerFactory.getLogger(RunHandle.class).debug("The run has ended already", ended);
        }
    }

    /** Ends a run that no worker has taken, and that therefore has nothing to clean up. */
    public void withdraw() {
        workflow.terminate("cancelled before any worker took it");
    }
}
