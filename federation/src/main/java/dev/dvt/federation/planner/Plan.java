package dev.dvt.federation.planner;

import dev.dvt.federation.connector.Filter;
import dev.dvt.federation.connector.Landing;
import dev.dvt.federation.types.Column;
import dev.dvt.federation.types.Kind;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a model reads, and by which path.
 *
 * @param reads one for each input, by position
 * @param passedThrough the source column behind each result column that holds only its values, by result position
 * @param direct null where the model takes the standard pipeline
 * @param whyNotDirect empty for the direct path
 */
public record Plan(
        List<Read> reads,
        Map<Integer, Column> passedThrough,
        @Nullable Direct direct,
        String whyNotDirect) {
    /**
     * Rows of one input that include all that can affect the result.
     *
     * @param columns all that the table has
     * @param wanted the columns to fetch; none where the result does not depend on the input
     */
    public record Read(List<Column> columns, List<String> wanted, Filter filter) {
        public static Read whole(List<Column> columns) {
            return new Read(columns, columns.stream().map(Column::name).toList(), Filter.EVERY_ROW);
        }
    }

    /** A read whose rows are exactly the result, so that they can stream into the target. */
    public record Direct(int input, Read read, List<Landing> landings) {}

    public boolean readsWideDecimal() {
        return reads.stream()
                .anyMatch(read -> read.columns().stream()
                        .anyMatch(column -> column.type().contains(Kind.WIDE_DECIMAL)
                                && read.wanted().contains(column.name())));
    }
}
