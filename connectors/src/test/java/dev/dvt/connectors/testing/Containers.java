package dev.dvt.connectors.testing;

import com.github.dockerjava.api.model.ExposedPort;
import com.github.dockerjava.api.model.PortBinding;
import com.github.dockerjava.api.model.Ports;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.stream.Stream;
import org.testcontainers.DockerClientFactory;
import org.testcontainers.containers.GenericContainer;
import org.testcontainers.images.builder.Transferable;

/** Test servers in Docker. Testcontainers removes them when the JVM ends. */
final class Containers {
    private Containers() {}

    /**
     * Testcontainers takes seconds to find that there is no Docker, so it is asked only where a socket exists. An
     * engine on another machine is not used, because the servers listen on loopback. {@code DVT_TEST_SERVERS=local}
     * rules Docker out.
     */
    static boolean dockerAnswers() {
        return !"local".equals(System.getenv("DVT_TEST_SERVERS"))
                && sockets().anyMatch(Files::exists)
                && DockerClientFactory.instance().isDockerAvailable();
    }

    private static Stream<Path> sockets() {
        String host = System.getenv().getOrDefault("DOCKER_HOST", "");
        if (!host.isEmpty()) {
            return host.startsWith("unix://") ? Stream.of(Path.of(host.substring("unix://".length()))) : Stream.empty();
        }
        return Stream.of(
                Path.of("/var/run/docker.sock"),
                Path.of(System.getProperty("user.home"), ".docker/run/docker.sock"),
                Path.of(System.getenv().getOrDefault("XDG_RUNTIME_DIR", "/run"), "docker.sock"));
    }

    /** Returns the loopback port that leads to the server. */
    static int start(TestingServer.Image image) {
        GenericContainer<?> container = new GenericContainer<>(image.name());
        PortBinding loopback = new PortBinding(Ports.Binding.bindIp(TestingServer.HOST), ExposedPort.tcp(image.port()));
        container.withExposedPorts(image.port());
        container.withCreateContainerCmdModifier(
                command -> command.getHostConfig().withPortBindings(loopback));
        container.withEnv(image.environment());
        container.withCommand(image.arguments().toArray(String[]::new));
        container.withStartupTimeout(Duration.ofMinutes(3));
        image.files().forEach((path, text) -> container.withCopyToContainer(Transferable.of(text), path));
        container.start();
        return container.getMappedPort(image.port());
    }
}
