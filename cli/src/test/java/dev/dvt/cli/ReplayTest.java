package dev.dvt.cli;

import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dvt.federation.store.Json;
import dev.dvt.workflows.ModelWorkflowImpl;
import dev.dvt.workflows.RunWorkflowImpl;
import dev.dvt.workflows.ScheduledWorkflowImpl;
import io.temporal.common.WorkflowExecutionHistory;
import io.temporal.testing.WorkflowReplayer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * A worker of this version must be able to take over the runs that the recorded version began. To record again, after
 * a change that is meant to break that: {@code mvn -pl cli -am test -Dtest=SubmitTest,WorkerTest,ScheduleTest -Ddvt.record}
 */
class ReplayTest {
    private static final Path FOLDER = Path.of("src/test/resources/histories");

    /** Keeps an ended workflow's history, without the machine's name, if the tests were asked to record. */
    static void record(TestingTemporal temporal, String workflowId, String name) throws IOException {
        if (Boolean.getBoolean("dvt.record")) {
            String shown = temporal.cli(
                    "workflow",
                    "show",
                    "--workflow-id",
                    workflowId,
                    "--output",
                    "json",
                    "--no-json-shorthand-payloads");
            String events = Json.read(shown, JsonNode.class)
                    .required("events")
                    .valueStream()
                    .map(JsonNode::toString)
                    .collect(Collectors.joining(",\n", "{\"events\": [\n", "\n]}\n"));
            Files.createDirectories(FOLDER);
            Files.writeString(FOLDER.resolve(name + ".json"), events.replaceAll("\"\\d+@[^\":]+", "\"worker"));
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "run",
                "failed-run",
                "waiting-run",
                "cancelled-run",
                "failed-firing",
                "standard-model",
                "direct-model",
                "failed-model",
                "cancelled-model"
            })
    void aRecordedHistoryReplays(String name) throws IOException {
        String history = Files.readString(FOLDER.resolve(name + ".json"));

        assertThatCode(() -> replay(history)).doesNotThrowAnyException();
    }

    @Test
    void aHistoryWithOtherStepsDoesNot() throws IOException {
        String history = Files.readString(FOLDER.resolve("standard-model.json")).replace("\"Ingest\"", "\"Digest\"");

        assertThatThrownBy(() -> replay(history)).hasStackTraceContaining("NonDeterministicException");
    }

    private static void replay(String history) throws Exception {
        WorkflowReplayer.replayWorkflowExecution(
                WorkflowExecutionHistory.fromJson(history),
                RunWorkflowImpl.class,
                ModelWorkflowImpl.class,
                ScheduledWorkflowImpl.class);
    }
}
