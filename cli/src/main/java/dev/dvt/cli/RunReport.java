package dev.dvt.cli;

import static java.util.Objects.requireNonNull;

import dev.dvt.activities.RunEvent;
import dev.dvt.project.DbtEvent;
import dev.dvt.project.Node;
import dev.dvt.project.NodeResult;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Tells a run's events in dbt's words, with one numbering across federated models and all of dbt's batches. */
final class RunReport implements Consumer<RunEvent> {
    private static final Pattern NUMBERED = Pattern.compile("(?s)\\d+ of \\d+ (.*?) ?\\.* \\[(.*)]\\s*");
    private static final int LINE_WIDTH = 80;

    /** What dbt says about a whole invocation, and this report says once for the run. */
    private static final Set<String> BANNERS = Set.of(
            "MainReportVersion",
            "AdapterRegistered",
            "FoundStats",
            "ConcurrencyLine",
            "Formatting",
            "FinishedRunningStats",
            "EndOfRunSummary",
            "StatsLine",
            "RunResultError",
            "RunResultErrorNoMessage",
            "RunResultFailure",
            "RunResultWarning",
            "RunResultWarningMessage",
            "UnableToPartialParse");

    private final Console console;
    private final Map<String, Node> nodes = new HashMap<>();
    private final Map<String, Integer> numbers = new HashMap<>();
    private final Set<String> endings = new HashSet<>();

    RunReport(Console console) {
        this.console = console;
    }

    @Override
    public synchronized void accept(RunEvent event) {
        switch (event) {
            case RunEvent.Selected selected -> {
                selected.nodes().forEach(node -> nodes.put(node.uniqueId(), node));
                console.info("FoundStats", selected.summary());
                console.info("Formatting", "");
                console.info(
                        "ConcurrencyLine",
                        "Concurrency: " + selected.threads() + " threads (target='" + selected.target() + "')");
                console.info("Formatting", "");
            }
            case RunEvent.FromDbt fromDbt -> relay(fromDbt.event(), fromDbt.partial());
            case RunEvent.ModelStarted started -> {
                if (!numbers.containsKey(started.id())) {
                    nodeLine("LogStartLine", "info", started.id(), "START ", "RUN", "started");
                }
            }
            case RunEvent.Progress progress ->
                console.live(progress.id() + progress.step(), progress.ended() ? "" : liveLine(progress));
            case RunEvent.Note note ->
                console.info(
                        "Note",
                        note.id().isEmpty() ? note.text() : node(note.id()).name() + ": " + note.text());
            case RunEvent.NodeEnded ended -> nodeEnded(ended.result());
            case RunEvent.RunEnded ended -> new RunSummary(console, nodes).print(ended);
        }
    }

    private void relay(DbtEvent event, boolean partial) {
        if (partial && BANNERS.contains(event.name())) {
            return;
        }
        String id = event.uniqueId();
        Matcher numbered = NUMBERED.matcher(event.message());
        boolean renumber = partial && id != null && nodes.containsKey(id) && numbered.matches();
        console.dbt(
                event,
                renumber ? numberedLine(requireNonNull(id), numbered.group(1), numbered.group(2)) : event.message());
    }

    private void nodeEnded(NodeResult result) {
        String id = result.uniqueId();
        // A step that is repeated after its worker was lost says the same again.
        if (!endings.add(id + " " + result.status())) {
            return;
        }
        String took = String.format(Locale.ROOT, " in %.2fs", result.seconds());
        switch (result.status()) {
            case NodeResult.SUCCESS ->
                nodeLine(
                        "LogModelResult",
                        "info",
                        id,
                        node(id).resourceType().equals("seed") ? "OK loaded " : "OK created ",
                        console.green(String.valueOf(result.message())) + took,
                        result.status());
            case "pass" ->
                nodeLine("LogTestResult", "info", id, "PASS ", console.green("PASS") + took, result.status());
            case "warn" ->
                nodeLine(
                        "LogTestResult",
                        "warn",
                        id,
                        "WARN " + result.failures() + " ",
                        console.yellow("WARN " + result.failures()) + took,
                        result.status());
            case "fail" ->
                nodeLine(
                        "LogTestResult",
                        "error",
                        id,
                        "FAIL " + result.failures() + " ",
                        console.red("FAIL " + result.failures()) + took,
                        result.status());
            case NodeResult.SKIPPED ->
                nodeLine("SkippingDetails", "info", id, "SKIP ", console.yellow("SKIP"), result.status());
            default ->
                nodeLine(
                        "LogModelResult", "error", id, "ERROR creating ", console.red("ERROR") + took, result.status());
        }
    }

    private void nodeLine(String name, String level, String id, String verb, String outcome, String status) {
        Node node = node(id);
        Map<String, String> info = new TreeMap<>(Map.of(
                "unique_id",
                id,
                "node_name",
                node.name(),
                "node_path",
                node.file(),
                "resource_type",
                node.resourceType(),
                "materialized",
                node.materialization(),
                "node_status",
                status));
        String line = numberedLine(id, verb + (name.equals("LogTestResult") ? node.name() : node.label()), outcome);
        console.event(
                name,
                level,
                line,
                new TreeMap<>(Map.of(
                        "description", node.label(), "index", number(id), "total", nodes.size(), "node_info", info)));
    }

    private String numberedLine(String id, String text, String outcome) {
        String start = number(id) + " of " + nodes.size() + " " + text + " ";
        return start + ".".repeat(Math.max(0, LINE_WIDTH - start.length())) + " [" + outcome + "]";
    }

    private String liveLine(RunEvent.Progress progress) {
        String step = String.format(
                Locale.ROOT,
                "  %.0fs %s: %s",
                progress.seconds(),
                node(progress.id()).name(),
                progress.step());
        if (progress.rows() == 0) {
            return step;
        }
        String rows = String.format(
                Locale.ROOT, ", %,d rows, %,.0f rows/s", progress.rows(), progress.rows() / progress.seconds());
        return step.substring(0, Math.min(step.length(), Console.LIVE_WIDTH - rows.length())) + rows;
    }

    private int number(String id) {
        return numbers.computeIfAbsent(id, _ -> numbers.size() + 1);
    }

    private Node node(String id) {
        return requireNonNull(nodes.get(id), id);
    }
}
