package dev.dvt.worker;

import io.temporal.client.WorkflowFailedException;
import io.temporal.client.WorkflowStub;
import io.temporal.failure.ApplicationFailure;
import io.temporal.failure.CanceledFailure;

/** A started run, as its client follows it. */
public final class RunHandle {
    /** How a run ended. */
    public sealed interface Outcome {
        record Finished(int exitCode) implements Outcome {}

        record Cancelled() implements Outcome {}

        /** The run as a whole was refused or broke down. The code is empty where a step timed out. */
        record Failed(String code, String message) implements Outcome {}
    }

    private final WorkflowStub workflow;

    RunHandle(WorkflowStub workflow) {
        this.workflow = workflow;
    }

    public Outcome await() {
        try {
            return new Outcome.Finished(workflow.getResult(Integer.class));
        } catch (WorkflowFailedException failure) {
            for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
                if (cause instanceof CanceledFailure) {
                    return new Outcome.Cancelled();
                }
                if (cause instanceof ApplicationFailure coded) {
                    return new Outcome.Failed(coded.getType(), coded.getOriginalMessage());
                }
            }
            return new Outcome.Failed("", "");
        }
    }

    /** Asks the run to stop its queries and clean up. {@link #await} returns once it has. */
    public void cancel() {
        workflow.cancel();
    }
}
