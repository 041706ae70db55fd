package dev.dvt.federation.planner;

/**
 * When a reduction is worth its cost. No result depends on these.
 *
 * @param largeRows a smaller table is neither aggregated early nor sent join keys for its own sake
 * @param keyShare the largest share of a column's values that is sent as join keys
 * @param groupShare the largest share of a table's rows that early aggregation may leave
 */
public record Thresholds(long largeRows, double keyShare, double groupShare) {
    public static final Thresholds USUAL = new Thresholds(50_000, 0.25, 0.125);

    /** Every reduction that is exact, however small the tables. */
    public static final Thresholds EAGER = new Thresholds(0, 1e9, 1e9);
}
