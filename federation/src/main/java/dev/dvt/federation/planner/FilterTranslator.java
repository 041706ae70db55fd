package dev.dvt.federation.planner;

import com.fasterxml.jackson.databind.JsonNode;
import dev.dvt.federation.connector.Fidelity;
import dev.dvt.federation.connector.Filter;
import dev.dvt.federation.connector.Filter.Operator;
import dev.dvt.federation.connector.SourceTable;
import dev.dvt.federation.types.Column;
import dev.dvt.federation.types.DataType;
import dev.dvt.federation.types.Kind;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/**
 * The allow-list of conditions that a source is offered: a bare column against constants, under AND, OR and NOT.
 * Anything else, and any term that the table declines, becomes "every row", which DuckDB narrows again afterwards.
 */
final class FilterTranslator {
    private static final Map<String, Operator> COMPARISONS = Map.of(
            "COMPARE_EQUAL", Operator.EQUAL,
            "COMPARE_NOTEQUAL", Operator.NOT_EQUAL,
            "COMPARE_LESSTHAN", Operator.LESS,
            "COMPARE_LESSTHANOREQUALTO", Operator.LESS_OR_EQUAL,
            "COMPARE_GREATERTHAN", Operator.GREATER,
            "COMPARE_GREATERTHANOREQUALTO", Operator.GREATER_OR_EQUAL);

    /** A longer list stays in DuckDB, so that no statement grows past what a server accepts. */
    private static final int MAX_LIST = 10_000;

    private final SourceTable table;
    private final Stub stub;
    private boolean exact = true;

    private FilterTranslator(SourceTable table, Stub stub) {
        this.table = table;
        this.stub = stub;
    }

    /** A filter that keeps at least the rows that meet the condition. */
    static Filter superset(SourceTable table, Stub stub, JsonNode condition) {
        return new FilterTranslator(table, stub).translate(condition, false);
    }

    /** A filter that keeps just those rows, if there is one. */
    static Optional<Filter> exact(SourceTable table, Stub stub, JsonNode condition) {
        FilterTranslator translator = new FilterTranslator(table, stub);
        return Optional.of(translator.translate(condition, false)).filter(_ -> translator.exact);
    }

    /** NOT is carried down to the terms, which holds in three-valued logic too. */
    private Filter translate(JsonNode condition, boolean negated) {
        JsonNode first = PlanTree.child(condition, 0);
        List<JsonNode> rest = condition.path("children").valueStream().skip(1).toList();
        String type = PlanTree.type(condition);
        return switch (type) {
            case "CONJUNCTION_AND", "CONJUNCTION_OR" ->
                combine(
                        type.equals("CONJUNCTION_AND") != negated,
                        condition
                                .path("children")
                                .valueStream()
                                .map(part -> translate(part, negated))
                                .toList());
            case "OPERATOR_NOT" -> translate(first, !negated);
            case "BOUND_REF" ->
                term(condition, Operator.EQUAL, false, _ -> Optional.of(List.of(String.valueOf(!negated))));
            case "OPERATOR_IS_NULL" -> compare(first, Operator.IS_NULL, negated, List.of());
            case "OPERATOR_IS_NOT_NULL" -> compare(first, Operator.IS_NOT_NULL, negated, List.of());
            case "COMPARE_IN" -> compare(first, Operator.IN, negated, rest);
            case "COMPARE_NOT_IN" -> compare(first, Operator.NOT_IN, negated, rest);
            case "COMPARE_BETWEEN" -> between(condition, negated);
            case "BOUND_FUNCTION" -> isPrefixTest(condition) ? prefix(first, rest.getFirst(), negated) : decline();
            default -> {
                Operator operator = COMPARISONS.get(type);
                if (operator == null) {
                    yield decline();
                }
                yield PlanTree.reference(first) < 0
                        ? compare(rest.getFirst(), mirror(operator), negated, List.of(first))
                        : compare(first, operator, negated, rest);
            }
        };
    }

    private Filter between(JsonNode condition, boolean negated) {
        JsonNode column = PlanTree.child(condition, 0);
        JsonNode bounds = condition.path("function_data");
        Operator lower = bounds.path("lower_inclusive").asBoolean() ? Operator.GREATER_OR_EQUAL : Operator.GREATER;
        Operator upper = bounds.path("upper_inclusive").asBoolean() ? Operator.LESS_OR_EQUAL : Operator.LESS;
        return combine(
                !negated,
                List.of(
                        compare(column, lower, negated, List.of(PlanTree.child(condition, 1))),
                        compare(column, upper, negated, List.of(PlanTree.child(condition, 2)))));
    }

