package dev.dvt.connectors.differential;

import java.util.function.BiFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A query that writes its tables as {@code <a>}.
 *
 * @param marked the SQL, with marks around each operation that might fail on some value
 */
record Query(String marked) {
    private static final Pattern INNERMOST = Pattern.compile("«(\\w+):([^«»]*)»");
    private static final Pattern PICKS_AMONG_EQUALS =
            Pattern.compile("\\b(group by|distinct|union|intersect|except|min|max|least|greatest|limit|over)\\b");

    static String mark(Sort sort, String operation) {
        return "«" + sort + ":" + operation + "»";
    }

    String sql() {
        return unmark((_, operation) -> "(" + operation + ")");
    }

    /** Gives NULL for each operation that fails. */
    String failuresAsNull() {
        return unmark((_, operation) -> "try(" + operation + ")");
    }

    /** Gives some value for each operation that fails. A result that is the same as with NULL needs none of them. */
    String failuresAsValues() {
        return unmark((sort, operation) -> "(case when try(hash(" + operation + ")) is null then '" + sort.filler
                + "' else try(" + operation + ") end)");
    }

    /** Whether it may give either of 0 and -0, which are equal. */
    boolean picksAmongEquals() {
        return PICKS_AMONG_EQUALS.matcher(marked).find();
    }

    private String unmark(BiFunction<Sort, String, String> writer) {
        String text = marked;
        while (text.contains("«")) {
            text = INNERMOST
                    .matcher(text)
                    .replaceAll(
                            mark -> Matcher.quoteReplacement(writer.apply(Sort.named(mark.group(1)), mark.group(2))));
        }
        return text;
    }
}
