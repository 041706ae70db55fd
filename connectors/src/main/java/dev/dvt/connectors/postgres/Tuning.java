package dev.dvt.connectors.postgres;

/**
 * Choices that change only the speed, and that tests vary.
 *
 * @param pipe whether rows from PostgreSQL pass through as bytes where they can
 * @param sliceBytes how much of a table is worth a connection of its own
 */
record Tuning(boolean pipe, long sliceBytes) {
    static final Tuning MEASURED = new Tuning(true, 16 << 20);

    /** How much is read from a socket, or written to a COPY, at a time. */
    static final int CHUNK_BYTES = 128 << 10;
}
