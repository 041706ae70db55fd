package dev.dvt.federation.diff;

import static java.util.stream.Collectors.joining;

import dev.dvt.federation.duck.DuckSession;
import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.error.ErrorCode;
import dev.dvt.federation.types.Batches;
import dev.dvt.federation.types.Column;
import dev.dvt.federation.types.DataType;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Compares the rows of two DuckDB queries within the memory limit, however many there are. */
public final class RowComparison {
    private static final String ACTION = "compare the rows";
    private static final int SPLIT = 8;
    private static final int MAX_PARTS = 512;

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
        for (int parts = 1; ; parts *= SPLIT) {
            try {
                return compareInParts(parts, limit);
            } catch (DvtException failure) {
                // DuckDB spills a grouping, but each of its few partitions must still fit in memory.
                if (failure.code() != ErrorCode.OUT_OF_MEMORY || parts >= MAX_PARTS) {
                    throw failure;
                }
            }
        }
    }

    /** The rows of one key are all in one part, so the parts' findings add up. */
    private RowDifferences compareInParts(int parts, int limit) {
        session.execute(
                ACTION,
                "CREATE OR REPLACE TEMP TABLE examples AS SELECT *, 0::BIGINT AS surplus FROM first_rows LIMIT 0");
        RowDifferences.Side first = RowDifferences.Side.EMPTY;
        RowDifferences.Side second = RowDifferences.Side.EMPTY;
        long changed = 0;
        long[] changes = new long[columns.size()];
        for (int part = 0; part < parts; part++) {
            String filter = parts == 1 ? "" : " WHERE hash(" + identity() + ") % " + parts + " = " + part;
            List<Long> counts = cancelEqualRows("first_rows" + filter, "second_rows" + filter);
            first = first.plus(side("first_rows" + filter, counts.get(0)));
            second = second.plus(side("second_rows" + filter, counts.get(1)));
            changed += counts.get(2);
            if (counts.get(2) > 0) {
                List<Long> found = changesByColumn();
                Arrays.setAll(changes, index -> changes[index] + found.get(index));
            }
            session.execute(ACTION, "INSERT INTO examples " + earliest("differing", limit));
        }
        Map<String, Long> byColumn = new LinkedHashMap<>();
        IntStream.range(0, changes.length)
                .filter(index -> changes[index] > 0)
                .forEach(index -> byColumn.put(columns.get(index).name(), changes[index]));
        List<String> names = columns.stream().map(ColumnPairs.Pair::name).toList();
        return new RowDifferences(first, second, changed, byColumn, names, examples(limit));
    }

    /** Leaves the other rows in {@code differing}, and counts those only in the first, only in the second, and changed. */
    private List<Long> cancelEqualRows(String firstRows, String secondRows) {
        session.execute(ACTION, """
                DROP TABLE IF EXISTS differing;
                CREATE TEMP TABLE differing AS
                SELECT %1$s, sum(side)::BIGINT AS surplus
                FROM (SELECT *, 1 AS side FROM %2$s UNION ALL SELECT *, -1 FROM %3$s)
                GROUP BY %1$s HAVING sum(side) <> 0""".formatted(fields(columns.size()), firstRows, secondRows));
        return numbers("""
                SELECT sum(firsts - least(firsts, seconds)), sum(seconds - least(firsts, seconds)), sum(least(firsts, seconds))
                FROM (SELECT sum(greatest(surplus, 0)) AS firsts, sum(greatest(-surplus, 0)) AS seconds
                      FROM differing GROUP BY %s)""".formatted(identity()));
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

    private RowDifferences.Side side(String from, long unmatched) {
        long rows = numbers("SELECT count(*) FROM " + from).getFirst();
        if (keySize == 0) {
            return new RowDifferences.Side(rows, unmatched, 0, List.of());
        }
        String duplicates = "(SELECT %1$s FROM %2$s GROUP BY %1$s HAVING count(*) > 1)".formatted(identity(), from);
        long count = numbers("SELECT count(*) FROM " + duplicates).getFirst();
        String some = "SELECT %s FROM %s ORDER BY %s LIMIT %s"
                .formatted(asText(keySize), duplicates, identity(), RowDifferences.Side.DUPLICATES_NAMED);
        return new RowDifferences.Side(
                rows,
                unmatched,
                count,
                count == 0 ? List.of() : session.query(ACTION, some, row -> texts(row, keySize)));
    }

    private List<Long> changesByColumn() {
        String changes = each(columns.size(), "count(*) FILTER (a.%1$s IS DISTINCT FROM b.%1$s)", ", ");
        String sameKey = each(keySize, "a.%1$s IS NOT DISTINCT FROM b.%1$s", " AND ");
        return numbers("""
                WITH single AS (SELECT * FROM differing QUALIFY sum(abs(surplus)) OVER (PARTITION BY %s) = 2)
                SELECT %s FROM single a JOIN single b ON %s WHERE a.surplus = 1 AND b.surplus = -1""".formatted(identity(), changes, sameKey));
    }

    private List<RowDifferences.Example> examples(int limit) {
        String sql = "SELECT %s, surplus FROM (%s) QUALIFY dense_rank() OVER (ORDER BY %s) <= %s ORDER BY %s"
                .formatted(asText(columns.size()), earliest("examples", limit), identity(), limit, order());
        return session.query(
                ACTION,
                sql,
                row -> new RowDifferences.Example(row.getLong(columns.size() + 1), texts(row, columns.size())));
    }

    /** A key has two rows at most, unless it is a duplicate. */
    private String earliest(String table, int keys) {
        return "SELECT * FROM " + table + " ORDER BY " + order() + " LIMIT " + 2L * keys;
    }

    private String order() {
        return identity() + ", surplus DESC, " + fields(columns.size());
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
