package dev.dvt.cli.faults;

import com.google.protobuf.ByteString;
import com.google.protobuf.InvalidProtocolBufferException;
import dev.dvt.connectors.testing.LocalServer;
import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.ClientInterceptors;
import io.grpc.HandlerRegistry;
import io.grpc.ManagedChannel;
import io.grpc.MethodDescriptor;
import io.grpc.Server;
import io.grpc.ServerMethodDefinition;
import io.grpc.StatusRuntimeException;
import io.grpc.netty.shaded.io.grpc.netty.NettyChannelBuilder;
import io.grpc.netty.shaded.io.grpc.netty.NettyServerBuilder;
import io.grpc.stub.ClientCalls;
import io.grpc.stub.MetadataUtils;
import io.grpc.stub.ServerCalls;
import io.temporal.api.common.v1.WorkflowExecution;
import io.temporal.api.workflowservice.v1.PollActivityTaskQueueResponse;
import io.temporal.api.workflowservice.v1.RespondActivityTaskCanceledRequest;
import io.temporal.api.workflowservice.v1.RespondActivityTaskCompletedRequest;
import io.temporal.api.workflowservice.v1.RespondActivityTaskFailedRequest;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A loopback proxy between one worker and Temporal. It sees each step arrive and report, and can hold up either, so a
 * fault lands within its step however short that is.
 */
final class TemporalTap implements AutoCloseable {
    /** One attempt at a step. */
    record Task(WorkflowExecution workflow, String activityId, int attempt, String step) {
        /** Empty for a step of the run as a whole. */
        String model() {
            Matcher name = Pattern.compile("/(\\w+)@").matcher(workflow.getWorkflowId());
            return name.find() ? name.group(1) : "";
        }

        boolean repeats(Task earlier) {
            return workflow.equals(earlier.workflow)
                    && activityId.equals(earlier.activityId)
                    && attempt > earlier.attempt;
        }
    }

    /** The message waits for as long as the call takes. */
    interface Listener {
        void arrives(Task task);

        void reports(Task task);
    }

    private static final MethodDescriptor.Marshaller<ByteString> BYTES = new MethodDescriptor.Marshaller<>() {
        @Override
        public InputStream stream(ByteString message) {
            return message.newInput();
        }

        @Override
        public ByteString parse(InputStream stream) {
            try {
                return ByteString.readFrom(stream);
            } catch (IOException failure) {
                throw new UncheckedIOException(failure);
            }
        }
    };

    private final String temporalAddress;
    private final Listener listener;
    private final Map<ByteString, Task> running = new ConcurrentHashMap<>();
    private final int port = LocalServer.freePort();
    private Server server;
    private ManagedChannel temporal;

    TemporalTap(String temporalAddress, Listener listener) throws IOException {
        this.temporalAddress = temporalAddress;
        this.listener = listener;
        open();
    }

    /** Also after {@link #close}, on the same port. */
    void open() throws IOException {
        ManagedChannel channel =
                NettyChannelBuilder.forTarget(temporalAddress).usePlaintext().build();
        temporal = channel;
        server = NettyServerBuilder.forAddress(new InetSocketAddress(InetAddress.getLoopbackAddress(), port))
                .permitKeepAliveTime(1, TimeUnit.SECONDS)
                .permitKeepAliveWithoutCalls(true)
                .fallbackHandlerRegistry(new HandlerRegistry() {
                    @Override
                    public ServerMethodDefinition<?, ?> lookupMethod(String name, String authority) {
                        return forwarding(name, channel);
                    }
                })
                .build()
                .start();
    }

    String address() {
        return "127.0.0.1:" + port;
    }

    /** The steps that the worker has taken and not reported. They are forgotten here. */
    List<Task> takeRunning() {
        List<Task> tasks = List.copyOf(running.values());
        running.clear();
        return tasks;
    }

    private ServerMethodDefinition<ByteString, ByteString> forwarding(String name, Channel channel) {
        MethodDescriptor<ByteString, ByteString> method = MethodDescriptor.newBuilder(BYTES, BYTES)
                .setType(MethodDescriptor.MethodType.UNARY)
                .setFullMethodName(name)
                .build();
        return ServerMethodDefinition.create(method, (call, headers) -> {
            Channel onward = ClientInterceptors.intercept(channel, MetadataUtils.newAttachHeadersInterceptor(headers));
            return ServerCalls.<ByteString, ByteString>asyncUnaryCall((request, answer) -> {
                        try {
                            answer.onNext(forward(onward, method, request));
                            answer.onCompleted();
                        } catch (StatusRuntimeException | InvalidProtocolBufferException refusal) {
                            answer.onError(refusal);
                        }
                    })
                    .startCall(call, headers);
        });
    }

    private ByteString forward(Channel onward, MethodDescriptor<ByteString, ByteString> method, ByteString request)
            throws InvalidProtocolBufferException {
        ByteString reported = switch (method.getBareMethodName()) {
            case "RespondActivityTaskCompleted" ->
                RespondActivityTaskCompletedRequest.parseFrom(request).getTaskToken();
            case "RespondActivityTaskFailed" ->
                RespondActivityTaskFailedRequest.parseFrom(request).getTaskToken();
            case "RespondActivityTaskCanceled" ->
                RespondActivityTaskCanceledRequest.parseFrom(request).getTaskToken();
            default -> ByteString.EMPTY;
        };
        Optional.ofNullable(running.get(reported)).ifPresent(listener::reports);
        running.remove(reported);
        ByteString response = ClientCalls.blockingUnaryCall(onward, method, CallOptions.DEFAULT, request);
        if (method.getBareMethodName().equals("PollActivityTaskQueue")) {
            arrive(PollActivityTaskQueueResponse.parseFrom(response));
        }
        return response;
    }

    private void arrive(PollActivityTaskQueueResponse poll) {
        if (!poll.getTaskToken().isEmpty()) {
            String step = poll.getActivityType().getName().toLowerCase(Locale.ROOT);
            Task task = new Task(poll.getWorkflowExecution(), poll.getActivityId(), poll.getAttempt(), step);
            running.put(poll.getTaskToken(), task);
            listener.arrives(task);
        }
    }

    /** The worker finds the port closed, as it would Temporal's own. */
    @Override
    public void close() {
        server.shutdownNow();
        temporal.shutdownNow();
    }
}
