package dev.dvt.federation.sql;

import dev.dvt.federation.connector.Filter;
import dev.dvt.federation.connector.Step;
import java.util.Optional;
import java.util.OptionalLong;

/** A table as part of a query that its engine runs. */
public interface SqlTable {
    SqlEngine engine();

    /** The table in a FROM clause, without an alias. */
    String from();

    /**
     * A column, with the values that reading it gives. It must be NULL where an outer join finds no row. Empty where the
     * engine cannot give that.
     *
     * @param prefix to put before the column's name: the table's alias with a dot, or nothing
     */
    Optional<Value> column(String name, String prefix);

    /** The filter of a scan, in a form that is safe to join to others with AND. */
    String condition(Filter filter, String prefix);

    /** About how many rows there are, as far as the catalog told when the table was looked up. */
    OptionalLong rows();

    /** About how many rows pass a scan's filter. It may ask the engine, but never has it read a large table. */
    default OptionalLong rows(Filter filter, Step step) {
        return OptionalLong.empty();
    }

    /** About how many different values the column has. It may ask the engine, but never has it read a large table. */
    OptionalLong distinct(String column, Step step);
}
