package dev.dvt.federation.diff;

import java.util.List;
import java.util.Map;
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
     * @param someDuplicates the first few of those, each as its parts
     */
    public record Side(long rows, long unmatched, long duplicateKeys, List<List<@Nullable String>> someDuplicates) {}

    /** @param surplus how many more times the first relation holds the row than the second; negative for fewer */
    public record Example(long surplus, List<@Nullable String> values) {}

    public long count() {
        return first.unmatched() + second.unmatched() + changed;
    }
}
