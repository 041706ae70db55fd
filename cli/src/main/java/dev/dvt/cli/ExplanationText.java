package dev.dvt.cli;

import static java.util.Objects.requireNonNullElse;

import dev.dvt.federation.pipeline.Explanation;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** An explanation as people read it. */
record ExplanationText(Explanation explanation) {
    String of(String model) {
        List<String> lines = new ArrayList<>();
        lines.add(model + " -> " + explanation.target());
        lines.add("  Path: " + path());
        explanation.sources().forEach(source -> source(source, lines));
        explanation.local().forEach(reason -> lines.add("  Stays in DuckDB, as " + reason));
        if (!explanation.columns().isEmpty()) {
            columns(lines);
        }
        return String.join("\n", lines) + "\n";
    }

    private String path() {
        String where = explanation.computedOn() == null ? "" : ", computed on " + explanation.computedOn();
        if (!explanation.reason().isEmpty()) {
            return "standard pipeline" + where + ", because " + explanation.reason();
        }
        return "direct" + where + (explanation.inPlace() && where.isEmpty() ? ", and no row leaves the engine" : "");
    }

    private static void source(Explanation.Source source, List<String> lines) {
        Long rows = source.estimatedRows();
        lines.add("  Reads " + source.name() + " on " + source.connection() + ": "
                + (rows == null ? "no estimate of its rows" : String.format(Locale.ROOT, "about %,d rows", rows)));
        lines.add("    " + requireNonNullElse(source.sql(), "Columns: " + String.join(", ", source.columns())));
        source.joinKeys()
                .forEach(keys -> lines.add(String.format(
                        Locale.ROOT,
                        "    Narrowed by %s to the values of %s in %s, if those are at most %,d",
                        keys.column(),
                        keys.fromColumn(),
                        keys.from(),
                        keys.atMost())));
        source.local()
                .forEach(construct -> lines.add(
                        "    A condition stays in DuckDB, as " + source.connection() + " is not sent " + construct));
    }

    private void columns(List<String> lines) {
        List<List<String>> rows =
                new ArrayList<>(List.of(List.of("Column", "At the source", "In DuckDB", "On the target")));
        explanation
                .columns()
                .forEach(column -> rows.add(List.of(
                        column.name(),
                        requireNonNullElse(column.sourceType(), "(computed)"),
                        column.duckdbType(),
                        column.targetType())));
        for (List<String> row : rows) {
            StringBuilder line = new StringBuilder();
            for (int position = 0; position < row.size(); position++) {
                int cell = position;
                int width = rows.stream()
                        .mapToInt(other -> other.get(cell).length())
                        .max()
                        .orElseThrow();
                line.append("  ")
                        .append(row.get(cell))
                        .repeat(' ', width - row.get(cell).length());
            }
            lines.add(line.toString().stripTrailing());
        }
    }
}
