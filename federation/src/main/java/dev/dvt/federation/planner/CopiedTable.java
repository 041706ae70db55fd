package dev.dvt.federation.planner;

import dev.dvt.federation.connector.Fidelity;
import dev.dvt.federation.connector.Filter;
import dev.dvt.federation.connector.Rows;
import dev.dvt.federation.connector.Scan;
import dev.dvt.federation.connector.SourceTable;
import dev.dvt.federation.connector.Step;
import dev.dvt.federation.sql.Query;
import dev.dvt.federation.sql.Range;
import dev.dvt.federation.sql.SqlEngine;
import dev.dvt.federation.sql.SqlTable;
import dev.dvt.federation.sql.Value;
import dev.dvt.federation.types.Column;
import dev.dvt.federation.types.DataType;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * An input as its copy on the engine that computes a model. The copy has the wanted columns alone, named by position.
 *
 * @param copy null while the model is only planned
 */
public record CopiedTable(
        Plan.Read read, SqlEngine engine, @Nullable SourceTable copy) implements SourceTable, SqlTable {
    static CopiedTable planned(Plan.Read read, SqlEngine engine) {
        return new CopiedTable(read, engine, null);
    }

    @Override
    public List<Column> columns() {
        return read.columns();
    }

    @Override
    public Fidelity fidelity(Filter.Term term) {
        return Fidelity.NONE;
    }

    @Override
    public Rows read(Scan scan, Step step) {
        throw new IllegalStateException("A copy is read only within a query");
    }

    @Override
    public Optional<SqlTable> sql() {
        return Optional.of(this);
    }

    /** As a query lists its tables. */
    SqlTable stored() {
        return copy == null ? this : copy.sql().orElseThrow();
    }

    @Override
    public String from() {
        return copy == null ? "copied_input" : stored().from();
    }

    /** The engine may keep the values in a wider type than theirs. */
    @Override
    public Optional<Value> column(String name, String prefix) {
        String stored = Query.columnName(read.wanted().indexOf(name));
        DataType type = read.column(name).type();
        if (copy == null) {
            return Optional.of(new Value(prefix + stored, type));
        }
        return stored().column(copy.columns().get(read.wanted().indexOf(name)).name(), prefix)
                .filter(value -> value.type().kind() == type.kind()
                        || (Range.of(value.type()).isPresent() && Range.of(type).isPresent()))
                .map(value -> new Value(value.sql(), type));
    }

    @Override
    public String condition(Filter filter, String prefix) {
        return "1 = 1";
    }

    @Override
    public OptionalLong rows() {
        return OptionalLong.empty();
    }

    @Override
    public OptionalLong distinct(String column, Step step) {
        return OptionalLong.empty();
    }
}
