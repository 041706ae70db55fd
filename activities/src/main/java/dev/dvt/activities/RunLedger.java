package dev.dvt.activities;

import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.names.Naming;
import dev.dvt.federation.store.Store;
import dev.dvt.project.NodeResult;
import dev.dvt.workflows.RunRef;
import java.time.Instant;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.slf4j.LoggerFactory;

/** What one attempt at a run has recorded in the store, and what it takes over from the attempts before it. */
public record RunLedger(Store store, RunRef run) {
    /** @param at in milliseconds since 1970 */
    public record End(int exitCode, boolean cancelled, long at) {}

    public String runKey() {
        return Runs.key(run.project(), run.id());
    }

    /** Extracts, results and plans, which all attempts share. */
    public String dataKey() {
        return runKey() + "/data";
    }

    /** The key of something that belongs to this attempt alone. */
    public String key(String name) {
        return runKey() + "/attempt-" + run.attempt() + "/" + name;
    }

    public String requestKey() {
        return key("request");
    }

    public Optional<RunRequest> request() {
        return store.mark(requestKey(), RunRequest.class);
    }

    public RunLedger nextAttempt() {
        return new RunLedger(store, new RunRef(run.store(), run.project(), run.id(), run.attempt() + 1));
    }

    public Optional<End> end() {
        return store.get(key("end"), End.class);
    }

    public void conclude(int exitCode, boolean cancelled) {
        store.put(key("end"), new End(exitCode, cancelled, System.currentTimeMillis()));
        sweepIfSucceeded();
    }

    /** Also for a step that outlived its run, and may have written since. */
    public void sweepIfSucceeded() {
        end().filter(end -> end.exitCode() == 0).ifPresent(end -> {
            store.delete(dataKey());
            store.deleteUnfinished(runKey(), Instant.ofEpochMilli(end.at()));
        });
    }

    void touch() {
        store.put(runKey() + "/touched", System.currentTimeMillis());
    }

    Instant lastTouched() {
        long started = request().map(RunRequest::startedAt).orElse(0L);
        return Instant.ofEpochMilli(
                Math.max(started, store.get(runKey() + "/touched", Long.class).orElse(0L)));
    }

    /** The first result of an attempt stands, so that a step that was given up for dead changes nothing. */
    void record(List<NodeResult> results) {
        if (!results.isEmpty()) {
            String name = Naming.hash(results.getFirst().uniqueId());
            store.once(key("results/" + name), NodeResult[].class, _ -> results.toArray(NodeResult[]::new));
        }
    }

    /** Whether the node, which DVT has run by itself, has ended in this attempt. */
    boolean hasResult(String id) {
        return store.mark(key("results/" + Naming.hash(id)), NodeResult[].class).isPresent();
    }

    /** This attempt's results, by unique id. */
    public Map<String, NodeResult> results() {
        Map<String, NodeResult> results = new HashMap<>();
        for (String recorded : store.list(key("results"))) {
            store.mark(recorded, NodeResult[].class).stream()
                    .flatMap(Arrays::stream)
                    .forEach(result -> results.put(result.uniqueId(), result));
        }
        return results;
    }

    List<String> failedNodes() {
        return results().values().stream()
                .filter(NodeResult::failed)
                .map(NodeResult::uniqueId)
                .sorted()
                .toList();
    }

    /** The nodes that an earlier attempt has built. */
    Set<String> builtEarlier() {
        return IntStream.range(1, run.attempt())
                .mapToObj(attempt -> new RunLedger(store, new RunRef(run.store(), run.project(), run.id(), attempt)))
                .flatMap(earlier -> earlier.results().values().stream())
                .filter(result -> !result.blocksDescendants())
                .map(NodeResult::uniqueId)
                .collect(Collectors.toSet());
    }

    /**
     * Runs work that may not be safe to run twice.
     *
     * @return empty if another attempt at the step began the work, and has not finished it
     */
    <T> Optional<T> atMostOnce(String name, Class<T> type, Supplier<T> work) {
        String token = UUID.randomUUID().toString();
        if (!store.once(key(name + "-begun"), String.class, _ -> token).equals(token)) {
            return store.mark(key(name), type);
        }
        return Optional.of(store.once(key(name), type, _ -> work.get()));
    }

    /** Keeps the whole error under its short message. On a full disk only that message survives. */
    void keep(Failure failure) {
        try {
            store.put(key("failures/" + Naming.hash(failure.shortMessage())), failure);
        } catch (DvtException unwritable) {
            LoggerFactory.getLogger(RunLedger.class).warn("Cannot keep an error's text", unwritable);
        }
    }

    /** The error behind a failure in history. One with no code is a step whose worker fell silent. */
    public Failure failure(String code, String shortMessage) {
        if (!code.startsWith("DVT")) {
            return Failure.STEP_LOST;
        }
        Matcher parts = Pattern.compile("\\w+ (.*) \\(hint: (.*)\\) \\[\\w+]").matcher(shortMessage);
        return store.get(key("failures/" + Naming.hash(shortMessage)), Failure.class)
                .orElseGet(() -> parts.matches()
                        ? new Failure(code, parts.group(1), parts.group(2))
                        : new Failure(code, shortMessage, "see the log"));
    }
}
