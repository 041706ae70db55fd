package dev.dvt.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.dvt.cli.DvtProcess.Result;
import dev.dvt.connectors.testing.LocalServer;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyPairGenerator;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;

/** A real Kubernetes API server on loopback, which ends with the JVM. It has no controllers and no nodes. */
final class TestingKubernetes {
    private static final Path PROGRAMS = LocalServer.installed("kubernetes/bin");
    private static final String NAMESPACE = "data";

    private final LocalServer server;

    /** Skips the test where the programs are missing. Commands go to a namespace at the restricted security level. */
    TestingKubernetes() throws IOException, InterruptedException, GeneralSecurityException {
        assumeTrue(
                Files.isExecutable(PROGRAMS.resolve("kube-apiserver")),
                "Kubernetes is not installed, and run-tests needs micromamba to install it");
        LocalServer etcd = new LocalServer();
        String etcdUrl = "http://127.0.0.1:" + etcd.port();
        etcd.launch(
                "KILL",
                List.of(
                        PROGRAMS.resolve("etcd").toString(),
                        "--listen-client-urls=" + etcdUrl,
                        "--advertise-client-urls=" + etcdUrl,
                        "--listen-peer-urls=http://127.0.0.1:0"));
        server = new LocalServer();
        String token = UUID.randomUUID().toString();
        server.write("tokens", token + ",admin,1,system:masters\n");
        server.write("signing.key", newKey());
        server.write("kubeconfig", """
            apiVersion: v1
            kind: Config
            current-context: test
            contexts: [{name: test, context: {cluster: test, user: test, namespace: %s}}]
            clusters: [{name: test, cluster: {server: "https://127.0.0.1:%d", certificate-authority: tls/apiserver.crt}}]
            users: [{name: test, user: {token: %s}}]
            """.formatted(NAMESPACE, server.port(), token));
        server.launch(
                "KILL",
                List.of(
                        PROGRAMS.resolve("kube-apiserver").toString(),
                        "--etcd-servers=" + etcdUrl,
                        "--bind-address=127.0.0.1",
                        "--advertise-address=127.0.0.1",
                        "--secure-port=" + server.port(),
                        "--endpoint-reconciler-type=none",
                        "--cert-dir=tls",
                        "--token-auth-file=tokens",
                        "--service-account-issuer=test",
                        "--service-account-key-file=signing.key",
                        "--service-account-signing-key-file=signing.key"));
        Instant deadline = Instant.now().plus(Duration.ofMinutes(3));
        while (run("kubectl", "", "get", "--raw=/readyz").exitCode() != 0) {
            etcd.requireAlive();
            server.requireAlive();
            assertThat(Instant.now()).as("the API server answers").isBefore(deadline);
            Thread.sleep(500);
        }
        kubectl("create", "namespace", NAMESPACE);
        kubectl("label", "namespace", NAMESPACE, "pod-security.kubernetes.io/enforce=restricted");
    }

    private static String newKey() throws GeneralSecurityException {
        byte[] key = KeyPairGenerator.getInstance("RSA")
                .generateKeyPair()
                .getPrivate()
                .getEncoded();
        return TestingFront.pem("PRIVATE KEY", key);
    }

    Result helm(String... arguments) throws IOException {
        return run("helm", "", arguments);
    }

    /** Must succeed. */
    String kubectl(String... arguments) throws IOException {
        Result result = run("kubectl", "", arguments);
        assertThat(result.exitCode()).as(result.output()).isZero();
        return result.output();
    }

    JsonNode get(String kind, String name) throws IOException {
        return new ObjectMapper().readTree(kubectl("get", kind, name, "--output=json"));
    }

    /** Asks whether a pod would be admitted, which the acceptance of its Deployment does not tell. */
    Result admit(JsonNode podSpec) throws IOException {
        String pod = "{\"apiVersion\": \"v1\", \"kind\": \"Pod\", \"metadata\": {\"name\": \"trial\"}, \"spec\": "
                + podSpec + "}";
        return run("kubectl", pod, "create", "--dry-run=server", "--filename=-");
    }

    private Result run(String program, String input, String... arguments) throws IOException {
        List<String> command = new ArrayList<>(List.of(PROGRAMS.resolve(program).toString()));
        command.add("--kubeconfig=" + server.directory().resolve("kubeconfig"));
        command.addAll(List.of(arguments));
        ProcessBuilder builder = new ProcessBuilder(command).redirectErrorStream(true);
        // Nothing of the user's own clusters, plugins or proxies may apply.
        builder.environment().clear();
        builder.environment().put("HOME", server.directory().toString());
        Process process = builder.start();
        try (OutputStream stream = process.getOutputStream()) {
            stream.write(input.getBytes(UTF_8));
        }
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        return new Result(process.onExit().join().exitValue(), output);
    }
}
