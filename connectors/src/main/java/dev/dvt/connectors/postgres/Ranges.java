package dev.dvt.connectors.postgres;

import dev.dvt.federation.connector.Scan;
import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.error.ErrorCode;
import dev.dvt.federation.types.Kind;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Splits a locked table into conditions that each of its rows meets exactly once. */
record Ranges(Session session, Place place, Description table) {
    static final List<String> WHOLE = List.of("true");

    /** More ranges than connections, so that all finish at about the same time. */
    private static final int RANGES_PER_CONNECTION = 4;

    private static final int MAX_RANGES = 10_000;
    private static final double SAMPLE_BYTES = 8 << 20;

    List<String> split(Scan.Chunking chunking, int connections) throws SQLException {
        int count = count(chunking.rows(), connections);
        List<String> ranges = chunking.column() == null ? byPage(count) : byColumn(chunking.column(), count);
        String members = table.extent().members();
        // The lock does not keep out a partition that is attached meanwhile, which only later ranges would see.
        return ranges.size() == 1
                ? ranges
                : ranges.stream()
                        .map(range -> range
                                + (table.kind().equals("p") || members.contains(",")
                                        ? " AND tableoid = ANY ('{" + members + "}')"
                                        : ""))
                        .toList();
    }

    private int count(@Nullable Long rowsPerRange, int connections) throws SQLException {
        if (rowsPerRange == null) {
            return connections == 1 ? 1 : connections * RANGES_PER_CONNECTION;
        }
        if (rowsPerRange < 1) {
            throw unfit("chunk_size is below 1: " + rowsPerRange, "raise chunk_size");
        }
        long rows = table.extent().rows() > 0
                ? table.extent().rows()
                : Long.parseLong(session.value("SELECT count(*) FROM " + place.qualified()));
        return Math.clamp(Math.ceilDiv(rows, rowsPerRange), 1, MAX_RANGES);
    }

    /** On a parent, a range covers those pages of every partition or child. */
    private List<String> byPage(int wanted) {
        if (wanted > 1 && !table.extent().scansRanges()) {
            session.step()
                    .note("Reading " + place.address()
                            + " in one stream: before version 14 only a chunk_column splits it");
            return WHOLE;
        }
        long pages = table.extent().pages();
        int count = Math.clamp(pages, 1, wanted);
        return between(
                "ctid",
                IntStream.range(1, count)
                        .mapToObj(index -> "'(" + pages * index / count + ",0)'::tid")
                        .toList());
    }

    /** The bounds are quantiles of a sample, in the column's own order so that its index serves them. */
    private List<String> byColumn(String name, int count) throws SQLException {
        SourceColumn column = table.column(name);
        Kind kind = column.column().type().kind();
        if (kind == Kind.LIST || kind == Kind.JSON) {
            throw unfit("chunk_column has a type without an order: " + name, "choose a number, date or text column");
        }
        String value = "(" + column.expression() + ")";
        double percent =
                Math.min(100, 100 * SAMPLE_BYTES / Math.max(1, table.extent().bytes()));
        List<String> bounds = session.query(
                "SELECT bound::text FROM (SELECT DISTINCT unnest(percentile_disc(ARRAY(SELECT part::float8 / " + count
                        + " FROM generate_series(1, " + (count - 1) + ") part)) WITHIN GROUP (ORDER BY " + value
                        + ")) AS bound FROM " + place.qualified() + " TABLESAMPLE SYSTEM (" + percent
                        + ")) bounds WHERE bound IS NOT NULL ORDER BY bounds.bound",
                row -> Sql.literal(row.getString(1)));
        if (bounds.isEmpty()) {
            return WHOLE;
        }
        return Stream.concat(between(value, bounds).stream(), Stream.of(value + " IS NULL"))
                .toList();
    }

    private static List<String> between(String value, List<String> bounds) {
        return IntStream.rangeClosed(0, bounds.size())
                .mapToObj(index -> (index == 0 ? "true" : value + " >= " + bounds.get(index - 1))
                        + (index == bounds.size() ? "" : " AND " + value + " < " + bounds.get(index)))
                .toList();
    }

    private DvtException unfit(String reason, String hint) {
        return new DvtException(
                ErrorCode.INVALID_MODEL_SETTING, "Cannot split " + place.address() + ", " + reason, hint);
    }
}
