package dev.dvt.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.dvt.connectors.testing.LocalServer;
import dev.dvt.federation.error.ErrorCode;
import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The ways to reach a Temporal server. The cluster's second worker does all its work through a secured one. */
class ConnectingTest extends ClusterProject {
    private static final String[] SUBMIT = {"submit", "--detach", "--task-queue=deserted"};

    @ParameterizedTest
    @CsvSource({
        "TLS, TEMPORAL_TLS_SERVER_CA_CERT_PATH, certification path",
        "TLS, TEMPORAL_TLS_SERVER_NAME, 127.0.0.1",
        "CERTIFICATE, TEMPORAL_TLS_CLIENT_, TLS",
        "API_KEY, TEMPORAL_API_KEY, Request unauthorized"
    })
    void aSecuredServerAdmitsOnlyAClientThatMeetsItsDemand(TestingFront.Demand demand, String needed, String complaint)
            throws Exception {
        try (TestingFront front = new TestingFront(cluster.temporal(), cluster.folder(), demand)) {
            Map<String, String> variables = front.environment();
            String run = runId(succeeded(dvt(variables, SUBMIT)));
            assertThat(succeeded(dvt(variables, "cancel", run))).contains("Cancelled run");

            variables.keySet().removeIf(name -> name.startsWith(needed));
            assertRefused(variables, complaint);
        }
    }

    @Test
    void theProfileFileNamesTheServer() throws Exception {
        try (TestingFront front =
                new TestingFront(cluster.temporal(), cluster.folder(), TestingFront.Demand.CERTIFICATE_AND_KEY)) {
            write("temporal.toml", """
                    [profile.production]
                    api_key = "%2$s"

                    [profile.production.tls]
                    server_name = "%3$s"
                    server_ca_cert_path = "%1$s/server.crt"
                    client_cert_path = "%1$s/client.crt"
                    client_key_path = "%1$s/client.key"
                    """.formatted(cluster.folder(), TestingFront.API_KEY, TestingFront.SERVER_NAME));
            Map<String, String> variables = front.environment();
            variables.keySet().retainAll(Set.of("TEMPORAL_ADDRESS"));
            variables.put(
                    "TEMPORAL_CONFIG_FILE", project.resolve("temporal.toml").toString());
            variables.put("TEMPORAL_PROFILE", "production");
            variables.put("DVT_TEMPORAL_UI", "https://temporal.test/");

            assertThat(succeeded(dvt(variables, SUBMIT)))
                    .contains("https://temporal.test/namespaces/default/workflows/shop");

            write("temporal.toml", "[profile.production]\napi_key = " + TestingFront.API_KEY);
            assertRefused(variables, "Cannot read Temporal's settings");
        }
    }

    @Test
    void wrongSettingsAreRefusedAtOnce() {
        assertRefused(Map.of("TEMPORAL_ADDRESS", "127.0.0.1:" + LocalServer.freePort()), "Cannot reach Temporal");
        assertRefused(Map.of("TEMPORAL_NAMESPACE", "unknown"), "unknown is not found");
        assertRefused(Map.of("TEMPORAL_TLS_SERVER_CA_CERT_PATH", "missing.crt"), "missing.crt");
        assertRefused(Map.of("TEMPORAL_TLS", "yes"), "neither true nor false");
        // The server speaks no TLS, so a client that is let in has not used it.
        assertRefused(Map.of("TEMPORAL_TLS", "1"), "Cannot reach Temporal");
        assertThat(stored()).isEmpty();
    }

    @Test
    void dvtServerServesItsWebUiAndKeepsItsDataOverARestart() throws Exception {
        int port = portBelowAFreeOne();
        Map<String, String> local = Map.of("TEMPORAL_ADDRESS", "127.0.0.1:" + port);
        write("dvt_project.yml", "schedules: {yearly: {cron: '@yearly'}}");
        try (TestingWorker server = startServer(port)) {
            assertThat(server.log()).contains("web UI is at http://localhost:" + (port + 1000));
            assertThat(TestingWorker.fetch("http://127.0.0.1:" + (port + 1000)).body())
                    .contains("<html");
            succeeded(dvt(local, "schedule", "apply"));
            server.drain();
            assertThat(succeeded(server.awaitEnd())).doesNotContain("\tat ");
        }
        assertRefused(local, "Cannot reach Temporal");
        try (TestingWorker _ = startServer(port)) {
            assertThat(succeeded(dvt(local, "schedule", "list"))).containsPattern("yearly +active");
        }
    }

    private TestingWorker startServer(int port) throws Exception {
        Map<String, String> path =
                Map.of("PATH", TestingTemporal.program().getParent() + File.pathSeparator + System.getenv("PATH"));
        return new TestingWorker(project, path, "server", "--port=" + port, "--data-dir=server").awaitPolling();
    }

    private static int portBelowAFreeOne() {
        while (true) {
            try (ServerSocket socket =
                    new ServerSocket(LocalServer.freePort() - 1000, 1, InetAddress.getLoopbackAddress())) {
                return socket.getLocalPort();
            } catch (IOException _) {
                // Taken; another is tried.
            }
        }
    }

    private void assertRefused(Map<String, String> variables, String complaint) {
        DvtProcess.Result refused = dvt(variables, SUBMIT);
        assertThat(refused.output())
                .contains("Error " + ErrorCode.TEMPORAL_FAILED.id(), complaint, "hint: ")
                .doesNotContain(TestingFront.API_KEY);
        assertThat(refused.exitCode()).isEqualTo(2);
    }
}