    private static boolean isPrefixTest(JsonNode function) {
        return Set.of("prefix", "starts_with", "^@").contains(PlanTree.functionName(function));
    }

    /** In byte order, the texts that start with a prefix are those from it up to the prefix with its end raised. */
    private Filter prefix(JsonNode column, JsonNode constant, boolean negated) {
        String prefix = Constants.text(constant, DataType.of(Kind.TEXT)).orElse("");
        char last = prefix.isEmpty() ? Character.MAX_VALUE : prefix.charAt(prefix.length() - 1);
        if (last + 1 >= Character.MIN_SURROGATE) {
            return decline();
        }
        String beyond = prefix.substring(0, prefix.length() - 1) + (char) (last + 1);
        return combine(
                !negated,
                List.of(
                        term(
                                column,
                                Operator.GREATER_OR_EQUAL,
                                negated,
                                type -> Constants.text(constant, type).map(List::of)),
                        term(
                                column,
                                Operator.LESS,
                                negated,
                                type -> Constants.text(constant, type).map(_ -> List.of(beyond)))));
    }

    private Filter compare(JsonNode column, Operator operator, boolean negated, List<JsonNode> constants) {
        return term(column, operator, negated, type -> {
            List<String> values = constants.stream()
                    .flatMap(constant -> Constants.text(constant, type).stream())
                    .toList();
            return values.size() == constants.size() && values.size() <= MAX_LIST
                    ? Optional.of(values)
                    : Optional.empty();
        });
    }

    private Filter term(
            JsonNode reference, Operator operator, boolean negated, Function<DataType, Optional<List<String>>> values) {
        int position = PlanTree.reference(reference);
        if (position < 0 || stub.columns().get(position) < 0) {
            return decline();
        }
        Column column = table.columns().get(stub.columns().get(position));
        Optional<Filter.Term> term = values.apply(column.type())
                .map(texts -> new Filter.Term(column.name(), negated ? negate(operator) : operator, texts));
        Fidelity fidelity = term.map(table::fidelity).orElse(Fidelity.NONE);
        exact &= fidelity == Fidelity.EXACT;
        return fidelity == Fidelity.NONE ? Filter.EVERY_ROW : term.orElseThrow();
    }

    private Filter decline() {
        exact = false;
        return Filter.EVERY_ROW;
    }

    private static Filter combine(boolean conjunction, List<Filter> parts) {
        return conjunction ? all(parts) : any(parts);
    }

    static Filter all(List<Filter> parts) {
        List<Filter> narrowing = parts.stream()
                .filter(part -> !part.equals(Filter.EVERY_ROW))
                .distinct()
                .toList();
        return narrowing.size() == 1 ? narrowing.getFirst() : new Filter.All(narrowing);
    }

    static Filter any(List<Filter> parts) {
        List<Filter> distinct = parts.stream().distinct().toList();
        if (distinct.contains(Filter.EVERY_ROW)) {
            return Filter.EVERY_ROW;
        }
        return distinct.size() == 1 ? distinct.getFirst() : new Filter.Any(distinct);
    }

    private static Operator mirror(Operator operator) {
        return switch (operator) {
            case LESS -> Operator.GREATER;
            case LESS_OR_EQUAL -> Operator.GREATER_OR_EQUAL;
            case GREATER -> Operator.LESS;
            case GREATER_OR_EQUAL -> Operator.LESS_OR_EQUAL;
            default -> operator;
        };
    }

    private static Operator negate(Operator operator) {
        return switch (operator) {
            case EQUAL -> Operator.NOT_EQUAL;
            case NOT_EQUAL -> Operator.EQUAL;
            case LESS -> Operator.GREATER_OR_EQUAL;
            case LESS_OR_EQUAL -> Operator.GREATER;
            case GREATER -> Operator.LESS_OR_EQUAL;
            case GREATER_OR_EQUAL -> Operator.LESS;
            case IN -> Operator.NOT_IN;
            case NOT_IN -> Operator.IN;
            case IS_NULL -> Operator.IS_NOT_NULL;
            case IS_NOT_NULL -> Operator.IS_NULL;
        };
    }
}
