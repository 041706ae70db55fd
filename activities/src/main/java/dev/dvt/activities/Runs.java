package dev.dvt.activities;

import dev.dvt.federation.names.Naming;
import dev.dvt.federation.store.Store;
import dev.dvt.workflows.RunRef;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import java.util.regex.Pattern;

/** The runs of a store. A run's data goes when it succeeds, and all of it seven days after it was last worked on. */
public record Runs(Store store, String location, String project) {
    private static final String KEY = "runs";
    private static final Duration KEPT = Duration.ofDays(7);
    private static final DateTimeFormatter STAMP =
            DateTimeFormatter.ofPattern("yyyyMMdd-HHmmss", Locale.ROOT).withZone(ZoneOffset.UTC);

    public static final Pattern ID = Pattern.compile("\\d{8}-\\d{6}-[0-9a-f]{8}");

    /** The id sorts by time, and the same seed gives the same one. */
    public RunRef newRun(Instant now, String seed) {
        return new RunRef(
                location, project, STAMP.format(now) + "-" + Naming.hash(seed).substring(0, 8), 1);
    }

    public RunRef newRun() {
        return newRun(Instant.now(), Long.toString(ThreadLocalRandom.current().nextLong()));
    }

    static String key(String project, String id) {
        return KEY + "/" + project + "/" + id;
    }

    /** Oldest first. */
    public List<String> ids() {
        return store.list(KEY + "/" + project).stream()
                .map(key -> key.substring(key.lastIndexOf('/') + 1))
                .toList();
    }

    /** The run's latest attempt. */
    public Optional<RunLedger> find(String id) {
        Optional<RunLedger> latest = Optional.empty();
        for (int attempt = 1; ; attempt++) {
            RunLedger ledger = new RunLedger(store, new RunRef(location, project, id, attempt));
            if (ledger.request().isEmpty()) {
                return latest;
            }
            latest = Optional.of(ledger);
        }
    }

    /** A submitted run that has not ended is live however long it has waited for a worker. */
    public void sweepExpired(Instant now) {
        Instant limit = now.minus(KEPT);
        for (String id : ids().stream()
                .filter(id -> id.compareTo(STAMP.format(limit)) < 0)
                .toList()) {
            boolean kept = find(id).filter(run -> run.lastTouched().isAfter(limit)
                            || (run.request().orElseThrow().submitted()
                                    && run.end().isEmpty()))
                    .isPresent();
            if (!kept) {
                store.delete(key(project, id));
            }
        }
    }
}
