package dev.dvt.activities;

import dev.dvt.federation.connector.Step;
import dev.dvt.federation.error.Blame;
import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.names.Naming;
import dev.dvt.project.Project;
import io.temporal.activity.Activity;
import io.temporal.activity.ActivityExecutionContext;
import io.temporal.client.ActivityCompletionException;
import io.temporal.failure.ApplicationFailure;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs the body of an activity: heartbeats from a side thread, turns Temporal's cancellation into the step's, and turns
 * errors into failures that are retried only if they are transient.
 */
final class StepRunner {
    private static final Logger LOG = LoggerFactory.getLogger(StepRunner.class);
    private static final long BEAT_MILLIS = 200;
    private static final ScheduledExecutorService BEATS = Executors.newScheduledThreadPool(
            2, Thread.ofPlatform().daemon().name("heartbeat").factory());

    private final ActivityExecutionContext context = Activity.getExecutionContext();
    private final Step step = new Step();
    private final long startedAt = System.nanoTime();
    private final RunSession session;
    private final String subject;
    private final String name;
    private volatile @Nullable ActivityCompletionException revoked;
    private boolean shown;
    private boolean ended;

    /** @param subject the unique id of the model that the step belongs to; empty for a step of the run */
    StepRunner(RunSession session, String subject, String name) {
        this.session = session;
        this.subject = subject;
        this.name = name;
    }

    void run(Consumer<Step> body) {
        call(own -> {
            body.accept(own);
            return true;
        });
    }

    <T> T call(Function<Step, T> body) {
        ScheduledFuture<?> beats =
                BEATS.scheduleWithFixedDelay(this::beat, BEAT_MILLIS, BEAT_MILLIS, TimeUnit.MILLISECONDS);
        try {
            return body.apply(step);
        } catch (RuntimeException | OutOfMemoryError | LinkageError | StackOverflowError thrown) {
            ActivityCompletionException cancellation = revoked;
            // Temporal counts it as cancelled only if this very exception comes back.
            throw cancellation != null ? cancellation : failure(DvtException.from(thrown));
        } finally {
            beats.cancel(false);
            showProgress(true);
            step.notes().forEach(this::note);
            LOG.info(
                    "{} {}: {} rows in {} ms", name, subject, step.rows(), (System.nanoTime() - startedAt) / 1_000_000);
        }
    }

    private void beat() {
        showProgress(false);
        try {
            if (revoked == null) {
                context.heartbeat(step.rows());
            }
        } catch (ActivityCompletionException cancelledOrTimedOut) {
            revoked = cancelledOrTimedOut;
        } catch (RuntimeException unreachable) {
            LOG.warn("Cannot send a heartbeat", unreachable);
        }
        if (revoked != null) {
            step.cancel();
        }
    }

    private synchronized void showProgress(boolean last) {
        if (!ended && !subject.isEmpty() && (shown || !last)) {
            shown = true;
            session.emit(
                    new RunEvent.Progress(subject, name, step.rows(), (System.nanoTime() - startedAt) / 1e9, last));
        }
        ended |= last;
    }

    private void note(String text) {
        session.emit(new RunEvent.Note(subject, session.project().redact(text)));
    }

    private ApplicationFailure failure(DvtException error) {
        LOG.warn("{} {} failed", name, subject, error);
        Project project = session.project();
        RunLedger.Failure whole = new RunLedger.Failure(
                error.code().id(), project.redact(error.getMessage()), project.redact(error.hint()));
        String summary = withoutLiterals(whole.message().lines().findFirst().orElse("")) + " (hint: "
                + withoutLiterals(whole.hint()) + ")";
        String shortMessage = summary + " [" + Naming.hash(whole.message()).substring(0, 8) + "]";
        session.ledger().keep(shortMessage, whole);
        boolean retryable = error.code().blame() == Blame.TRANSIENT;
        if (retryable) {
            note(name + " failed on attempt " + context.getInfo().getAttempt() + " with " + whole.code() + ": "
                    + whole.message());
        }
        ApplicationFailure failure = ApplicationFailure.newBuilder()
                .setType(whole.code())
                .setMessage(shortMessage)
                .setNonRetryable(!retryable)
                .build();
        failure.setStackTrace(new StackTraceElement[0]);
        return failure;
    }

    private static String withoutLiterals(String text) {
        return text.replaceAll("(?<!\\w)'.*'", "'...'");
    }
}
