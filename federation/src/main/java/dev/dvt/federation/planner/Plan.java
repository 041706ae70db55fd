package dev.dvt.federation.planner;

import dev.dvt.federation.connector.Delta;
import dev.dvt.federation.connector.Filter;
import dev.dvt.federation.connector.Landing;
import dev.dvt.federation.model.Model;
import dev.dvt.federation.types.Column;
import dev.dvt.federation.types.Kind;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a model reads, and by which path.
 *
 * @param reads one for each input, by position, and then one for each subquery
 * @param passedThrough the source column behind each result column that holds only its values, by result position
 * @param direct null where the model takes the standard pipeline
 * @param whyNotDirect empty for the direct path
 * @param rewrite null where the model's SQL runs in DuckDB as it was written
 * @param kept why each subquery that one source could have been asked for stays in DuckDB
 */
public record Plan(
        List<Read> reads,
        Map<Integer, Column> passedThrough,
        @Nullable Direct direct,
        String whyNotDirect,
        @Nullable Rewrite rewrite,
        List<String> kept) {
    /**
     * Rows of one input that include all that can affect the result.
     *
     * @param columns all that the table has
     * @param wanted the columns to fetch; none where the result does not depend on the input
     * @param keys join keys that may narrow the read, once the inputs that they come from are extracted
     * @param rows an estimate, before any keys; null where the source has no statistics
     * @param local what keeps each condition that only DuckDB applies from being sent
     */
    public record Read(
            List<Column> columns,
            List<String> wanted,
            Filter filter,
            List<Keys> keys,
            @Nullable Long rows,
            List<String> local) {
        public Read(List<Column> columns, List<String> wanted, Filter filter) {
            this(columns, wanted, filter, List.of(), null, List.of());
        }

        public static Read whole(List<Column> columns) {
            return new Read(columns, columns.stream().map(Column::name).toList(), Filter.EVERY_ROW);
        }

        Read narrowedBy(List<Keys> others) {
            return new Read(columns, wanted, filter, others, rows, local);
        }

        public Column column(String name) {
            return columns.stream()
                    .filter(column -> column.name().equals(name))
                    .findFirst()
                    .orElseThrow();
        }

        public List<Column> wantedColumns() {
            return wanted.stream().map(this::column).toList();
        }
    }

    /**
     * Only rows whose column has a value of the donor's column affect the result.
     *
     * @param most how many keys are still worth sending
     */
    public record Keys(String column, int donor, String donorColumn, int most) {}

    /**
     * A read whose rows are exactly the result, so that they can stream into the target.
     *
     * @param delta null where they replace the table
     * @param inPlace whether the target's engine runs the query itself, so that no row leaves it
     */
    public record Direct(
            int input,
            Read read,
            List<Landing> landings,
            @Nullable Delta delta,
            boolean inPlace) {}

    /** The model's SQL with a new input in the place of each subquery that an engine answers. */
    public record Rewrite(String sql, List<Subquery> subqueries) {}

    /**
     * @param input how the rewritten SQL names it; the address gives its connection
     * @param sql in its engine's dialect
     * @param members the inputs that it reads
     * @param ordered whether its rows come in an order, which a query around it would lose
     * @param staged null unless some members must first be copied to its engine. Then it is the query in DuckDB's dialect,
     *     which is rendered again for the copies
     */
    public record Subquery(
            Model.Input input,
            String sql,
            List<Column> columns,
            List<Integer> members,
            boolean ordered,
            long rows,
            @Nullable String staged) {}

    /** The standard pipeline, with the model's own SQL. */
    public Plan(List<Read> reads, Map<Integer, Column> passedThrough, String whyNotDirect) {
        this(reads, passedThrough, null, whyNotDirect, null, List.of());
    }

    public List<Subquery> subqueries() {
        return rewrite == null ? List.of() : rewrite.subqueries();
    }

    /** Null for one of the model's own inputs. */
    public @Nullable Subquery subquery(int input) {
        int position = input - (reads.size() - subqueries().size());
        return position < 0 ? null : subqueries().get(position);
    }

    /** The model as DuckDB runs it, with one input for each read. */
    public Model local(Model model) {
        return rewrite == null
                ? model
                : model.reading(
                        rewrite.sql(),
                        Stream.concat(
                                        model.inputs().stream(),
                                        subqueries().stream().map(Subquery::input))
                                .toList());
    }

    /** The inputs that must be extracted before this one is read. */
    public List<Integer> awaited(int input) {
        Subquery subquery = subquery(input);
        Stream<Integer> copied = subquery == null || subquery.staged() == null
                ? Stream.empty()
                : subquery.members().stream()
                        .filter(member -> !reads.get(member).wanted().isEmpty());
        return Stream.concat(reads.get(input).keys().stream().map(Keys::donor), copied)
                .distinct()
                .toList();
    }

    public boolean readsWideDecimal() {
        return reads.stream()
                .anyMatch(read -> read.columns().stream()
                        .anyMatch(column -> column.type().contains(Kind.WIDE_DECIMAL)
                                && read.wanted().contains(column.name())));
    }
}
