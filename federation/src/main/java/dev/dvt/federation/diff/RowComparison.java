package dev.dvt.federation.diff;

import static java.util.stream.Collectors.joining;

import dev.dvt.federation.duck.DuckSession;
import dev.dvt.federation.types.Batches;
import dev.dvt.federation.types.Column;
import dev.dvt.federation.types.DataType;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Compares the rows of two DuckDB queries by grouping and joining alone, both of which spill to disk. */
public final class RowComparison {
    private static final String ACTION = "compare the rows";
    private static final int DUPLICATES_NAMED = 5;

    private final DuckSession session;
    private final List<ColumnPairs.Pair> columns;
    private final int keySize;

    /**
     * @param session is left with temporary objects, so it serves one comparison
     * @param key some of the shared columns; none to compare whole rows
     */
    public RowComparison(DuckSession session, List<ColumnPairs.Pair> shared, List<ColumnPairs.Pair> key) {
        this.session = session;
        columns = Stream.concat(key.stream(), shared.stream()).distinct().toList();
        keySize = (int) key.stream().distinct().count();
    }

    /** @param limit the most keys, or whole rows, to give examples of */
    public RowDifferences run(String firstQuery, String secondQuery, int limit) {
        createViews(firstQuery, secondQuery);
        session.execute(ACTION, """
                CREATE TEMP TABLE differing AS
                SELECT %1$s, sum(side)::BIGINT AS surplus
                FROM (SELECT *, 1 AS side FROM first_rows UNION ALL SELECT *, -1 FROM second_rows)
                GROUP BY %1$s HAVING sum(side) <> 0""".formatted(fields(columns.size())));
        List<Long> counts = numbers("""
                SELECT sum(firsts - least(firsts, seconds)), sum(seconds - least(firsts, seconds)), sum(least(firsts, seconds))
                FROM (SELECT sum(greatest(surplus, 0)) AS firsts, sum(greatest(-surplus, 0)) AS seconds
                      FROM differing GROUP BY %s)""".formatted(identity()));
        return new RowDifferences(
                side("first_rows", counts.get(0)),
                side("second_rows", counts.get(1)),
                counts.get(2),
                counts.get(2) == 0 ? Map.of() : changesByColumn(),
                columns.stream().map(ColumnPairs.Pair::name).toList(),
                examples(limit));
    }

    private void createViews(String firstQuery, String secondQuery) {
        // A decimal of no declared size has its type only once its values are read.
        List<Column> first = session.describe(ACTION, firstQuery);
        List<Column> second = session.describe(ACTION, secondQuery);
        StringJoiner firstView =
                new StringJoiner(", ", "CREATE TEMP VIEW first_rows AS SELECT ", " FROM (" + firstQuery + ")");
        StringJoiner secondView =
                new StringJoiner(", ", "CREATE TEMP VIEW second_rows AS SELECT ", " FROM (" + secondQuery + ")");
        for (int index = 0; index < columns.size(); index++) {
            ColumnPairs.Pair pair = columns.get(index);
            DataType firstType = first.get(pair.firstPosition()).type();
            DataType secondType = second.get(pair.secondPosition()).type();
            String alias = " AS " + Batches.fieldName(index);
            firstView.add(CommonForm.of("#" + (pair.firstPosition() + 1), firstType, secondType) + alias);
            secondView.add(CommonForm.of("#" + (pair.secondPosition() + 1), secondType, firstType) + alias);
        }
        session.execute(ACTION, firstView + "; " + secondView);
    }

    private RowDifferences.Side side(String view, long unmatched) {
        long rows = numbers("SELECT count(*) FROM " + view).getFirst();
        if (keySize == 0) {
            return new RowDifferences.Side(rows, unmatched, 0, List.of());
        }
        String duplicates = "(SELECT %1$s FROM %2$s GROUP BY %1$s HAVING count(*) > 1)".formatted(identity(), view);
        long count = numbers("SELECT count(*) FROM " + duplicates).getFirst();
        String some = "SELECT %s FROM %s ORDER BY %s LIMIT %d"
                .formatted(asText(keySize), duplicates, identity(), DUPLICATES_NAMED);
        return new RowDifferences.Side(
                rows,
                unmatched,
                count,
                count == 0 ? List.of() : session.query(ACTION, some, row -> texts(row, keySize)));
    }

    private Map<String, Long> changesByColumn() {
        String changes = each(columns.size(), "count(*) FILTER (a.%1$s IS DISTINCT FROM b.%1$s)", ", ");
        List<Long> counts = numbers(
                """
                WITH single AS (
                  SELECT * FROM differing
                  QUALIFY sum(abs(surplus)) OVER (PARTITION BY %s) = 2)
                SELECT %s FROM single a JOIN single b ON %s WHERE a.surplus = 1 AND b.surplus = -1""".formatted(identity(), changes, each(keySize, "a.%1$s IS NOT DISTINCT FROM b.%1$s", " AND ")));
        Map<String, Long> byColumn = new LinkedHashMap<>();
        for (int index = keySize; index < columns.size(); index++) {
            if (counts.get(index) > 0) {
                byColumn.put(columns.get(index).name(), counts.get(index));
            }
        }
        return byColumn;
    }

    private List<RowDifferences.Example> examples(int limit) {
        // A key has two rows at most, unless it is a duplicate.
        String sql = """
                SELECT %1$s, surplus
                FROM (SELECT * FROM differing ORDER BY %2$s, surplus DESC, %3$s LIMIT %4$d * 2)
                QUALIFY dense_rank() OVER (ORDER BY %2$s) <= %4$d
                ORDER BY %2$s, surplus DESC, %3$s""".formatted(asText(columns.size()), identity(), fields(columns.size()), limit);
        return session.query(
                ACTION,
                sql,
                row -> new RowDifferences.Example(row.getLong(columns.size() + 1), texts(row, columns.size())));
    }

    /** The fields that tell one row from another. */
    private String identity() {
        return fields(keySize == 0 ? columns.size() : keySize);
    }

    private static String fields(int count) {
        return each(count, "%s", ", ");
    }

    private static String asText(int count) {
        return each(count, "CAST(%s AS VARCHAR)", ", ");
    }

    private static String each(int count, String template, String separator) {
        return IntStream.range(0, count)
                .mapToObj(index -> template.formatted(Batches.fieldName(index)))
                .collect(joining(separator));
    }

    /** The one row of an aggregate, with zero for NULL. */
    private List<Long> numbers(String sql) {
        return session.query(ACTION, sql, row -> {
                    List<Long> numbers = new ArrayList<>();
                    for (int position = 1; position <= row.getMetaData().getColumnCount(); position++) {
                        numbers.add(row.getLong(position));
                    }
                    return numbers;
                })
                .getFirst();
    }

    private static List<@Nullable String> texts(ResultSet row, int count) throws SQLException {
        List<@Nullable String> texts = new ArrayList<>();
        for (int position = 1; position <= count; position++) {
            texts.add(row.getString(position));
        }
        return texts;
    }
}
