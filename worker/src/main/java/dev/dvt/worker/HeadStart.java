package dev.dvt.worker;

import io.temporal.activity.LocalActivityOptions;
import io.temporal.common.RetryOptions;
import io.temporal.common.interceptors.ActivityInboundCallsInterceptor;
import io.temporal.common.interceptors.Header;
import io.temporal.common.interceptors.WorkerInterceptorBase;
import io.temporal.common.interceptors.WorkflowInboundCallsInterceptor;
import io.temporal.common.interceptors.WorkflowInboundCallsInterceptorBase;
import io.temporal.common.interceptors.WorkflowOutboundCallsInterceptor;
import io.temporal.common.interceptors.WorkflowOutboundCallsInterceptorBase;
import io.temporal.workflow.Async;
import io.temporal.workflow.CancellationScope;
import io.temporal.workflow.CompletablePromise;
import io.temporal.workflow.Promise;
import io.temporal.workflow.Workflow;
import java.lang.reflect.Type;
import java.time.Duration;
import java.util.Set;

/**
 * Begins each step as a local activity, which costs no round trip to the server. A step that fails, or is still running
 * after a moment, is handed over as it stands to the ordinary activity that the workflow asked for. So heartbeats,
 * retries and cancellation are Temporal's own. It suits only a queue with one worker, which both then reach.
 */
final class HeadStart extends WorkerInterceptorBase {
    /** They take seconds, and the run would start no model while it waited for one. */
    private static final Set<String> NEVER_QUICK = Set.of("RunPlain", "RunStandard");

    /** A workflow hears of its cancellation only when it goes back to the server. */
    private static final Duration LONGEST_AWAY = Duration.ofSeconds(1);

    private static final LocalActivityOptions ONCE = LocalActivityOptions.newBuilder()
            .setScheduleToCloseTimeout(Duration.ofDays(1))
            .setRetryOptions(RetryOptions.newBuilder().setMaximumAttempts(1).build())
            .setDoNotIncludeArgumentsIntoMarker(true)
            .build();

    private final BegunSteps begun = new BegunSteps();

    @Override
    public ActivityInboundCallsInterceptor interceptActivity(ActivityInboundCallsInterceptor next) {
        return begun.intercept(next);
    }

    @Override
    public WorkflowInboundCallsInterceptor interceptWorkflow(WorkflowInboundCallsInterceptor next) {
        return new WorkflowInboundCallsInterceptorBase(next) {
            @Override
            public void init(WorkflowOutboundCallsInterceptor calls) {
                super.init(new LocalFirst(calls));
            }
        };
    }

    private static final class LocalFirst extends WorkflowOutboundCallsInterceptorBase {
        private long millisAway;

        LocalFirst(WorkflowOutboundCallsInterceptor next) {
            super(next);
        }

        @Override
        public <R> ActivityOutput<R> executeActivity(ActivityInput<R> step) {
            CancellationScope scope = CancellationScope.current();
            if (NEVER_QUICK.contains(step.getActivityName())
                    || scope.isCancelRequested()
                    || millisAway > LONGEST_AWAY.toMillis()) {
                millisAway = 0;
                return super.executeActivity(step);
            }
            long began = Workflow.currentTimeMillis();
            CompletablePromise<R> result = Workflow.newPromise();
            locally(step, step.getResultClass(), step.getResultType(), step.getHeader())
                    .handle((value, unfinished) -> {
                        if (unfinished == null) {
                            millisAway += Workflow.currentTimeMillis() - began;
                            return result.complete(value);
                        }
                        millisAway = 0;
                        return result.completeFrom(Async.function(() -> handOver(step, scope)));
                    });
            return new ActivityOutput<>(step.getActivityName(), result);
        }

        private <R> R handOver(ActivityInput<R> step, CancellationScope asked) {
            CompletablePromise<R> result = Workflow.newPromise();
            CancellationScope own = Workflow.newDetachedCancellationScope(
                    () -> result.completeFrom(super.executeActivity(step).getResult()));
            own.run();
            asked.getCancellationRequest().thenApply(reason -> {
                own.cancel(reason);
                return reason;
            });
            if (result.getFailure() != null && own.isCancelRequested()) {
                // An activity that is cancelled before a worker has it never takes the step over.
                Workflow.newDetachedCancellationScope(() -> locally(step, Void.TYPE, Void.TYPE, BegunSteps.STOP)
                                .get())
                        .run();
            }
            return result.get();
        }

        private <R> Promise<R> locally(ActivityInput<?> step, Class<R> resultClass, Type resultType, Header header) {
            return executeLocalActivity(new LocalActivityInput<>(
                            step.getActivityName(), resultClass, resultType, step.getArgs(), ONCE, header))
                    .getResult();
        }
    }
}
