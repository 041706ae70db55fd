package dev.dvt.workflows;

import io.temporal.activity.ActivityCancellationType;
import io.temporal.activity.ActivityOptions;
import io.temporal.api.enums.v1.ParentClosePolicy;
import io.temporal.common.RetryOptions;
import io.temporal.workflow.ChildWorkflowCancellationType;
import io.temporal.workflow.ChildWorkflowOptions;
import java.time.Duration;

/** Timeouts and retries of all activities and children. A summary is what Temporal's web UI shows. */
final class StepOptions {
    /** Steps beat from a side thread, so this much silence means that the worker is dead or frozen. */
    private static final Duration HEARTBEAT = Duration.ofSeconds(10);

    /** A dbt process that is given up is not started again, so it is given longer. */
    private static final Duration DBT_HEARTBEAT = Duration.ofSeconds(25);

    /** A large table may take days; the heartbeat is what finds a lost step. */
    private static final Duration LONGEST_STEP = Duration.ofDays(7);

    /** Only transient failures are retryable. These waits add up to about a minute, enough for a server to restart. */
    private static final RetryOptions BOUNDED = RetryOptions.newBuilder()
            .setInitialInterval(Duration.ofMillis(500))
            .setMaximumInterval(Duration.ofSeconds(20))
            .setMaximumAttempts(8)
            .build();

    /** Temporal refuses a summary of more than 400 bytes, and a name may have four to a character. */
    private static final int MAX_SUMMARY = 90;

    private StepOptions() {}

    static ActivityOptions repeatable(String summary) {
        return options(summary, HEARTBEAT);
    }

    static ActivityOptions dbt(String summary) {
        return options(summary, DBT_HEARTBEAT);
    }

    static ChildWorkflowOptions child(String workflowId, String summary) {
        return ChildWorkflowOptions.newBuilder()
                .setWorkflowId(workflowId)
                .setStaticSummary(shorten(summary))
                .setCancellationType(ChildWorkflowCancellationType.WAIT_CANCELLATION_COMPLETED)
                .setParentClosePolicy(ParentClosePolicy.PARENT_CLOSE_POLICY_REQUEST_CANCEL)
                .build();
    }

    private static ActivityOptions options(String summary, Duration heartbeat) {
        return ActivityOptions.newBuilder()
                .setSummary(shorten(summary))
                .setStartToCloseTimeout(LONGEST_STEP)
                .setHeartbeatTimeout(heartbeat)
                .setRetryOptions(BOUNDED)
                // A cancelled step must stop its query and remove its staging before the run ends.
                .setCancellationType(ActivityCancellationType.WAIT_CANCELLATION_COMPLETED)
                .build();
    }

    private static String shorten(String summary) {
        return summary.length() <= MAX_SUMMARY ? summary : summary.substring(0, MAX_SUMMARY) + "...";
    }
}
