package dev.dvt.federation.connector;

import static java.util.stream.Collectors.joining;

import dev.dvt.federation.sql.SqlTable;
import dev.dvt.federation.types.Column;
import java.util.List;
import java.util.Optional;

/** A table, view or set of files that can be read. It holds no connection. */
public interface SourceTable {
    List<Column> columns();

    /** How closely the engine can apply the term. The safe answer is {@link Fidelity#NONE}. An IN list of
     * join keys may have {@link Filter#MAX_KEYS} values, and one filter has at most one list of over 10,000. */
    Fidelity fidelity(Filter.Term term);

    /** Starts reading. All slices see one snapshot, and the source's writers are never blocked. */
    Rows read(Scan scan, Step step);

    /** What a read would ask the engine, for people to see. Empty where no SQL is sent. */
    default String statement(Scan scan) {
        return sql().map(table -> scan.columns().stream()
                                .map(table.engine().dialect().naming()::quote)
                                .collect(joining(", ", "SELECT ", " FROM " + table.from()))
                        + (scan.filter().equals(Filter.EVERY_ROW)
                                ? ""
                                : " WHERE " + table.condition(scan.filter(), "")))
                .orElse("");
    }

    /** Empty where the engine is sent no more than a scan's terms. */
    default Optional<SqlTable> sql() {
        return Optional.empty();
    }

    /**
     * What DuckDB's {@code max} gives for the column, by one aggregate query on the engine: one row of that one column, which
     * is NULL if it has no value. Empty where the engine may order the column's values otherwise.
     */
    default Optional<Rows> greatest(String column, Step step) {
        return Optional.empty();
    }
}
