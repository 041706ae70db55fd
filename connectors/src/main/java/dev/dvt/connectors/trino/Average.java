package dev.dvt.connectors.trino;

import static java.util.stream.Collectors.joining;

import dev.dvt.federation.sql.Call;
import dev.dvt.federation.sql.Operand;
import dev.dvt.federation.types.DataType;
import dev.dvt.federation.types.Kind;
import java.util.stream.Stream;

/**
 * DuckDB's {@code avg} of exact numbers. It divides their digits' sum in a C {@code long double}, which on x86 rounds to
 * 64 bits before the result is rounded to 53. Here the remainder of a division of doubles is found exactly, by Dekker's
 * product, and rounded in the same two steps.
 *
 * <p>DuckDB's optimizer sometimes puts {@code sum / count} in the place of {@code avg}, which can change the last bit.
 * That depends on its statistics, so {@code avg} is never pushed down unasked.
 */
final class Average {
    private static final boolean ROUNDS_TWICE = System.getProperty("os.arch").matches("amd64|x86_64")
            && !System.getProperty("os.name").startsWith("Windows");

    /** Finer decimals soon have a sum of digits that no double holds. */
    private static final int MOST_SCALE = 9;

    private static final int DIGITS_IN_16_BITS = 4;

    private Average() {}

    static boolean fits(Call call) {
        return Operand.EXACT.test(call.operand(0)) && call.operand(0).type().scale() <= MOST_SCALE;
    }

    static String template(Call call) {
        DataType type = call.operand(0).type();
        String unit = " * 1" + "0".repeat(type.scale());
        String both = Stream.of(TrinoRules.sum(call), "count($1)$over")
                .map(part -> "CAST(CAST(" + part + " AS decimal(28," + type.scale() + "))" + unit + " AS double)")
                .collect(joining(", ", "ROW(", ")"));
        boolean inDoubles =
                type.kind() == Kind.SMALLINT || (type.kind() == Kind.DECIMAL && type.size() <= DIGITS_IN_16_BITS);
        String quotient = ROUNDS_TWICE && !inDoubles ? roundedTwice("p[1]", "p[2]") : "p[1] / p[2]";
        return TrinoRules.let(
                "p",
                both,
                "IF(greatest(abs(p[1]), p[2]) >= 9007199254740992E0, fail('A sum is too large for an exact average'), "
                        + quotient + ")");
    }

    private static String roundedTwice(String dividend, String divisor) {
        String error = "d_high * b_high - d * " + divisor + " + d_high * (" + divisor
                + " - b_high) + (d - d_high) * b_high" + " + (d - d_high) * (" + divisor + " - b_high)";
        String rest = "(" + dividend + " - d * " + divisor + " - (" + error + ")) / " + divisor;
        return TrinoRules.let(
                "d",
                dividend + " / " + divisor,
                TrinoRules.let(
                        "d_high",
                        high("d"),
                        TrinoRules.let("b_high", high(divisor), "d + (d / 2048 + " + rest + " - d / 2048)")));
    }

    /** The upper half of a double's bits. */
    private static String high(String value) {
        return "134217729E0 * " + value + " - (134217729E0 * " + value + " - " + value + ")";
    }
}
