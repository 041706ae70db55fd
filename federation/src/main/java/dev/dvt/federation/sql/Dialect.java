package dev.dvt.federation.sql;

import dev.dvt.federation.names.Naming;
import dev.dvt.federation.types.DataType;
import java.util.Optional;

/** How an engine is asked for just what DuckDB would compute. Whatever it declines stays in DuckDB. */
public interface Dialect {
    enum Support {
        NONE,
        /** Values pass through a query unchanged, but nothing is computed from them. */
        CARRIED,
        /** Values are also compared, as DuckDB compares them. */
        COMPUTED
    }

    enum Feature {
        FULL_JOIN,
        WINDOWS,
        /** EXCEPT and INTERSECT. */
        SET_DIFFERENCE
    }

    Rules rules();

    default Naming naming() {
        return Naming.DUCKDB;
    }

    Support support(DataType type);

    default boolean has(Feature feature) {
        return true;
    }

    /** Whether the engine's own equality, which is that of IN with a subquery, is DuckDB's for such values. */
    default boolean equates(DataType type) {
        return true;
    }

    /** Whether a correlated subquery of one aggregate is worth sending as a join, which reads the enclosing tables again. */
    default boolean joinsScalarSubqueries() {
        return false;
    }

    /** Whether sorting and grouping look at the whole of such a value. */
    default boolean sorts(DataType type) {
        return true;
    }

    /** What {@code $type} stands for in a rule. */
    String typeName(DataType type);

    /** A constant of the type, from its text in a filter's terms. Empty where the engine would change it. */
    Optional<String> literal(String text, DataType type);

    default String nothing(DataType type) {
        return "CAST(NULL AS " + typeName(type) + ")";
    }

    /** The exact number itself, in an expression that makes the statement fail if it lies outside the range. */
    String within(Value number, Range range);

    /** The value as a result's column, which {@link SqlEngine#read} can decode as its type. */
    default String output(Value value) {
        return value.sql();
    }

    /** The value as a key to sort by, with the ties that DuckDB finds. */
    default String sortable(Value key) {
        return key.sql();
    }

    /** One key, or several, of an ORDER BY. */
    default String order(String key, boolean descending, boolean nullsFirst) {
        return key + (descending ? " DESC" : "") + (nullsFirst ? " NULLS FIRST" : " NULLS LAST");
    }

    /** @param rows {@link Long#MAX_VALUE} for all */
    default String limit(long rows, long offset) {
        return "LIMIT " + rows + (offset == 0 ? "" : " OFFSET " + offset);
    }
}
