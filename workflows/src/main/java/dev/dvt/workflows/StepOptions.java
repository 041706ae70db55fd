package dev.dvt.workflows;

import io.temporal.activity.ActivityCancellationType;
import io.temporal.activity.ActivityOptions;
import io.temporal.common.RetryOptions;
import java.time.Duration;

/** Timeouts and retries of all activities. */
final class StepOptions {
    /** Steps beat from a side thread, so this much silence means that the worker is dead or frozen. */
    private static final Duration HEARTBEAT = Duration.ofSeconds(20);

    /** A large table may take days; the heartbeat is what finds a lost step. */
    private static final Duration LONGEST_STEP = Duration.ofDays(7);

    /** Only transient failures are retryable. These waits add up to about a minute, enough for a server to restart. */
    private static final RetryOptions BOUNDED = RetryOptions.newBuilder()
            .setInitialInterval(Duration.ofMillis(500))
            .setMaximumInterval(Duration.ofSeconds(20))
            .setMaximumAttempts(8)
            .build();

    private static final RetryOptions ONCE =
            RetryOptions.newBuilder().setMaximumAttempts(1).build();

    private StepOptions() {}

    /** For a step that may be repeated. The summary is what Temporal's web UI shows. */
    static ActivityOptions repeatable(String summary) {
        return options(summary, BOUNDED);
    }

    /** For users' hooks and standard models, which may not be safe to run twice. */
    static ActivityOptions once(String summary) {
        return options(summary, ONCE);
    }

    private static ActivityOptions options(String summary, RetryOptions retries) {
        return ActivityOptions.newBuilder()
                .setSummary(summary)
                .setStartToCloseTimeout(LONGEST_STEP)
                .setHeartbeatTimeout(HEARTBEAT)
                .setRetryOptions(retries)
                // A cancelled step must stop its query and remove its staging before the run ends.
                .setCancellationType(ActivityCancellationType.WAIT_CANCELLATION_COMPLETED)
                .build();
    }
}
