package dev.dvt.connectors.sql;

import dev.dvt.federation.connector.Fidelity;
import dev.dvt.federation.connector.Filter;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/** How one column takes conditions at its source. Declining is normal. */
public interface FilterRule {
    /** A term in the engine's dialect. */
    record Pushed(String sql, Fidelity fidelity) {}

    FilterRule NOTHING = (_, _) -> Optional.empty();

    /** For a column whose values compare differently at the source, but are NULL in the same rows. */
    FilterRule NULL_TESTS = exact(column -> column, _ -> Optional.empty());

    /** Renders the term over the quoted column, or declines it. */
    Optional<Pushed> push(String column, Filter.Term term);

    /**
     * For a column that compares just as in DuckDB.
     *
     * @param operand wraps the column where it must, as in a collation
     * @param literal renders one of {@link Filter.Term#values}, or declines a value that the engine would change
     */
    static FilterRule exact(UnaryOperator<String> operand, Function<String, Optional<String>> literal) {
        return (column, term) -> {
            String operator = term.operator().sql();
            if (term.operator().isNullTest()) {
                return Optional.of(new Pushed(column + " " + operator, Fidelity.EXACT));
            }
            List<String> literals = term.values().stream()
                    .map(literal)
                    .flatMap(Optional::stream)
                    .toList();
            if (literals.size() < term.values().size()) {
                return Optional.empty();
            }
            boolean listed = term.operator() == Filter.Operator.IN || term.operator() == Filter.Operator.NOT_IN;
            String values = listed ? "(" + String.join(", ", literals) + ")" : literals.getFirst();
            return Optional.of(new Pushed(operand.apply(column) + " " + operator + " " + values, Fidelity.EXACT));
        };
    }
}
