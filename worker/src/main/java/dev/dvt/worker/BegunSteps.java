package dev.dvt.worker;

import static java.util.Objects.requireNonNull;

import io.temporal.activity.ActivityExecutionContext;
import io.temporal.activity.ActivityInfo;
import io.temporal.api.common.v1.Payload;
import io.temporal.client.ActivityCanceledException;
import io.temporal.common.interceptors.ActivityExecutionContextBase;
import io.temporal.common.interceptors.ActivityInboundCallsInterceptor;
import io.temporal.common.interceptors.ActivityInboundCallsInterceptor.ActivityOutput;
import io.temporal.common.interceptors.Header;
import io.temporal.failure.ApplicationFailure;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The worker's side of a {@link HeadStart}: the steps that a local activity has begun, and none has yet answered for. */
final class BegunSteps {
    /** Makes a local activity cancel the begun step, if there is one, and wait for its end. */
    static final Header STOP = new Header(Map.of("stop", Payload.getDefaultInstance()));

    private static final Duration PATIENCE = Duration.ofMillis(400);

    private record Key(String workflowRun, String activity, List<Object> arguments) {}

    private record Begun(CompletableFuture<ActivityOutput> output, Relay relay) {}

    /** Passes a step's heartbeats to whichever activity answers for it. */
    private static final class Relay extends ActivityExecutionContextBase {
        private volatile Consumer<Object> listener = _ -> {};

        Relay(ActivityExecutionContext local) {
            super(local);
        }

        @Override
        public <V> void heartbeat(V details) {
            listener.accept(details);
        }
    }

    private final Map<Key, Begun> steps = new ConcurrentHashMap<>();
    private final Executor threads = Executors.newCachedThreadPool(
            Thread.ofPlatform().daemon().name("step").factory());

    ActivityInboundCallsInterceptor intercept(ActivityInboundCallsInterceptor next) {
        return new ActivityInboundCallsInterceptor() {
            private @Nullable ActivityExecutionContext context;

            @Override
            public void init(ActivityExecutionContext given) {
                context = given;
            }

            @Override
            public ActivityOutput execute(ActivityInput input) {
                return answer(requireNonNull(context), input, next);
            }
        };
    }

    private ActivityOutput answer(
            ActivityExecutionContext context,
            ActivityInboundCallsInterceptor.ActivityInput input,
            ActivityInboundCallsInterceptor next) {
        ActivityInfo info = context.getInfo();
        Key key = new Key(info.getWorkflowRunId(), info.getActivityType(), Arrays.asList(input.getArguments()));
        if (!info.isLocal()) {
            Begun step = steps.remove(key);
            if (step != null) {
                return takeOver(step, context);
            }
            next.init(context);
            return next.execute(input);
        }
        if (input.getHeader().getValues().equals(STOP.getValues())) {
            return stop(key);
        }
        return awaitBriefly(key, steps.computeIfAbsent(key, _ -> {
            Relay relay = new Relay(context);
            next.init(relay);
            return new Begun(CompletableFuture.supplyAsync(() -> next.execute(input), threads), relay);
        }));
    }

    private ActivityOutput awaitBriefly(Key key, Begun step) {
        try {
            ActivityOutput output = step.output().get(PATIENCE.toMillis(), TimeUnit.MILLISECONDS);
            steps.remove(key);
            return output;
        } catch (InterruptedException | ExecutionException | TimeoutException unfinished) {
            if (unfinished instanceof InterruptedException) {
                Thread.currentThread().interrupt();
            }
            throw ApplicationFailure.newNonRetryableFailure("An ordinary activity takes the step over", "HandedOver");
        }
    }

    private static ActivityOutput takeOver(Begun step, ActivityExecutionContext context) {
        step.relay().listener = context::heartbeat;
        try {
            return step.output().join();
        } catch (CompletionException failure) {
            throw failure.getCause() instanceof RuntimeException own ? own : failure;
        }
    }

    private ActivityOutput stop(Key key) {
        Begun step = steps.remove(key);
        if (step != null) {
            step.relay().listener = _ -> {
                throw new ActivityCanceledException();
            };
            step.output().exceptionally(_ -> null).join();
        }
        return new ActivityOutput(null);
    }
}
