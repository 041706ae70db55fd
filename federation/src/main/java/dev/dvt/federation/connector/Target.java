package dev.dvt.federation.connector;

import dev.dvt.federation.error.ErrorCode;
import dev.dvt.federation.names.Address;
import dev.dvt.federation.types.Column;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** The writing side of an output. */
public interface Target {
    enum Ability {
        /** Without it, DVT applies a delta to a copy of the table, and replaces the table with that. */
        APPLIES_DELTAS,
        /** Runs {@link Load#hooks} within the transaction that publishes, so that a failing one undoes it all. */
        PUBLISHES_WITH_HOOKS,
        /** {@link Connector#execute} works. */
        RUNS_SQL,
        /** {@link Staged#address} works, so that rows can be checked where they are staged. */
        SHOWS_STAGING,
        GRANTS,
        COMMENTS
    }

    Set<Ability> abilities();

    /** Whether {@link #stage} takes this delta for the table that stands. If not, it is given the whole new table. */
    default boolean applies(Address address, Delta delta, Step step) {
        return abilities().contains(Ability.APPLIES_DELTAS);
    }

    /**
     * The column that a declaration in the target's dialect, such as {@code varchar(5)}, stands for. Given to {@link
     * #landings}, it lands with that declaration.
     *
     * @throws DvtException INVALID_MODEL_SETTING, if the text is anything but a type
     */
    Column declare(String name, String declaration, Step step);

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

    /** Reads no rows. Empty if nothing stands there, or something other than a table. */
    default Optional<Standing> standing(Address address, Step step) {
        return inspect(address, step).map(landed -> new Standing(landed.columns(), landed.publication()));
    }

    /** Those that a rebuild keeps. Empty if no table stands there. */
    default List<Index> indexes(Address address, Step step) {
        return List.of();
    }

    /** Applies what the target has the abilities for, to a table that stands. It may be repeated. */
    default void annotate(Address address, Annotations annotations, Step step) {}

    /**
     * Drops the table or view with its record and any staging, and nothing else.
     *
     * @return false if there was none
     * @throws DvtException DEPENDENT_OBJECT, naming an object that needs it
     */
    boolean drop(Address address, Step step);

    /** Reads the catalog, counts the rows and fetches the record, all as of one moment. Empty if there is no table. */
    Optional<Landed> inspect(Address address, Step step);

    /** Rows that await publishing. */
    interface Staged extends AutoCloseable {
        /**
         * Locks the relation, asks {@link Load#isDue} about its record, and if so replaces its rows, or applies the delta, and that record in
         * one atomic step that keeps its views, grants and indexes. After {@link ErrorCode#CONNECTION_LOST} the outcome
         * is unknown; after any other failure the old table stands.
         *
         * @return the record that now stands for this run
         */
        Publication publish();

        /** A table of the staged rows that {@link Connector#table} can read, with at least the load's columns. */
        default Address address() {
            throw new UnsupportedOperationException();
        }

        /** Removes whatever is still staged. It never fails, and works after the step is cancelled. */
        @Override
        void close();
    }
}
