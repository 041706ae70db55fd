package dev.dvt.workflows;

import io.temporal.activity.ActivityInterface;
import io.temporal.workflow.WorkflowInterface;
import io.temporal.workflow.WorkflowMethod;

/** What a Temporal Schedule starts: a new run of the project as it was when the schedule was applied. */
@WorkflowInterface
public interface ScheduledWorkflow {
    /** @param key where the schedule's command and snapshot lie in the store */
    record ScheduleRef(String store, String project, String name, String key) {}

    @WorkflowMethod
    void fire(ScheduleRef schedule);

    @ActivityInterface
    interface Activities {
        /** Creates the run that belongs to this firing, or finds it again. */
        RunRef createRun(ScheduleRef schedule, long firedAt, String firing);

        /** Calls the schedule's webhook, if it has one. The address comes from the snapshot, never from history. */
        void notifyFailure(ScheduleRef schedule, RunRef run);
    }
}
