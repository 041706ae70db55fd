package dev.dvt.federation.planner;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Proves that a subquery gives at most one row, so that joining it needs no check for a second. */
final class SingleRows {
    private SingleRows() {}

    /** Whether each row of the join's left side can match only one of its right. */
    static boolean matchesAtMostOne(JsonNode join) {
        Set<Integer> keys = join.path("conditions")
                .valueStream()
                .filter(condition -> condition.path("comparison").asText().matches("COMPARE_(EQUAL|NOT_DISTINCT_FROM)"))
                .map(condition -> PlanTree.reference(condition.path("right")))
                .collect(Collectors.toSet());
        return isUnique(PlanTree.child(join, 1), keys);
    }

    /** Whether no two rows of the operator agree in all these columns. */
    private static boolean isUnique(JsonNode operator, Set<Integer> columns) {
        return switch (PlanTree.type(operator)) {
            case "PROJECTION" ->
                isUnique(
                        PlanTree.child(operator, 0),
                        columns.stream()
                                .map(column -> PlanTree.reference(
                                        operator.path("expressions").path(column)))
                                .collect(Collectors.toSet()));
            case "AGGREGATE_AND_GROUP_BY" ->
                operator.path("grouping_sets").size() <= 1 && coversAll(columns, operator.path("groups"));
            case "DELIM_GET" -> coversAll(columns, operator.path("chunk_types"));
            // The left side's columns come first, and none of its rows is repeated.
            case "COMPARISON_JOIN" ->
                operator.path("join_type").asText().matches("INNER|LEFT")
                        && operator.path("left_projection_map").isEmpty()
                        && PlanTree.is(PlanTree.child(operator, 0), "DELIM_GET")
                        && isUnique(PlanTree.child(operator, 0), columns)
                        && matchesAtMostOne(operator);
            default -> false;
        };
    }

    private static boolean coversAll(Set<Integer> columns, JsonNode first) {
        return IntStream.range(0, first.size()).allMatch(columns::contains);
    }
}
