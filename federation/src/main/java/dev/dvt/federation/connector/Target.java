package dev.dvt.federation.connector;

import dev.dvt.federation.error.ErrorCode;
import dev.dvt.federation.names.Address;
import dev.dvt.federation.types.Column;
import java.util.List;
import java.util.Optional;

/** The writing side of an output. */
public interface Target {
    /**
     * How each column will be declared. It takes all columns at once, because some limits are on the whole row. Names
     * that the engine cannot store are refused here, before any row moves.
     */
    List<Landing> landings(Address address, List<Column> columns);

    /**
     * Writes the rows where no reader sees them, creating the schema if need be, and removes what dead loads of this
     * relation left behind. A value that the target would change is {@link ErrorCode#UNLANDABLE_VALUE}, naming its
     * column.
     *
     * @param rows one column for each landing, by position, of its delivered type
     */
    Staged stage(Load load, Rows rows, Step step);

    /** The record of the last publish, if there was one and its table still exists. */
    Optional<Publication> lastPublication(Address address, Step step);

    /** Reads the catalog, counts the rows and fetches the record, all as of one moment. Empty if there is no table. */
    Optional<Landed> inspect(Address address, Step step);

    /** Rows that await publishing. */
    interface Staged extends AutoCloseable {
        /**
         * Locks the relation, asks {@link Load#isDue} about its record, and if so replaces its rows and that record in
         * one atomic step that keeps its views, grants and indexes. After {@link ErrorCode#CONNECTION_LOST} the outcome
         * is unknown; after any other failure the old table stands.
         *
         * @return the record that now stands for this run
         */
        Publication publish();

        /** Removes whatever is still staged. It never fails, and works after the step is cancelled. */
        @Override
        void close();
    }
}
