package dev.dvt.federation.planner;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dvt.federation.connector.SourceTable;
import dev.dvt.federation.types.Column;
import dev.dvt.federation.types.DataType;
import dev.dvt.federation.types.Kind;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Follows columns through a plan to find those of the result that hold nothing but one source column's values, or NULL.
 * Such a column may be declared as its source was. Any operator that is not listed here hides all that lies below it.
 */
final class Lineage {
    /** Stands for a column that is computed, or of unknown origin. */
    private static final Column COMPUTED = new Column("", DataType.of(Kind.TEXT));

    private final List<SourceTable> tables;
    private final Map<Long, List<Column>> commonTables = new HashMap<>();

    private Lineage(List<SourceTable> tables) {
        this.tables = tables;
    }

    /** The source columns by their position in the result. */
    static Map<Integer, Column> of(List<SourceTable> tables, JsonNode plan) {
        List<Column> result = new Lineage(tables).output(plan).orElse(List.of());
        return IntStream.range(0, result.size())
                .filter(position -> !result.get(position).equals(COMPUTED))
                .boxed()
                .collect(Collectors.toMap(position -> position, result::get));
    }

    /** One entry for each column of the operator; empty where not even their number is known. */
    private Optional<List<Column>> output(JsonNode operator) {
        Optional<Stub> stub = Stub.of(operator);
        if (stub.isPresent()) {
            List<Column> columns = tables.get(stub.get().input()).columns();
            return Optional.of(stub.get().columns().stream()
                    .map(position -> at(columns, position))
                    .toList());
        }
        Optional<List<Column>> first = output(operator, 0);
        JsonNode expressions = operator.path("expressions");
        return switch (PlanTree.type(operator)) {
            case "PROJECTION" -> Optional.of(select(first, expressions));
            case "FILTER", "ORDER_BY", "LIMIT", "TOP_N", "DISTINCT", "SAMPLE", "EXCEPT", "INTERSECT" -> first;
            case "WINDOW", "UNNEST" -> concat(first, computed(expressions.size()));
            case "AGGREGATE_AND_GROUP_BY" ->
                concat(
                        Optional.of(select(first, operator.path("groups"))),
                        computed(expressions.size()
                                + operator.path("grouping_functions").size()));
            case "CROSS_PRODUCT", "POSITIONAL_JOIN" -> concat(first, output(operator, 1));
            case "COMPARISON_JOIN", "ANY_JOIN", "ASOF_JOIN", "DELIM_JOIN" ->
                switch (operator.path("join_type").asText()) {
                    case "INNER", "LEFT", "RIGHT", "FULL", "OUTER", "SINGLE" -> concat(first, output(operator, 1));
                    case "SEMI", "ANTI" -> first;
                    case "MARK" -> concat(first, computed(1));
                    default -> Optional.empty();
                };
            case "UNION" -> union(operator, first);
            case "MATERIALIZED_CTE" -> {
                first.ifPresent(
                        columns -> commonTables.put(operator.path("table_index").asLong(), columns));
                yield output(operator, 1);
            }
            case "CTE_REF" ->
                Optional.ofNullable(commonTables.get(operator.path("cte_index").asLong()))
                        .or(() -> computed(operator.path("chunk_types").size()));
            case "DUMMY_SCAN" -> computed(1);
            default -> Optional.empty();
        };
    }

    /** The columns of a child that the operator passes on: all of them, unless it has a list. */
    private Optional<List<Column>> output(JsonNode operator, int child) {
        if (!operator.path("children").has(child)) {
            return Optional.empty();
        }
        Optional<List<Column>> columns = output(PlanTree.child(operator, child));
        List<String> lists = child == 0
                ? List.of("projection_map", "projections", "left_projection_map")
                : List.of("right_projection_map");
        List<Integer> kept = lists.stream()
                .flatMap(list -> operator.path(list).valueStream())
                .map(JsonNode::asInt)
                .toList();
        return kept.isEmpty()
                ? columns
                : Optional.of(kept.stream()
                        .map(position -> at(columns.orElse(List.of()), position))
                        .toList());
    }

    /** A column keeps its declaration only where every branch has the same one. */
    private Optional<List<Column>> union(JsonNode operator, Optional<List<Column>> first) {
        List<Column> merged = new ArrayList<>(first.orElse(List.of()));
        for (int branch = 1; branch < operator.path("children").size(); branch++) {
            List<Column> other = output(operator, branch).orElse(List.of());
            for (int position = 0; position < merged.size(); position++) {
                Column own = merged.get(position);
                merged.set(position, at(other, position).named(own.name()).equals(own) ? own : COMPUTED);
            }
        }
        return first.map(_ -> merged);
    }

    private static List<Column> select(Optional<List<Column>> child, JsonNode expressions) {
        return expressions
                .valueStream()
                .map(expression -> at(child.orElse(List.of()), PlanTree.reference(expression)))
                .toList();
    }

    private static Column at(List<Column> columns, int position) {
        return position >= 0 && position < columns.size() ? columns.get(position) : COMPUTED;
    }

    private static Optional<List<Column>> computed(int count) {
        return Optional.of(Collections.nCopies(count, COMPUTED));
    }

    private static Optional<List<Column>> concat(Optional<List<Column>> left, Optional<List<Column>> right) {
        return left.flatMap(first -> right.map(
                second -> Stream.concat(first.stream(), second.stream()).toList()));
    }
}
