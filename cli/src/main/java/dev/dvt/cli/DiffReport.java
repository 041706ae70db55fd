package dev.dvt.cli;

import static java.util.stream.Collectors.joining;

import dev.dvt.federation.diff.ColumnPairs;
import dev.dvt.federation.diff.RowDifferences;
import dev.dvt.federation.pipeline.SourceShape;
import dev.dvt.federation.types.Column;
import dev.dvt.federation.types.Kind;
import dev.dvt.project.NamedRelation;
import dev.dvt.project.Sheet;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Prints what {@code diff} finds, calling the relations A and B. */
record DiffReport(Consumer<String> out) {
    void heading(NamedRelation first, NamedRelation second, List<ColumnPairs.Pair> key) {
        out.accept("A: " + first.label() + " (" + first.address() + ")");
        out.accept("B: " + second.label() + " (" + second.address() + ")");
        out.accept(
                key.isEmpty()
                        ? "Comparing whole rows; --key pairs the changed ones"
                        : "Key: "
                                + key.stream()
                                        .map(pair -> Sheet.visible(pair.name()))
                                        .collect(joining(", ")));
    }

    void columns(ColumnPairs columns) {
        columns.onlyInFirst().forEach(column -> out.accept("Column " + Sheet.visible(column.name()) + " is only in A"));
        columns.onlyInSecond()
                .forEach(column -> out.accept("Column " + Sheet.visible(column.name()) + " is only in B"));
        columns.shared().stream()
                .filter(ColumnPairs.Pair::differsInType)
                .forEach(pair -> out.accept("Column %s is %s in A and %s in B"
                        .formatted(Sheet.visible(pair.name()), type(pair.first()), type(pair.second()))));
    }

    void rows(RowDifferences rows, int limit) {
        duplicates("A", rows.first());
        duplicates("B", rows.second());
        out.accept(String.format(
                Locale.ROOT,
                "Rows: %,d in A, %,d in B; %,d equal, %,d changed, %,d only in A, %,d only in B",
                rows.first().rows(),
                rows.second().rows(),
                rows.first().rows() - rows.first().unmatched() - rows.changed(),
                rows.changed(),
                rows.first().unmatched(),
                rows.second().unmatched()));
        rows.changesByColumn()
                .forEach((name, count) ->
                        out.accept("Column " + Sheet.visible(name) + " differs in " + Plural.of(count, "row")));
        if (!rows.examples().isEmpty()) {
            List<String> header =
                    Stream.concat(Stream.of("in"), rows.columns().stream()).toList();
            out.accept("\n"
                    + new Sheet(
                                    header,
                                    rows.examples().stream()
                                            .map(DiffReport::line)
                                            .toList())
                            .render(Sheet.Format.TEXT)
                    + "\n");
        }
        long shown = rows.examples().stream()
                .mapToLong(example -> Math.abs(example.surplus()))
                .sum();
        if (limit > 0 && shown < rows.count() + rows.changed()) {
            out.accept("Raise --limit to see the others");
        }
    }

    void verdict(boolean rowsDiffer, boolean columnsDiffer, boolean typesDiffer) {
        if (rowsDiffer) {
            out.accept("A and B differ");
        } else if (columnsDiffer) {
            out.accept(
                    "A and B differ in their columns, and are equal in those that they share; --ignore leaves a column out");
        } else {
            out.accept(
                    typesDiffer
                            ? "A and B differ only in their types; --ignore-types lets that pass"
                            : "A and B are equal");
        }
    }

    private void duplicates(String name, RowDifferences.Side side) {
        if (side.duplicateKeys() > 0) {
            String some = side.someDuplicates().stream()
                    .map(key -> key.stream().map(Sheet::visible).collect(joining(", ", "(", ")")))
                    .collect(joining(" "));
            out.accept(name + " has " + Plural.of(side.duplicateKeys(), "duplicate key") + ": " + some
                    + (side.duplicateKeys() > side.someDuplicates().size() ? " ..." : ""));
        }
    }

    private static List<@Nullable String> line(RowDifferences.Example example) {
        long times = Math.abs(example.surplus());
        List<@Nullable String> line = new ArrayList<>(example.values());
        line.addFirst((example.surplus() > 0 ? "A" : "B") + (times > 1 ? " x" + times : ""));
        return line;
    }

    private static String type(Column column) {
        return column.type().contains(Kind.WIDE_DECIMAL)
                ? SourceShape.declaration(column)
                : column.type().sql();
    }
}
