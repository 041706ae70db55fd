package dev.dvt.connectors.testing;

import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A row of the gauntlet in an engine's own words. The column is created by plain SQL, read, filtered with every operator
 * and landed again.
 *
 * @param literals in the engine's dialect
 * @param expected for each literal, a DuckDB expression with the type and value that it reads as; none if the read is
 *     refused
 * @param landsAs the declaration of a copy, where that is not the column's own
 */
public record NativeType(
        String declaration,
        List<String> literals,
        List<String> expected,
        @Nullable String landsAs) {
    public static NativeType of(String declaration, String literal, String expected) {
        return new NativeType(declaration, List.of(literal), List.of(expected), null);
    }

    /** A value that DuckDB cannot hold, whose read must be refused by the column's name. */
    public static NativeType unreadable(String declaration, String literal) {
        return new NativeType(declaration, List.of(literal), List.of(), null);
    }

    /** With one more row in the same column. */
    public NativeType and(String literal, String expectation) {
        return new NativeType(declaration, append(literals, literal), append(expected, expectation), landsAs);
    }

    public NativeType landingAs(String other) {
        return new NativeType(declaration, literals, expected, other);
    }

    private static List<String> append(List<String> list, String last) {
        return Stream.concat(list.stream(), Stream.of(last)).toList();
    }
}
