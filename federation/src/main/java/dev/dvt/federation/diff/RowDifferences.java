package dev.dvt.federation.diff;

import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How the rows of two relations differ, in the columns that they share. Equal rows cancel one for one. Of the rest, a
 * row from each side with the same key counts as one changed row.
 *
 * @param changesByColumn how many changed rows differ in each column, without those whose key is ambiguous
 * @param columns of the examples: the key, then the others
 */
public record RowDifferences(
        Side first,
        Side second,
        long changed,
        Map<String, Long> changesByColumn,
        List<String> columns,
        List<Example> examples) {
    /**
     * @param unmatched how many rows have no counterpart
     * @param duplicateKeys how many keys stand in more than one row
     * @param someDuplicates a few of those, each as its parts
     */
    public record Side(long rows, long unmatched, long duplicateKeys, List<List<@Nullable String>> someDuplicates) {
        static final int DUPLICATES_NAMED = 5;
        static final Side EMPTY = new Side(0, 0, 0, List.of());

        Side plus(Side other) {
            return new Side(
                    rows + other.rows,
                    unmatched + other.unmatched,
                    duplicateKeys + other.duplicateKeys,
                    Stream.concat(someDuplicates.stream(), other.someDuplicates.stream())
                            .limit(DUPLICATES_NAMED)
                            .toList());
        }
    }

    /** @param surplus how many more times the first relation holds the row than the second; negative for fewer */
    public record Example(long surplus, List<@Nullable String> values) {}

    public long count() {
        return first.unmatched() + second.unmatched() + changed;
    }
}
