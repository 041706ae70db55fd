package dev.dvt.worker;

import dev.dvt.activities.Host;
import dev.dvt.activities.ModelSteps;
import dev.dvt.activities.ScheduleSteps;
import dev.dvt.workflows.ModelWorkflowImpl;
import dev.dvt.workflows.RunActivities;
import dev.dvt.workflows.RunWorkflowImpl;
import dev.dvt.workflows.ScheduledWorkflowImpl;
import io.temporal.worker.Worker;
import io.temporal.worker.WorkerOptions;
import java.time.Duration;

/** What every worker runs, embedded or not. */
final class Workers {
    private Workers() {}

    /** @param heartbeats how often a step's progress is sent, and so how soon it hears of cancellation */
    static WorkerOptions.Builder options(Duration heartbeats) {
        return WorkerOptions.newBuilder()
                .setMaxHeartbeatThrottleInterval(heartbeats)
                // On a busy machine, a workflow thread can go without a core for longer than the default second.
                .setDefaultDeadlockDetectionTimeout(Duration.ofSeconds(9).toMillis());
    }

    static void register(Worker worker, Host host, RunActivities runSteps) {
        worker.registerWorkflowImplementationTypes(
                RunWorkflowImpl.class, ModelWorkflowImpl.class, ScheduledWorkflowImpl.class);
        worker.registerActivitiesImplementations(runSteps, new ModelSteps(host), new ScheduleSteps(host));
    }
}
