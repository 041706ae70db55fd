package dev.dvt.cli;

import dev.dvt.federation.connector.Step;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Supplier;
import org.slf4j.LoggerFactory;

/** Lets Ctrl-C and SIGTERM stop a command in good order. */
final class Interrupts {
    /** How long the process stays for servers to cancel their queries and for staging to be removed. */
    private static final Duration GRACE = Duration.ofSeconds(30);

    private Interrupts() {}

    /** Runs the work. If the process is told to end meanwhile, it calls {@code cancel}, then waits for the work to return. */
    static <T> T during(Runnable cancel, Supplier<T> work) {
        CountDownLatch returned = new CountDownLatch(1);
        Thread hook = new Thread(() -> {
            cancel.run();
            try {
                if (!returned.await(GRACE.toSeconds(), TimeUnit.SECONDS)) {
                    LoggerFactory.getLogger(Interrupts.class).warn("The command did not stop in time");
                }
            } catch (InterruptedException again) {
                Thread.currentThread().interrupt();
            }
        });
        Runtime.getRuntime().addShutdownHook(hook);
        try {
            return work.get();
        } finally {
            returned.countDown();
            try {
                Runtime.getRuntime().removeShutdownHook(hook);
            } catch (IllegalStateException ending) {
                LoggerFactory.getLogger(Interrupts.class).info("The command was interrupted");
            }
        }
    }

    static <T> T cancelling(Function<Step, T> work) {
        Step step = new Step();
        return during(step::cancel, () -> work.apply(step));
    }
}
