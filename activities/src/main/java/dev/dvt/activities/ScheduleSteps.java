package dev.dvt.activities;

import static java.util.stream.Collectors.joining;

import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.error.ErrorCode;
import dev.dvt.federation.store.Archive;
import dev.dvt.federation.store.Json;
import dev.dvt.federation.store.Store;
import dev.dvt.workflows.RunRef;
import dev.dvt.workflows.ScheduledWorkflow;
import dev.dvt.workflows.ScheduledWorkflow.ScheduleRef;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** The activities around a scheduled run. */
public record ScheduleSteps(Host host) implements ScheduledWorkflow.Activities {
    private static final Duration WEBHOOK_TIMEOUT = Duration.ofSeconds(20);

    @Override
    public RunRef createRun(ScheduleRef schedule, long firedAt, String firing) {
        return new StepRunner(host, "", "schedule").call(_ -> {
            Store store = host.store(schedule.store());
            Runs runs = new Runs(store, schedule.store(), schedule.project());
            runs.sweepExpired(Instant.now());
            RunRef run = runs.newRun(Instant.ofEpochMilli(firedAt), firing);
            RunRequest applied = store.mark(schedule.key(), RunRequest.class)
                    .orElseThrow(() -> new DvtException(
                            ErrorCode.RUN_NOT_FOUND,
                            "Cannot find the project of schedule " + schedule.name() + " in the store: "
                                    + schedule.store(),
                            "run dvt schedule apply"));
            store.once(new RunLedger(store, run).requestKey(), RunRequest.class, folder -> {
                Archive.copy(store.files(schedule.key()), folder);
                return new RunRequest(
                        applied.verb(),
                        applied.arguments(),
                        applied.origin(),
                        applied.snapshot(),
                        applied.queue(),
                        firedAt);
            });
            return run;
        });
    }

    @Override
    public void notifyFailure(ScheduleRef schedule, RunRef run) {
        new StepRunner(host, "", "webhook").inSession(run, (session, _) -> {
            session.project()
                    .webhook(schedule.name())
                    .ifPresent(address -> post(address, report(schedule, session.ledger())));
            return true;
        });
    }

    /** The field {@code text} is what chat services show. */
    private static String report(ScheduleRef schedule, RunLedger ledger) {
        List<String> failed = ledger.failedNodes();
        String id = ledger.run().id();
        String text = "DVT schedule " + schedule.name() + " of " + schedule.project() + " failed"
                + (failed.isEmpty() ? "" : " in " + failed.stream().limit(10).collect(joining(", ")))
                + ". See: dvt status " + id;
        return Json.write(new TreeMap<>(Map.of(
                "text",
                text,
                "project",
                schedule.project(),
                "schedule",
                schedule.name(),
                "run",
                id,
                "failed",
                failed)));
    }

    /** No message or cause holds the address, which is often a secret. */
    private static void post(String address, String body) {
        String problem;
        try (HttpClient client = HttpClient.newBuilder()
                .version(HttpClient.Version.HTTP_1_1)
                .connectTimeout(WEBHOOK_TIMEOUT)
                .build()) {
            HttpRequest request = HttpRequest.newBuilder(URI.create(address))
                    .timeout(WEBHOOK_TIMEOUT)
                    .header("Content-Type", "application/json")
                    .POST(HttpRequest.BodyPublishers.ofString(body))
                    .build();
            int status =
                    client.send(request, HttpResponse.BodyHandlers.discarding()).statusCode();
            if (status / 100 == 2) {
                return;
            }
            problem = "it answered with status " + status;
        } catch (IllegalArgumentException malformed) {
            throw new DvtException(
                    ErrorCode.INVALID_PROJECT,
                    "Cannot call the webhook, its address is not an http or https URL",
                    "correct webhook in dvt_project.yml");
        } catch (IOException unreachable) {
            problem = "it cannot be reached: " + unreachable.getClass().getSimpleName();
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
            throw DvtException.cancelled();
        }
        throw new DvtException(
                ErrorCode.WEBHOOK_FAILED, "Cannot call the webhook, " + problem, "check webhook in dvt_project.yml");
    }
}
