package dev.dvt.federation.incremental;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.dvt.federation.connector.Delta;
import dev.dvt.federation.connector.Landed;
import dev.dvt.federation.connector.Standing;
import dev.dvt.federation.duck.Duck;
import dev.dvt.federation.duck.DuckSession;
import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.error.ErrorCode;
import dev.dvt.federation.model.Increment;
import dev.dvt.federation.model.Model;
import dev.dvt.federation.model.ModelQuery;
import dev.dvt.federation.names.Naming;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Turns an incremental model into the query for this run's delta.
 *
 * @param greatest gives a DuckDB query over a column of the model's table that holds at least its greatest value
 */
public record DeltaQuery(DuckSession session, Standing table, UnaryOperator<String> greatest, BooleanSupplier isEmpty) {
    /** @param text null if the column holds no value */
    private record Mark(@Nullable String text, String type) {
        String literal() {
            return "CAST(" + (text == null ? "NULL" : Duck.literal(text)) + " AS " + type + ")";
        }
    }

    /**
     * @param model as compiled for an incremental run
     * @param whole compiles it as for a first run
     */
    public Model of(Model model, Supplier<Model> whole) {
        Increment increment = requireNonNull(model.traits().increment());
        Model.Input own = model.inputs().stream()
                .filter(input -> input.address().equals(model.target()))
                .findFirst()
                .orElseGet(() -> new Model.Input(model.name(), "dvt_this", "this", model.target()));
        Watermarks watermarks = new Watermarks(session, model.sql(), own, columns());
        boolean appends = increment.strategy() == Delta.Strategy.APPEND;
        boolean unguarded = appends && increment.watermark() == null;
        boolean keyless = increment.key().isEmpty();
        if (unguarded && (keyless ? !watermarks.isStrict() : !model.inputs().contains(own))) {
            throw Merge.mayDouble(model);
        }
        if (watermarks.readsRows() && isEmpty.getAsBoolean()) {
            return whole.get().over(table, null);
        }
        Map<String, String> literals = new HashMap<>();
        for (String column : watermarks.columns()) {
            Mark mark = read(column);
            if (mark.text() == null) {
                return (appends ? notYetThere(whole.get(), own, column) : whole.get()).over(table, null);
            }
            literals.put(column, mark.literal());
        }
        Model folded = model.reading(
                watermarks.fold(literals),
                model.inputs().stream()
                        .filter(input -> watermarks.readsRows() || !input.equals(own))
                        .toList());
        if (increment.watermark() != null) {
            return fromWatermark(folded, increment, own).over(table, null);
        }
        if (!appends || literals.isEmpty()) {
            return folded.over(table, null);
        }
        if (!keyless) {
            return unseen(folded, "", watermarks.columns(), own).over(table, null);
        }
        // A strict filter may still compare another column, or cover only one branch of a union.
        return folded.over(
                table,
                watermarks.columns().stream()
                        .map(column -> Naming.DUCKDB.quote(column) + " > " + literals.get(column))
                        .collect(joining(" OR ")));
    }

    /** Filters the model's output, so that it is for the planner to say how far down the filter may go. */
    private Model fromWatermark(Model model, Increment increment, Model.Input own) {
        String column = ColumnSetting.find(requireNonNull(increment.watermark()), "watermark_column", columns());
        String name = Naming.DUCKDB.quote(column);
        Mark bound = lookBack(read(column), increment.lookback());
        // A row with no watermark would otherwise be read by the first run alone.
        String isRecent = bound.text() == null ? "true" : name + " >= " + bound.literal() + " OR " + name + " IS NULL";
        String all = "SELECT * FROM " + ModelQuery.enclose(model.sql());
        String key = ColumnSetting.findAll(increment.key(), "unique_key", columns()).stream()
                .map(Naming.DUCKDB::quote)
                .collect(joining(", "));
        Model recent = model.reading(all + " WHERE " + isRecent, model.inputs());
        return switch (increment.strategy()) {
            case MERGE -> recent;
            case APPEND -> unseen(recent, " WHERE " + isRecent, Set.of(column), own);
            // Every row of a key is deleted, so its older ones must come again too.
            case DELETE_INSERT ->
                model.reading(
                        all + " QUALIFY bool_or(" + isRecent + ") OVER (PARTITION BY " + key + ")", model.inputs());
        };
    }

    /** Leaves out the rows whose key and watermarks are among those of the table that pass the filter. */
    private Model unseen(Model model, String filter, Set<String> watermarks, Model.Input own) {
        List<String> identity = new ArrayList<>(
                ColumnSetting.findAll(requireNonNull(model.traits().increment()).key(), "unique_key", columns()));
        identity.addAll(watermarks);
        return model.reading(
                "SELECT fresh.* FROM " + ModelQuery.enclose(model.sql()) + " AS fresh ANTI JOIN (FROM " + own.sql()
                        + filter + ") AS old ON " + Merge.matching(identity),
                with(model, own));
    }

    /** All of the model's rows, less those that a table whose every watermark is NULL holds already. */
    private Model notYetThere(Model whole, Model.Input own, String watermark) {
        String name = Naming.DUCKDB.quote(watermark);
        String all = columns().stream().map(Naming.DUCKDB::quote).collect(joining(", "));
        return whole.reading(
                "WITH dvt_whole AS " + ModelQuery.enclose(whole.sql()) + " FROM dvt_whole WHERE " + name
                        + " IS NOT NULL UNION ALL BY NAME (SELECT " + all + " FROM dvt_whole WHERE " + name
                        + " IS NULL EXCEPT ALL SELECT " + all + " FROM " + own.sql() + ")",
                with(whole, own));
    }

    private static List<Model.Input> with(Model model, Model.Input own) {
        return Stream.concat(model.inputs().stream(), Stream.of(own)).distinct().toList();
    }

    private Mark read(String column) {
        return mark("SELECT max(" + Naming.DUCKDB.quote(column) + ") FROM (" + greatest.apply(column) + ")");
    }

    /** A bound below the type's range is no bound. */
    private Mark lookBack(Mark mark, @Nullable String lookback) {
        if (lookback == null || mark.text() == null) {
            return mark;
        }
        String amount =
                lookback.matches("\\d+(\\.\\d+)?") ? lookback : "CAST(" + Duck.literal(lookback) + " AS INTERVAL)";
        try {
            mark("SELECT " + amount);
            return mark("SELECT TRY(CAST(" + mark.literal() + " - " + amount + " AS " + mark.type() + "))");
        } catch (DvtException failure) {
            throw failure.code() == ErrorCode.CANCELLED
                    ? failure
                    : new DvtException(
                            ErrorCode.INVALID_MODEL_SETTING,
                            "Cannot subtract watermark_lookback from a watermark of type " + mark.type() + ": "
                                    + lookback,
                            "give a number for a numeric column, and an interval such as '3 days' for a date or time",
                            failure);
        }
    }

    private Mark mark(String query) {
        return session.query(
                        "read the watermark",
                        "SELECT CAST(#1 AS VARCHAR), typeof(#1) FROM (" + query + ")",
                        row -> new Mark(row.getString(1), row.getString(2)))
                .getFirst();
    }

    private List<String> columns() {
        return table.columns().stream().map(Landed.Declared::name).toList();
    }
}
