package dev.dvt.cli;

import static java.util.stream.Collectors.joining;

import dev.dvt.federation.connector.Step;
import dev.dvt.federation.diff.ColumnPairs;
import dev.dvt.federation.diff.RowComparison;
import dev.dvt.federation.diff.RowDifferences;
import dev.dvt.federation.duck.DuckSession;
import dev.dvt.federation.model.Model;
import dev.dvt.federation.pipeline.Extraction;
import dev.dvt.federation.pipeline.Workbench;
import dev.dvt.federation.types.Column;
import dev.dvt.project.Inventory;
import dev.dvt.project.NamedRelation;
import dev.dvt.project.Project;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** {@code diff A B}: compares two relations on any engines, and exits with 1 if they differ. */
final class DiffCommand {
    private static final int EXAMPLES = 20;

    private final Project project;
    private final Console console;
    private final Workbench bench;
    private final Step step;
    private @Nullable Inventory inventory;

    private record Request(
            String first, String second, List<String> key, List<String> ignored, boolean ignoreTypes, int limit) {}

    private DiffCommand(Workspace workspace, Console console, Step step) {
        this.project = workspace.project();
        this.console = console;
        this.bench = workspace.bench();
        this.step = step;
    }

    static int run(Command command) {
        command.takeStore();
        Words words = command.words();
        List<String> key = words.takeList("--key");
        List<String> ignored = words.takeList("--ignore");
        boolean ignoreTypes = words.takeFlag("--ignore-types");
        int limit = words.takeNumber("--limit", EXAMPLES, 0, 1_000_000);
        Request request = new Request(takeName(words), takeName(words), key, ignored, ignoreTypes, limit);
        words.takeOperand().ifPresent(extra -> {
            throw Words.usage(
                    "Cannot compare more than two relations: " + extra, "put commas between columns, as in --key a,b");
        });
        try (Workspace workspace = command.open("diff")) {
            return Interrupts.cancelling(step -> new DiffCommand(workspace, command.console(), step).compare(request));
        }
    }

    private static String takeName(Words words) {
        return words.takeOperand()
                .orElseThrow(() -> Words.usage(
                        "Cannot run diff without two relations",
                        "name each as a model, SOURCE.TABLE or OUTPUT:SCHEMA.TABLE"));
    }

    private int compare(Request request) {
        NamedRelation first = NamedRelation.resolve(request.first(), project.profile(), this::inventory);
        NamedRelation second = NamedRelation.resolve(request.second(), project.profile(), this::inventory);
        ColumnPairs columns = ColumnPairs.of(columns(first), columns(second), request.ignored());
        List<ColumnPairs.Pair> key = request.key().isEmpty()
                ? uniqueKey(columns, first.uniqueKey().isEmpty() ? second.uniqueKey() : first.uniqueKey())
                : request.key().stream().map(name -> require(columns, name)).toList();
        DiffReport report = new DiffReport(line -> console.data(project.redact(line)));
        report.heading(first, second, key);
        report.columns(columns);
        boolean rowsDiffer =
                columns.shared().isEmpty() || compareRows(first, second, columns, key, request.limit(), report);
        boolean columnsDiffer =
                !columns.onlyInFirst().isEmpty() || !columns.onlyInSecond().isEmpty();
        boolean typesDiffer =
                !request.ignoreTypes() && columns.shared().stream().anyMatch(ColumnPairs.Pair::differsInType);
        report.verdict(rowsDiffer, columnsDiffer, typesDiffer);
        return rowsDiffer || columnsDiffer || typesDiffer ? 1 : 0;
    }

    private boolean compareRows(
            NamedRelation first,
            NamedRelation second,
            ColumnPairs columns,
            List<ColumnPairs.Pair> key,
            int limit,
            DiffReport report) {
        String firstQuery = extract(first, "first");
        String secondQuery = extract(second, "second");
        try (DuckSession session = bench.duck().session(step)) {
            RowDifferences rows = new RowComparison(session, columns.shared(), key).run(firstQuery, secondQuery, limit);
            report.rows(rows, limit);
            return rows.count() > 0;
        }
    }

    private Inventory inventory() {
        if (inventory == null) {
            inventory = Inventory.take(project, console::dbt, step);
        }
        return inventory;
    }

    private List<Column> columns(NamedRelation relation) {
        return bench.connections()
                .connector(relation.address().connection())
                .table(relation.address(), step)
                .columns();
    }

    private String extract(NamedRelation relation, String side) {
        Model.Input input = new Model.Input(relation.label(), side, side, relation.address());
        return new Extraction(bench, bench.key() + "/" + side, input).whole(step);
    }

    private List<ColumnPairs.Pair> uniqueKey(ColumnPairs columns, List<String> names) {
        List<ColumnPairs.Pair> key =
                names.stream().flatMap(name -> columns.find(name).stream()).toList();
        if (key.size() < names.size()) {
            console.data("The unique_key is not among the shared columns: " + String.join(", ", names));
            return List.of();
        }
        return key;
    }

    private static ColumnPairs.Pair require(ColumnPairs columns, String name) {
        return columns.find(name)
                .orElseThrow(() -> Words.usage(
                        "Cannot use a key column that is not in both relations: " + name,
                        "they share: "
                                + columns.shared().stream()
                                        .map(ColumnPairs.Pair::name)
                                        .collect(joining(", "))));
    }
}
