package dev.dvt.connectors.postgres;

/**
 * Choices that change only the speed.
 *
 * @param copyPerSlice whether a first load runs one COPY for each slice, in place of one COPY FREEZE for all
 * @param pipe whether rows from PostgreSQL pass through as bytes where they can
 * @param sliceBytes how much of a table is worth a connection of its own
 */
record Tuning(boolean copyPerSlice, boolean pipe, long sliceBytes) {
    /** How much is read from a socket, or written to a COPY, at a time. */
    static final int CHUNK_BYTES = Integer.getInteger("dvt.postgres.chunkBytes", 128 << 10);

    static Tuning fromSystemProperties() {
        return new Tuning(
                Boolean.getBoolean("dvt.postgres.copyPerSlice"),
                !Boolean.getBoolean("dvt.postgres.noPipe"),
                Long.getLong("dvt.postgres.sliceBytes", 16 << 20));
    }
}
