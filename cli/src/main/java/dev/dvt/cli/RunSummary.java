package dev.dvt.cli;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.dvt.activities.RunEvent;
import dev.dvt.project.Node;
import dev.dvt.project.NodeResult;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** The lines that close a run: what ran, each error and warning, and dbt's tally. */
record RunSummary(Console console, Map<String, Node> nodes) {
    void print(RunEvent.RunEnded run) {
        List<NodeResult> results = run.results();
        List<NodeResult> errors = results.stream().filter(NodeResult::failed).toList();
        List<NodeResult> warnings = withStatus(results, "warn");
        long whole = (long) run.seconds();
        blank();
        console.info(
                "FinishedRunningStats",
                String.format(
                        Locale.ROOT,
                        "Finished running %s in %d hours %d minutes and %.2f seconds (%.2fs).",
                        kinds(results),
                        whole / 3600,
                        whole / 60 % 60,
                        run.seconds() % 60,
                        run.seconds()));
        blank();
        String counts =
                "Completed with " + plural(errors.size(), "error") + " and " + plural(warnings.size(), "warning") + ":";
        if (run.cancelled()) {
            console.info("EndOfRunSummary", console.yellow("Exited because of keyboard interrupt"));
        } else if (errors.isEmpty()) {
            console.info(
                    "EndOfRunSummary",
                    warnings.isEmpty() ? console.green("Completed successfully") : console.yellow(counts));
        } else {
            console.info("EndOfRunSummary", console.red(counts));
        }
        for (NodeResult error : errors) {
            blank();
            console.error("RunResultError", explain(error, console.red("Failure")));
        }
        for (NodeResult warning : warnings) {
            blank();
            console.warn("RunResultWarning", explain(warning, console.yellow("Warning")));
        }
        int skipped = withStatus(results, NodeResult.SKIPPED).size();
        int idle = withStatus(results, "no-op").size();
        int passed = results.size() - errors.size() - warnings.size() - skipped - idle;
        blank();
        console.event(
                "StatsLine",
                "info",
                "Done. PASS=" + passed + " WARN=" + warnings.size() + " ERROR=" + errors.size() + " SKIP=" + skipped
                        + " NO-OP=" + idle + " TOTAL=" + results.size(),
                Map.of(
                        "stats",
                        new TreeMap<>(Map.of(
                                "pass",
                                passed,
                                "warn",
                                warnings.size(),
                                "error",
                                errors.size(),
                                "skip",
                                skipped,
                                "noop",
                                idle,
                                "total",
                                results.size()))));
    }

    /** The message of an error names its node already; that of a test's failure does not. */
    private String explain(NodeResult result, String kind) {
        Node node = nodes.get(result.uniqueId());
        String message = Objects.requireNonNullElse(result.message(), result.status());
        if (node != null && node.federated() && result.status().equals(NodeResult.ERROR)) {
            return message;
        }
        String where =
                node == null ? result.uniqueId() : node.resourceType() + " " + node.name() + " (" + node.file() + ")";
        return kind + " in " + where + "\n  " + message.replace("\n", "\n  ");
    }

    private String kinds(List<NodeResult> results) {
        Map<String, Long> counts =
                results.stream().collect(Collectors.groupingBy(this::kind, TreeMap::new, Collectors.counting()));
        return counts.entrySet().stream()
                .map(count -> plural(count.getValue(), count.getKey()))
                .collect(joining(", "));
    }

    private String kind(NodeResult result) {
        Node node = nodes.get(result.uniqueId());
        return switch (node == null ? "project hook" : node.resourceType()) {
            case "model" -> requireNonNull(node).materialization() + " model";
            case "test" -> "data test";
            case String other -> other.replace('_', ' ');
        };
    }

    private static List<NodeResult> withStatus(List<NodeResult> results, String status) {
        return results.stream().filter(result -> result.status().equals(status)).toList();
    }

    private static String plural(long count, String noun) {
        return count + " " + noun + (count == 1 ? "" : "s");
    }

    private void blank() {
        console.info("Formatting", "");
    }
}
