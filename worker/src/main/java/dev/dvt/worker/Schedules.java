package dev.dvt.worker;

import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.error.ErrorCode;
import dev.dvt.project.ScheduleSetting;
import dev.dvt.workflows.ScheduledWorkflow;
import dev.dvt.workflows.ScheduledWorkflow.ScheduleRef;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import io.temporal.api.enums.v1.ScheduleOverlapPolicy;
import io.temporal.client.WorkflowOptions;
import io.temporal.client.schedules.Schedule;
import io.temporal.client.schedules.ScheduleActionStartWorkflow;
import io.temporal.client.schedules.ScheduleAlreadyRunningException;
import io.temporal.client.schedules.ScheduleClient;
import io.temporal.client.schedules.ScheduleClientOptions;
import io.temporal.client.schedules.ScheduleDescription;
import io.temporal.client.schedules.ScheduleException;
import io.temporal.client.schedules.ScheduleHandle;
import io.temporal.client.schedules.ScheduleOptions;
import io.temporal.client.schedules.SchedulePolicy;
import io.temporal.client.schedules.ScheduleSpec;
import io.temporal.client.schedules.ScheduleUpdate;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Consumer;

/** One project's Temporal Schedules. */
public final class Schedules {
    public record Standing(boolean paused, Optional<Instant> next, Optional<Instant> last) {}

    /** After an outage, a missed run is made up only if it is this recent. Temporal's default is a year. */
    private static final Duration CATCH_UP = Duration.ofHours(1);

    private final RemoteTemporal temporal;
    private final ScheduleClient client;
    private final String project;

    public Schedules(RemoteTemporal temporal, String project) {
        this.temporal = temporal;
        this.project = project;
        client = ScheduleClient.newInstance(
                temporal.client().getWorkflowServiceStubs(),
                ScheduleClientOptions.newBuilder()
                        .setNamespace(temporal.client().getOptions().getNamespace())
                        .build());
    }

    public String queue() {
        return temporal.queue();
    }

    /** Creates the schedule or replaces its definition. One that is paused stays so. Returns whether it is new. */
    public boolean apply(ScheduleSetting setting, ScheduleRef reference) {
        Schedule schedule = Schedule.newBuilder()
                .setAction(ScheduleActionStartWorkflow.newBuilder()
                        .setWorkflowType(ScheduledWorkflow.class)
                        .setArguments(reference)
                        .setOptions(WorkflowOptions.newBuilder()
                                .setWorkflowId(id(setting.name()))
                                .setTaskQueue(temporal.queue())
                                .build())
                        .build())
                .setSpec(ScheduleSpec.newBuilder()
                        .setCronExpressions(List.of(setting.cron()))
                        .setTimeZoneName(setting.timeZone())
                        .build())
                .setPolicy(SchedulePolicy.newBuilder()
                        .setOverlap(ScheduleOverlapPolicy.valueOf(
                                "SCHEDULE_OVERLAP_POLICY_" + setting.overlap().toUpperCase(Locale.ROOT)))
                        .setCatchupWindow(CATCH_UP)
                        .build())
                .build();
        try {
            return put(setting.name(), schedule);
        } catch (DvtException failure) {
            if (failure.getCause() instanceof StatusRuntimeException refusal
                    && refusal.getStatus().getCode() == Status.Code.INVALID_ARGUMENT) {
                throw new DvtException(
                        ErrorCode.INVALID_PROJECT,
                        "Cannot apply schedule " + setting.name() + ", Temporal refuses it: "
                                + refusal.getStatus().getDescription(),
                        "correct it in dvt_project.yml");
            }
            throw failure;
        }
    }

    private boolean put(String name, Schedule schedule) {
        return temporal.call(() -> {
            try {
                client.createSchedule(
                        id(name), schedule, ScheduleOptions.newBuilder().build());
                return true;
            } catch (ScheduleAlreadyRunningException exists) {
                client.getHandle(id(name))
                        .update(old -> new ScheduleUpdate(Schedule.newBuilder(schedule)
                                .setState(old.getDescription().getSchedule().getState())
                                .build()));
                return false;
            }
        });
    }

    /** Empty if the schedule has not been applied. */
    public Optional<Standing> standing(String name) {
        return temporal.call(() -> {
            try {
                ScheduleDescription described = client.getHandle(id(name)).describe();
                return Optional.of(new Standing(
                        described.getSchedule().getState().isPaused(),
                        described.getInfo().getNextActionTimes().stream().findFirst(),
                        described.getInfo().getRecentActions().stream()
                                .map(action -> action.getStartedAt())
                                .max(Comparator.naturalOrder())));
            } catch (ScheduleException failure) {
                if (failure.getCause() instanceof StatusRuntimeException refusal
                        && refusal.getStatus().getCode() == Status.Code.NOT_FOUND) {
                    return Optional.empty();
                }
                throw failure;
            }
        });
    }

    public void pause(String name) {
        change(name, ScheduleHandle::pause);
    }

    public void resume(String name) {
        change(name, ScheduleHandle::unpause);
    }

    public void trigger(String name) {
        change(name, ScheduleHandle::trigger);
    }

    public void delete(String name) {
        change(name, ScheduleHandle::delete);
    }

    private void change(String name, Consumer<ScheduleHandle> change) {
        if (standing(name).isEmpty()) {
            throw new DvtException(
                    ErrorCode.RUN_NOT_FOUND,
                    "Cannot find the schedule on Temporal: " + name,
                    "see dvt schedule list, or run dvt schedule apply");
        }
        temporal.call(() -> {
            change.accept(client.getHandle(id(name)));
            return true;
        });
    }

    private String id(String name) {
        return project + "/" + name;
    }
}
