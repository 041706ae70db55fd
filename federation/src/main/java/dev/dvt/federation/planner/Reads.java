package dev.dvt.federation.planner;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dvt.federation.connector.Filter;
import dev.dvt.federation.connector.SourceTable;
import dev.dvt.federation.types.Column;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Finds, in an optimized plan, the columns and rows that each input must give. */
final class Reads {
    /** One place where the plan reads a stub, with the filters that stand directly on it. */
    record Use(Stub stub, Filter filter, boolean exact) {}

    private final List<SourceTable> tables;
    private final List<Use> uses = new ArrayList<>();
    private final Set<Integer> readInUnknownWays = new HashSet<>();

    Reads(List<SourceTable> tables, JsonNode plan) {
        this.tables = tables;
        collect(plan);
    }

    private void collect(JsonNode operator) {
        Optional<Use> use = useAt(operator);
        if (use.isPresent()) {
            uses.add(use.get());
        } else {
            Stub.inputOf(operator).ifPresent(readInUnknownWays::add);
            operator.path("children").forEach(this::collect);
        }
    }

    /** The read that this operator is, if it is a stub under nothing but filters. */
    Optional<Use> useAt(JsonNode operator) {
        if (!PlanTree.is(operator, "FILTER") || !operator.path("projection_map").isEmpty()) {
            return Stub.of(operator).map(stub -> new Use(stub, Filter.EVERY_ROW, true));
        }
        return useAt(PlanTree.child(operator, 0)).map(below -> {
            FilterTranslator translator =
                    new FilterTranslator(tables.get(below.stub().input()), below.stub());
            Filter filter =
                    FilterTranslator.all(List.of(below.filter(), translator.translate(operator.path("expressions"))));
            return new Use(below.stub(), filter, below.exact() && translator.isExact());
        });
    }

    /** A table that is read twice gives the columns of both reads, and the rows of either. */
    Plan.Read of(int input) {
        List<Column> columns = tables.get(input).columns();
        if (readInUnknownWays.contains(input)) {
            return Plan.Read.whole(columns);
        }
        List<Use> own = uses.stream().filter(use -> use.stub().input() == input).toList();
        if (own.isEmpty()) {
            return new Plan.Read(columns, List.of(), Filter.EVERY_ROW);
        }
        List<String> wanted = own.stream()
                .flatMap(use -> use.stub().columns().stream())
                .filter(position -> position >= 0)
                .distinct()
                .sorted()
                .map(position -> columns.get(position).name())
                .toList();
        return new Plan.Read(
                columns,
                wanted.isEmpty() ? List.of(cheapest(columns)) : wanted,
                FilterTranslator.any(own.stream().map(Use::filter).toList()));
    }

    /** Where only the number of rows matters. An integer is small, and is never a value that cannot be read. */
    private static String cheapest(List<Column> columns) {
        return columns.stream()
                .filter(column -> column.type().kind().isInteger())
                .findFirst()
                .orElse(columns.getFirst())
                .name();
    }
}
