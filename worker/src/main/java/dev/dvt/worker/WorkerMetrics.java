package dev.dvt.worker;

import com.uber.m3.tally.RootScopeBuilder;
import com.uber.m3.tally.Scope;
import dev.dvt.activities.Host;
import io.micrometer.core.instrument.Timer;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import io.temporal.common.reporter.MicrometerClientStatsReporter;
import java.time.Duration;
import java.util.stream.Stream;

/** A worker's Prometheus metrics: DVT's own by step, and those of Temporal's SDK. */
final class WorkerMetrics {
    private static final Duration[] BUCKETS = Stream.of(0.05, 0.25, 1.0, 5.0, 30.0, 120.0, 600.0, 3600.0)
            .map(seconds -> Duration.ofMillis(Math.round(seconds * 1000)))
            .toArray(Duration[]::new);

    private final PrometheusMeterRegistry registry = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);

    Scope temporalScope() {
        return new RootScopeBuilder()
                .reporter(new MicrometerClientStatsReporter(registry))
                .reportEvery(com.uber.m3.util.Duration.ofSeconds(5));
    }

    void record(Host.StepReport report) {
        String step = report.step();
        Timer.builder("dvt.step")
                .tag("step", step)
                .serviceLevelObjectives(BUCKETS)
                .register(registry)
                .record(Duration.ofNanos(Math.round(report.seconds() * 1e9)));
        if (report.rows() > 0) {
            registry.counter("dvt.rows", "step", step).increment((double) report.rows());
        }
        if (report.bytes() > 0) {
            registry.counter("dvt.bytes", "step", step).increment((double) report.bytes());
        }
        if (!report.failure().isEmpty()) {
            registry.counter("dvt.failures", "step", step, "code", report.failure())
                    .increment();
        }
    }

    String scrape() {
        return registry.scrape();
    }
}
