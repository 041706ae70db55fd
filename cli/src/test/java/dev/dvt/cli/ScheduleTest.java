package dev.dvt.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.sun.net.httpserver.HttpServer;
import dev.dvt.federation.store.Json;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class ScheduleTest extends ClusterProject {
    @Test
    void schedulesFollowTheFile() throws Exception {
        schedules("""
                  nightly: {cron: "0 3 * * *", time_zone: Asia/Kolkata, overlap: buffer_one}
                  yearly: {cron: "@yearly"}
                """);
        assertThat(succeeded(dvt("schedule", "list"))).containsPattern("nightly +not applied");
        assertThat(succeeded(dvt("schedule", "apply", "--task-queue=deserted")))
                .contains("Created schedule nightly", "No worker is polling")
                .containsPattern("nightly +active +\\S+T21:30:00Z");
        assertThat(cluster.temporal().cli("schedule", "describe", "--schedule-id", "shop/nightly"))
                .contains("BufferOne");

        succeeded(dvt("schedule", "pause", "nightly"));
        schedules("  nightly: {cron: \"0 4 * * *\"}");
        assertThat(succeeded(dvt("schedule", "apply", "--task-queue=deserted")))
                .contains("Updated schedule nightly", "Removed schedule yearly")
                .containsPattern("nightly +paused");
        succeeded(dvt("schedule", "resume", "nightly"));
        assertThat(succeeded(dvt("schedule", "list")))
                .containsPattern("nightly +active +\\S+T04:00:00Z")
                .doesNotContain("yearly");

        for (String wrong : List.of(
                "cron: '99 4 * * *'", "cron: '@daily', time_zone: Mars/Olympus", "cron: '@daily', verb: clean")) {
            schedules("  nightly: {" + wrong + "}");
            DvtProcess.Result refused = dvt("schedule", "apply");
            assertThat(refused.output())
                    .contains("Error DVT", "nightly", "dvt_project.yml")
                    .doesNotContain("DVT999");
            assertThat(refused.exitCode()).isEqualTo(2);
        }
    }

    @Test
    void aFailedFiringCallsTheWebhookWhoseSecretOnlyTheWorkersKnow() throws Exception {
        CompletableFuture<List<String>> call = new CompletableFuture<>();
        HttpServer webhook =
                HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0, "/", exchange -> {
                    String body = new String(exchange.getRequestBody().readAllBytes(), UTF_8);
                    exchange.sendResponseHeaders(204, -1);
                    exchange.close();
                    call.complete(List.of(exchange.getRequestURI().getPath(), body));
                });
        webhook.start();
        try {
            write("models/good.sql", FEDERATED + "select {{ var('n') }} as n");
            write("models/bad.sql", FEDERATED + "select lost from {{ source('crm', 'sales') }}");
            write("models/unselected.sql", FEDERATED + "select 1 as n");
            schedules("""
                      alarm:
                        cron: "@yearly"
                        select: [good, bad]
                        vars: {n: 7}
                        webhook: "http://127.0.0.1:%d/{{ env_var('ALERT_TOKEN') }}"
                    """.formatted(webhook.getAddress().getPort()));
            succeeded(dvt("schedule", "apply"));
            write("models/good.sql", "an edit that was not applied");

            succeeded(dvt("schedule", "trigger", "alarm"));

            Patience.until("the webhook is called", call::isDone);
        } finally {
            webhook.stop(1);
        }
        assertThat(call.join().getFirst()).isEqualTo("/" + TestingCluster.ALERT_TOKEN);
        JsonNode report = Json.read(call.join().getLast(), JsonNode.class);
        assertThat(report.path("schedule").asText()).isEqualTo("alarm");
        assertThat(report.path("failed")).map(JsonNode::asText).containsExactly("model.shop.bad");
        assertThat(dvt("status", report.path("run").asText()).output()).contains("PASS=1 WARN=0 ERROR=1 SKIP=0");
        assertThat(database.rows("table good")).containsExactly("7");
        assertThat(succeeded(dvt("schedule", "list"))).containsPattern("alarm +active +\\S+Z +\\S+Z");

        String firing = Json.read(
                        cluster.temporal()
                                .cli("schedule", "describe", "--schedule-id", "shop/alarm", "--output", "json"),
                        JsonNode.class)
                .at("/info/recentActions/0/startWorkflowResult/workflowId")
                .asText();
        String history = cluster.temporal().cli("workflow", "show", "--workflow-id", firing, "--detailed", "--follow");
        assertThat(history + cluster.logs()).contains("call the webhook").doesNotContain(TestingCluster.ALERT_TOKEN);
        record("failed-firing", firing);
    }

    private void schedules(String entries) throws IOException {
        write("dvt_project.yml", "store: " + store() + "\nschedules:\n" + entries);
    }
}
