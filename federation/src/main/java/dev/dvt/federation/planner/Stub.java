package dev.dvt.federation.planner;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dvt.federation.names.Naming;
import dev.dvt.federation.types.Column;
import dev.dvt.federation.types.DataType;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.stream.IntStream;

/**
 * An input as the planner's DuckDB sees it: a view with a LIMIT, whose every column is an expression with a marker in it.
 * The optimizer can assume nothing about such values, drops the columns that nothing uses, and brings each filter down
 * to just above the LIMIT but no further. The plan then shows what each read needs.
 *
 * @param columns the input's column at each position of the view's projection; -1 where it is none
 */
record Stub(int input, List<Integer> columns) {
    /** Stands for a wide decimal, whose true type depends on its values. No filter on this type is pushed. */
    static final DataType WIDE_DECIMAL = DataType.decimal(37, 3);

    private static final String MARKER = "dvt column ";
    private static final long RANGE_END = 987_654_321_987L;
    private static final long LIMIT = 987_654_321_000L;

    static String query(int input, List<Column> columns) {
        return IntStream.range(0, columns.size())
                .mapToObj(index -> "CAST(nullif(concat(range, '" + MARKER + index + "'), '') AS "
                        + typeSql(columns.get(index).type()) + ") AS "
                        + Naming.DUCKDB.quote(columns.get(index).name()))
                .collect(joining(", ", "SELECT ", " FROM range(" + input + ", " + RANGE_END + ") LIMIT " + LIMIT));
    }

    static String typeSql(DataType type) {
        return type.withWideDecimals(WIDE_DECIMAL).sql();
    }

    /** The input whose view reads from this operator, if any. */
    static OptionalInt inputOf(JsonNode operator) {
        JsonNode bounds = operator.path("parameters");
        return bounds.path(1).path("value").asLong() == RANGE_END
                ? OptionalInt.of(bounds.path(0).path("value").asInt())
                : OptionalInt.empty();
    }

    /** The stub that this operator is, if any. */
    static Optional<Stub> of(JsonNode operator) {
        if (operator.at("/limit_val/constant_integer").asLong() == LIMIT) {
            return of(PlanTree.child(operator, 0));
        }
        OptionalInt input = inputOf(operator.path("children").path(0));
        if (input.isEmpty() || !PlanTree.is(operator, "PROJECTION")) {
            return Optional.empty();
        }
        return Optional.of(new Stub(
                input.getAsInt(),
                operator.path("expressions").valueStream().map(Stub::column).toList()));
    }

    private static int column(JsonNode expression) {
        return expression.findValues("value").stream()
                .map(constant -> constant.path("value").asText())
                .filter(text -> text.startsWith(MARKER))
                .map(text -> Integer.valueOf(text.substring(MARKER.length())))
                .findFirst()
                .orElse(-1);
    }
}
