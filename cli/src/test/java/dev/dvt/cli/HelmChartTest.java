package dev.dvt.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.dvt.cli.DvtProcess.Result;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The chart on a real API server, and its pod's command on a real Temporal server. */
class HelmChartTest {
    private static final String CHART = "../helm";
    private static final String FILES = "src/test/resources/helm/";
    private static final String OPTIONAL_KINDS =
            "poddisruptionbudgets,services,servicemonitors,scaledobjects,triggerauthentications";

    private static TestingKubernetes kubernetes;

    @BeforeAll
    static void startCluster() throws Exception {
        kubernetes = new TestingKubernetes();
        kubernetes.kubectl("create", "--filename=" + FILES + "cluster.yaml");
        kubernetes.kubectl("wait", "--for=condition=Established", "--all", "customresourcedefinitions");
    }

    @Test
    void installsALockedDownWorker() throws IOException {
        deploy("install", "plain");

        JsonNode pod = podOf("plain");
        JsonNode container = pod.at("/containers/0");
        assertAdmitted(pod);
        assertThat(Files.readString(Path.of("pom.xml")))
                .as("the image's tag is DVT's version")
                .contains("<version>" + container.path("image").asText().replace("dvt:", "") + "</version>");
        assertThat(container.at("/securityContext/readOnlyRootFilesystem").asBoolean())
                .isTrue();
        assertThat(pod.at("/volumes/0/emptyDir/sizeLimit").asText()).isEqualTo("20Gi");
        assertThat(container.at("/resources/requests/ephemeral-storage").asText())
                .isEqualTo("20Gi");
        assertThat(optionalObjects("plain")).isEmpty();

        ((ObjectNode) container).remove("securityContext");
        assertThat(kubernetes.admit(pod).output()).contains("violates PodSecurity");
    }

    @Test
    void upgradesToEveryOptionAndBack() throws IOException {
        deploy("install", "full");
        deploy("upgrade", "full", "--values=" + FILES + "everything.yaml");

        JsonNode pod = podOf("full");
        JsonNode container = pod.at("/containers/0");
        assertAdmitted(pod);
        assertThat(container.at("/resources/limits/memory").asText()).isEqualTo("10Gi");
        assertThat(container.at("/env/0/value").asText()).isEqualTo("-Xmx1024m -Duser.timezone=UTC");
        assertThat(container.path("args"))
                .map(JsonNode::asText)
                .contains("--memory-limit=6144MiB", "--drain-seconds=3600", "--store=s3://lake/dvt runs");
        assertThat(pod.path("terminationGracePeriodSeconds").asInt()).isEqualTo(3620);
        assertThat(container.path("env").findValuesAsText("name"))
                .contains("TEMPORAL_API_KEY", "TEMPORAL_TLS", "TEMPORAL_TLS_CLIENT_KEY_PATH", "AWS_REGION");
        assertThat(pod.properties())
                .map(field -> field.getKey())
                .contains("imagePullSecrets", "nodeSelector", "affinity", "tolerations", "topologySpreadConstraints");
        assertThat(optionalObjects("full")).hasSize(5);
        JsonNode scaling = kubernetes.get("scaledobject", "full-worker").path("spec");
        assertThat(scaling.at("/scaleTargetRef/name").asText()).isEqualTo("full-worker");
        assertThat(scaling.at("/triggers/0/metadata/taskQueue").asText()).isEqualTo("nightly: eu");

        kubernetes.kubectl("scale", "deployment/full-worker", "--replicas=5");
        deploy("upgrade", "full", "--values=" + FILES + "everything.yaml", "--set=slots=4");
        assertThat(kubernetes
                        .get("deployment", "full-worker")
                        .at("/spec/replicas")
                        .asInt())
                .as("an upgrade leaves the number of workers to the autoscaler")
                .isEqualTo(5);

        deploy("upgrade", "full", "--force-conflicts");
        assertAdmitted(podOf("full"));
        assertThat(optionalObjects("full")).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            image.repository=                       | /image/repository
            temporal.address=https://temporal:7233  | /temporal/address
            temporal.apiKey=plain-text              | apiKey
            profiles.existingSecret=                | /profiles/existingSecret
            store.url=/a/folder                     | /store/url
            store.url=s3://lake                     | exactly one of store.url and store.existingClaim
            store.existingClaim=                    | exactly one of store.url and store.existingClaim
            memory.limit=4GB                        | /memory/limit
            memory.limit=512Mi                      | under 1Gi: 512Mi
            memory.duckdbPercent=70                 | over 80: 90
            drainSeconds=-1                         | /drainSeconds
            slots=0                                 | /slots
            replica=3                               | replica
            keda.minReplicas=0                      | /keda/minReplicas
            keda.enabled=true,keda.minReplicas=9    | above keda.maxReplicas: 9
            env[0].name=DVT_JAVA_OPTIONS            | javaOptions
            """)
    void refusesWrongValues(String setting, String complaint) throws IOException {
        Result result = helm("template", "wrong", "--set=" + setting);

        assertThat(result.exitCode()).isOne();
        assertThat(result.output()).contains(complaint);
    }

    @Test
    void thePodsCommandWaitsForTemporalPollsAndStopsWell(@TempDir Path folder) throws Exception {
        try (TestingTemporal temporal = new TestingTemporal(folder)) {
            temporal.close();
            deploy(
                    "install",
                    "live",
                    "--set=temporal.address=" + temporal.address(),
                    "--set=temporal.taskQueue=nightly,memory.limit=1Gi,serviceMonitor.enabled=true");
            try (TestingPod pod = new TestingPod(kubernetes, podOf("live"), folder.resolve("pod"))) {
                pod.awaitProbe("startupProbe");
                assertThat(pod.passes("livenessProbe")).isTrue();
                assertThat(pod.passes("readinessProbe")).isFalse();

                temporal.start();
                pod.awaitProbe("readinessProbe");
                JsonNode metrics =
                        kubernetes.get("servicemonitor", "live-worker").at("/spec/endpoints/0");
                assertThat(pod.get(metrics).statusCode()).isEqualTo(200);
                assertThat(temporal.cli("task-queue", "describe", "--task-queue", "nightly"))
                        .containsPattern("activity +\\d+@");

                Result stopped = pod.terminate();
                assertThat(stopped.exitCode()).as(stopped.output()).isZero();
                assertThat(stopped.output()).contains("-Xmx204m", "300 s");
            }
        }
    }

    private static Result helm(String verb, String release, String... flags) throws IOException {
        List<String> arguments = new ArrayList<>(List.of(verb, release, CHART, "--values=" + FILES + "required.yaml"));
        arguments.addAll(List.of(flags));
        return kubernetes.helm(arguments.toArray(String[]::new));
    }

    private static void deploy(String verb, String release, String... flags) throws IOException {
        Result result = helm(verb, release, flags);
        assertThat(result.exitCode()).as(result.output()).isZero();
        assertThat(result.output()).doesNotContainIgnoringCase("warning");
    }

    private static JsonNode podOf(String release) throws IOException {
        return kubernetes.get("deployment", release + "-worker").at("/spec/template/spec");
    }

    private static void assertAdmitted(JsonNode pod) throws IOException {
        Result result = kubernetes.admit(pod);
        assertThat(result.exitCode()).as(result.output()).isZero();
    }

    private static List<String> optionalObjects(String release) throws IOException {
        return kubernetes
                .kubectl("get", OPTIONAL_KINDS, "--selector=app.kubernetes.io/instance=" + release, "--output=name")
                .lines()
                .toList();
    }
}
