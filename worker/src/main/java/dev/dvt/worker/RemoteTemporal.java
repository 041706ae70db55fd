package dev.dvt.worker;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.uber.m3.tally.Scope;
import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.error.ErrorCode;
import dev.dvt.workflows.RunRef;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import io.temporal.api.enums.v1.TaskQueueType;
import io.temporal.api.taskqueue.v1.TaskQueue;
import io.temporal.api.workflowservice.v1.DescribeTaskQueueRequest;
import io.temporal.client.WorkflowClient;
import io.temporal.envconfig.ClientConfigProfile;
import io.temporal.envconfig.LoadClientConfigProfileOptions;
import io.temporal.serviceclient.WorkflowServiceStubs;
import io.temporal.serviceclient.WorkflowServiceStubsOptions;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.file.FileSystemException;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A real Temporal server, found by the standard {@code TEMPORAL_*} variables and profile file. */
public final class RemoteTemporal implements AutoCloseable {
    public static final String DEFAULT_QUEUE = "dvt";

    /** A worker's poll lasts a minute, so one that was seen earlier than this has gone. */
    private static final Duration POLL_GAP = Duration.ofSeconds(75);

    private static final Pattern LOOPBACK = Pattern.compile("(127\\.0\\.0\\.1|localhost):(\\d+)");

    private final WorkflowClient client;
    private final String address;
    private final String queue;
    private final Map<String, String> environment;

    /** Opens no connection until the first call. */
    public RemoteTemporal(Map<String, String> environment, String queue) {
        this(environment, queue, null);
    }

    RemoteTemporal(Map<String, String> environment, String queue, @Nullable Scope metrics) {
        this.environment = environment;
        this.queue = queue;
        try {
            ClientConfigProfile profile = ClientConfigProfile.load(LoadClientConfigProfileOptions.newBuilder()
                    .setEnvOverrides(withPlainTlsSwitch(environment))
                    .build());
            WorkflowServiceStubsOptions.Builder service =
                    WorkflowServiceStubsOptions.newBuilder(profile.toWorkflowServiceStubsOptions());
            if (metrics != null) {
                service.setMetricsScope(metrics);
            }
            address = Objects.requireNonNullElse(profile.getAddress(), "127.0.0.1:7233");
            client = WorkflowClient.newInstance(
                    WorkflowServiceStubs.newServiceStubs(service.build()), profile.toWorkflowClientOptions());
        } catch (IOException | RuntimeException failure) {
            // A parser's message may quote the file, and with it a key.
            String reason = failure.getCause() instanceof FileSystemException unreadable
                    ? ", a file cannot be opened: " + unreadable.getFile()
                    : ": "
                            + String.valueOf(failure.getMessage())
                                    .lines()
                                    .findFirst()
                                    .orElse("");
            throw new DvtException(
                    ErrorCode.TEMPORAL_FAILED,
                    "Cannot read Temporal's settings" + reason,
                    "check the TEMPORAL_* variables, the profile file and the certificates that they name");
        }
    }

    /** The SDK takes every word but "true" as an order to switch TLS off, where Temporal's CLI takes 1 as on. */
    private static Map<String, String> withPlainTlsSwitch(Map<String, String> environment) {
        Map<String, String> plain = new HashMap<>(environment);
        plain.computeIfPresent("TEMPORAL_TLS", (name, value) -> switch (value.toLowerCase(Locale.ROOT)) {
            case "" -> "";
            case "1", "true" -> "true";
            case "0", "false" -> "false";
            default -> throw new IllegalArgumentException(name + " is neither true nor false: " + value);
        });
        return plain;
    }

    WorkflowClient client() {
        return client;
    }

    String queue() {
        return queue;
    }

    public String describe() {
        return address + ", namespace " + client.getOptions().getNamespace() + ", task queue " + queue;
    }

    /** Also proves at once that the server can be reached, where other calls would try again for a minute. */
    public boolean hasWorker() {
        DescribeTaskQueueRequest request = DescribeTaskQueueRequest.newBuilder()
                .setNamespace(client.getOptions().getNamespace())
                .setTaskQueue(TaskQueue.newBuilder().setName(queue))
                .setTaskQueueType(TaskQueueType.TASK_QUEUE_TYPE_WORKFLOW)
                .build();
        long since = Instant.now().minus(POLL_GAP).getEpochSecond();
        return call(() -> client.getWorkflowServiceStubs().blockingStub().describeTaskQueue(request))
                .getPollersList()
                .stream()
                .anyMatch(poller -> poller.getLastAccessTime().getSeconds() > since);
    }

    public RunHandle start(RunRef run, String verb) {
        return call(() -> RunHandle.start(client, queue, run, "dvt " + verb));
    }

    public RunHandle find(RunRef run) {
        return new RunHandle(client.newUntypedWorkflowStub(run.workflowId()));
    }

    /** The run's page in the web UI, where the UI's address is known. */
    public Optional<String> link(RunRef run) {
        String path =
                "/namespaces/" + encode(client.getOptions().getNamespace()) + "/workflows/" + encode(run.workflowId());
        return uiAddress().map(ui -> ui.replaceFirst("/+$", "") + path);
    }

    private Optional<String> uiAddress() {
        Matcher local = LOOPBACK.matcher(address);
        return Optional.ofNullable(environment.get("DVT_TEMPORAL_UI"))
                .or(() -> local.matches()
                        ? Optional.of(DevServer.uiAddress(Integer.parseInt(local.group(2))))
                        : Optional.empty())
                .or(() -> address.matches(".*\\.(tmprl\\.cloud|api\\.temporal\\.io):\\d+")
                        ? Optional.of("https://cloud.temporal.io")
                        : Optional.empty());
    }

    private static String encode(String part) {
        return URLEncoder.encode(part, UTF_8).replace("+", "%20");
    }

    /** Makes a call to the server, and codes its refusal. */
    public <T> T call(Supplier<T> request) {
        try {
            return request.get();
        } catch (RuntimeException failure) {
            for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
                if (cause instanceof StatusRuntimeException refusal) {
                    throw refused(refusal);
                }
            }
            throw failure;
        }
    }

    /** Whether the failure of a {@link #call} may pass by itself. */
    public static boolean isOutage(DvtException failure) {
        return failure.getCause() instanceof StatusRuntimeException refusal && isOutage(refusal.getStatus());
    }

    private static boolean isOutage(Status status) {
        return status.getCode() == Status.Code.UNAVAILABLE || status.getCode() == Status.Code.DEADLINE_EXCEEDED;
    }

    private DvtException refused(StatusRuntimeException refusal) {
        Status status = refusal.getStatus();
        boolean unreachable = isOutage(status);
        String reason = status.getDescription();
        // Only the innermost cause of a failed handshake says what is wrong with a certificate.
        for (Throwable cause = status.getCause(); cause != null; cause = cause.getCause()) {
            reason = cause.getMessage() == null ? reason : cause.getMessage();
        }
        return new DvtException(
                ErrorCode.TEMPORAL_FAILED,
                "Cannot " + (unreachable ? "reach" : "use") + " Temporal at " + address + ": "
                        + Objects.requireNonNullElse(reason, status.getCode()),
                unreachable
                        ? "start one with dvt server, or check TEMPORAL_ADDRESS and the TLS settings"
                        : "check TEMPORAL_NAMESPACE, the credentials and the request",
                refusal);
    }

    @Override
    public void close() {
        client.getWorkflowServiceStubs().shutdownNow();
    }
}
