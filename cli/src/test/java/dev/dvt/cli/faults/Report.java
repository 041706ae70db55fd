package dev.dvt.cli.faults;

import static java.util.stream.Collectors.joining;

import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Function;

/** What struck, and what went wrong. Each thing is also printed as it happens. */
final class Report {
    private final long startedAt = System.nanoTime();
    private final List<Fault> struck = new ArrayList<>();
    private final List<String> problems = new ArrayList<>();
    private final Map<Fault.Kind, List<Duration>> resumptions = new HashMap<>();
    final LongAdder runs = new LongAdder();
    final LongAdder retries = new LongAdder();
    final LongAdder reads = new LongAdder();

    void note(String text) {
        System.out.printf(Locale.ROOT, "%7.1f s  %s%n", (System.nanoTime() - startedAt) / 1e9, text);
    }

    synchronized void struck(Fault fault) {
        struck.add(fault);
        note(fault.toString());
    }

    synchronized List<Fault> struck() {
        return List.copyOf(struck);
    }

    synchronized void problem(String text) {
        problems.add(text);
        note("PROBLEM: " + text);
    }

    synchronized List<String> problems() {
        return List.copyOf(problems);
    }

    /** A step of a worker that was killed or frozen has reached another. */
    synchronized void resumed(Fault.Kind kind, Duration after) {
        resumptions.computeIfAbsent(kind, _ -> new ArrayList<>()).add(after);
    }

    synchronized String tally() {
        List<String> lines = new ArrayList<>();
        lines.add(line("", step -> step, "all"));
        for (Fault.Kind kind : Fault.Kind.values()) {
            lines.add(counts(
                    kind.label,
                    struck.stream().filter(fault -> fault.kind() == kind).toList()));
        }
        lines.add(counts("all", struck));
        lines.add("");
        lines.add("Runs: %s. Uses of dvt retry: %s. Reads of a table: %s. Problems: %d. Seconds: %d"
                .formatted(
                        runs,
                        retries,
                        reads,
                        problems.size(),
                        Duration.ofNanos(System.nanoTime() - startedAt).toSeconds()));
        lines.add(resumption("dead", Fault.Kind.KILL));
        lines.add(resumption("frozen", Fault.Kind.FREEZE));
        return String.join("\n", lines);
    }

    private String resumption(String state, Fault.Kind kind) {
        List<Duration> times =
                resumptions.getOrDefault(kind, List.of()).stream().sorted().toList();
        return times.isEmpty()
                ? "No step of a " + state + " worker resumed"
                : String.format(
                        Locale.ROOT,
                        "A %s worker's step resumed after %.1f s at the median and %.1f s at the longest, of %d",
                        state,
                        times.get(times.size() / 2).toMillis() / 1000.0,
                        times.getLast().toMillis() / 1000.0,
                        times.size());
    }

    private static String counts(String label, List<Fault> faults) {
        return line(
                label,
                step -> faults.stream()
                        .filter(fault -> fault.step().equals(step))
                        .count(),
                faults.size());
    }

    private static String line(String label, Function<String, Object> cell, Object total) {
        return "%-26s".formatted(label)
                + Fault.STEPS.stream()
                        .map(step -> ("%" + (step.length() + 2) + "s").formatted(cell.apply(step)))
                        .collect(joining())
                + "%5s".formatted(total);
    }
}
