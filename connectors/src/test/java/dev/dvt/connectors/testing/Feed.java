package dev.dvt.connectors.testing;

import dev.dvt.federation.duck.DuckRows;

/** The two forms in which rows reach a target. */
public enum Feed {
    /** As {@link DuckRows}, which is how a computed result arrives. */
    DUCK,
    /** As Arrow batches in several slices, which is how the direct path delivers. */
    SLICES
}
