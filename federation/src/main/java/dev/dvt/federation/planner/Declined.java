package dev.dvt.federation.planner;

/** Ends the rendering of something that an engine is not known to compute as DuckDB does. It is no failure. */
final class Declined extends RuntimeException {
    private static final long serialVersionUID = 1;

    /** @param construct as users know it, and without any constant of the query */
    Declined(String construct) {
        super(construct, null, false, false);
    }

    String construct() {
        return String.valueOf(getMessage());
    }
}
