package dev.dvt.federation.connector;

/** How a condition run by a source compares with the same condition run by DuckDB. */
public enum Fidelity {
    /** The source is not asked. */
    NONE,
    /** The source keeps every row that DuckDB would, and maybe more. */
    SUPERSET,
    /** The source keeps the same rows. */
    EXACT
}
