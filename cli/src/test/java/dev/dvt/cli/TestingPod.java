package dev.dvt.cli;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dvt.connectors.testing.LocalServer;
import java.io.IOException;
import java.net.ConnectException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Does a kubelet's part for a worker's pod, as a local process with the pod's own arguments and environment. Mounts
 * become folders under a root, and the container's port becomes a free one on loopback.
 */
final class TestingPod implements AutoCloseable {
    private final JsonNode container;
    private final Path root;
    private final int port = LocalServer.freePort();
    private final HttpClient http = HttpClient.newHttpClient();
    private final DvtProcess process;

    TestingPod(TestingKubernetes kubernetes, JsonNode podSpec, Path root) throws IOException {
        this.root = root;
        container = podSpec.at("/containers/0");
        for (JsonNode mount : container.path("volumeMounts")) {
            Path folder = Files.createDirectories(
                    Path.of(root + mount.path("mountPath").asText()));
            JsonNode secret = named(podSpec.path("volumes"), mount.path("name")).at("/secret/secretName");
            if (secret.isTextual()) {
                for (Map.Entry<String, JsonNode> file :
                        kubernetes.get("secret", secret.asText()).path("data").properties()) {
                    Files.write(folder.resolve(file.getKey()), file.getValue().binaryValue());
                }
            }
        }
        Map<String, String> environment = new HashMap<>();
        for (JsonNode variable : container.path("env")) {
            environment.put(
                    variable.path("name").asText(),
                    local(variable.required("value").asText()));
        }
        // What the image and its entry point add.
        environment.put("HOME", local("/tmp"));
        environment.put("JDK_JAVA_OPTIONS", environment.getOrDefault("DVT_JAVA_OPTIONS", ""));
        List<String> arguments = new ArrayList<>();
        for (JsonNode argument : container.path("args")) {
            String[] flag = argument.asText().split("=", 2);
            arguments.add(flag.length == 1 ? flag[0] : flag[0] + "=" + local(flag[1]));
        }
        process = new DvtProcess(Path.of(local("/tmp")), environment, arguments.toArray(String[]::new));
    }

    private static JsonNode named(JsonNode list, JsonNode name) {
        return list.valueStream()
                .filter(entry -> entry.path("name").equals(name))
                .findFirst()
                .orElseThrow(() -> new AssertionError("Nothing is named " + name + " in " + list));
    }

    private String local(String value) {
        if (value.equals("0.0.0.0")) {
            return "127.0.0.1";
        }
        if (value.equals(container.at("/ports/0/containerPort").asText())) {
            return String.valueOf(port);
        }
        if (!value.startsWith("/")) {
            return value;
        }
        if (container.path("volumeMounts").findValuesAsText("mountPath").stream()
                .noneMatch(Path.of(value)::startsWith)) {
            throw new AssertionError("No volume is mounted at " + value);
        }
        return root + value;
    }

    /** Waits for one of the container's probes, such as {@code livenessProbe}, to pass. */
    void awaitProbe(String name) throws IOException, InterruptedException {
        Instant deadline = Instant.now().plus(Duration.ofMinutes(2));
        while (!passes(name)) {
            if (!process.isAlive() || Instant.now().isAfter(deadline)) {
                process.kill();
                throw new AssertionError(
                        name + " never passed:\n" + process.await().output());
            }
            Thread.sleep(100);
        }
    }

    boolean passes(String probe) throws IOException, InterruptedException {
        try {
            return get(container.path(probe).required("httpGet")).statusCode() == 200;
        } catch (ConnectException notListening) {
            return false;
        }
    }

    /** @param endpoint has a path, and the name of one of the container's ports */
    HttpResponse<String> get(JsonNode endpoint) throws IOException, InterruptedException {
        String declared = named(container.path("ports"), endpoint.path("port"))
                .path("containerPort")
                .asText();
        URI address = URI.create(
                "http://127.0.0.1:" + local(declared) + endpoint.path("path").asText());
        return http.send(HttpRequest.newBuilder(address).build(), HttpResponse.BodyHandlers.ofString());
    }

    DvtProcess.Result terminate() throws IOException, InterruptedException {
        process.interrupt();
        return process.await();
    }

    @Override
    public void close() {
        process.kill();
        http.close();
    }
}
