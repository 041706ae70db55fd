package dev.dvt.connectors.sqlite;

import dev.dvt.connectors.sql.FilterRule;
import dev.dvt.federation.types.DataType;
import java.sql.SQLException;
import java.util.Optional;
import java.util.function.Function;
import org.apache.arrow.vector.FieldVector;

/**
 * One way to read a column, open to it only if every value fits.
 *
 * @param proof SQL over {@code $}, the column, that is true only of values that fit. It spares the decoder most rows
 *     when a column is surveyed
 * @param proofDecides whether a value without proof does not fit, even if the decoder would take it
 * @param rule is exact only while every value fits
 */
record Reading(DataType type, String proof, boolean proofDecides, Decoder decoder, FilterRule rule) {
    interface Decoder {
        /** Copies the cursor's cell, which is not NULL, into the vector, or returns false if it does not fit exactly. */
        boolean copy(Cursor cell, FieldVector vector, int row) throws SQLException;
    }

    /** A reading by which the source cannot compare values. */
    static Reading unordered(DataType type, String proof, Decoder decoder) {
        return new Reading(type, proof, false, decoder, FilterRule.NULL_TESTS);
    }

    /** A reading of proven values, which compare as DuckDB's do. */
    static Reading ordered(DataType type, String proof, Decoder decoder, Function<String, Optional<String>> literal) {
        return new Reading(type, proof, true, decoder, comparing(literal));
    }

    /** The plus sign sheds the column's affinity, which would convert the literal, and BINARY its collation. */
    static FilterRule comparing(Function<String, Optional<String>> literal) {
        return FilterRule.exact(column -> "(+" + column + " COLLATE BINARY)", literal);
    }

    String proofFor(String column) {
        return proof.replace("$", column);
    }

    /** Whether SQLite orders the values as DuckDB does. */
    boolean isOrdered() {
        return !rule.equals(FilterRule.NULL_TESTS);
    }
}
