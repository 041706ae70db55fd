package dev.dvt.federation.incremental;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.dvt.federation.compute.Constraints;
import dev.dvt.federation.compute.Conversion;
import dev.dvt.federation.compute.ParquetFile;
import dev.dvt.federation.compute.Result;
import dev.dvt.federation.connector.Delta;
import dev.dvt.federation.connector.Landed;
import dev.dvt.federation.connector.Landing;
import dev.dvt.federation.connector.Step;
import dev.dvt.federation.connector.Target;
import dev.dvt.federation.duck.DuckSession;
import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.error.ErrorCode;
import dev.dvt.federation.model.Increment;
import dev.dvt.federation.model.Model;
import dev.dvt.federation.names.Naming;
import dev.dvt.federation.types.Column;
import dev.dvt.federation.types.DataType;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Fits a computed delta to its table. The target applies it, unless it cannot or the columns change: then DuckDB
 * applies it to a copy of the table, and that replaces the table.
 */
public final class Merge {
    /** Reads the standing table. */
    public interface OldRows {
        List<Column> columns();

        /** A DuckDB query with every column, of which only those named hold their values. */
        String query(List<String> wanted);
    }

    private final DuckSession session;
    private final Model model;
    private final Target target;
    private final OldRows old;
    private final Result fresh;
    private final SchemaChange change;
    private final Delta delta;
    private final Step step;

    public Merge(DuckSession session, Model model, Result fresh, Target target, OldRows old, Step step) {
        this.session = session;
        this.model = model;
        this.target = target;
        this.old = old;
        this.fresh = fresh;
        this.step = step;
        change = SchemaChange.of(model, fresh.landings(), target, step);
        delta = delta(requireNonNull(model.traits().increment()), change);
    }

    /** How the target applies rows that have just the table's columns. Empty for any others. */
    public static Optional<Delta> asItIs(Model model, List<Landing> fresh, Target target, Step step) {
        List<SchemaChange.Slot> unchanged = IntStream.range(0, fresh.size())
                .mapToObj(position -> new SchemaChange.Slot(fresh.get(position).name(), true, position, null))
                .toList();
        boolean sameNames = requireNonNull(model.basis()).table().columns().stream()
                .map(Landed.Declared::name)
                .toList()
                .equals(fresh.stream().map(Landing::name).toList());
        if (!sameNames || !target.abilities().contains(Target.Ability.APPLIES_DELTAS)) {
            return Optional.empty();
        }
        return Optional.of(SchemaChange.of(model, fresh, target, step))
                .filter(change -> change.slots().equals(unchanged))
                .map(change -> delta(requireNonNull(model.traits().increment()), change));
    }

    private static Delta delta(Increment increment, SchemaChange change) {
        List<String> given = change.slots().stream()
                .filter(slot -> slot.fresh() >= 0)
                .map(SchemaChange.Slot::name)
                .toList();
        List<String> key = increment.strategy() == Delta.Strategy.APPEND
                ? List.of()
                : ColumnSetting.findAll(
                        increment.key(),
                        "unique_key",
                        change.slots().stream()
                                .filter(slot -> slot.stands() && slot.fresh() >= 0)
                                .map(SchemaChange.Slot::name)
                                .toList());
        List<String> updated = new ArrayList<>(
                increment.updateOnly().isEmpty()
                        ? given
                        : ColumnSetting.findAll(increment.updateOnly(), "merge_update_columns", given));
        updated.removeAll(ColumnSetting.findAll(increment.updateExcept(), "merge_exclude_columns", given));
        updated.removeAll(key);
        return new Delta(increment.strategy(), key, updated);
    }

    /** Refuses settings that name a column which the result lacks. */
    public static void requireSettings(Model model, List<Landing> result) {
        Increment increment = model.traits().increment();
        List<String> names = result.stream().map(Landing::name).toList();
        if (increment != null) {
            ColumnSetting.findAll(increment.key(), "unique_key", names);
        }
        if (increment != null && increment.watermark() != null) {
            ColumnSetting.find(increment.watermark(), "watermark_column", names);
        }
    }

    /** Two rows of a merge with one key have no right winner. A first build is held to that too. */
    public static void requireKey(DuckSession session, Increment increment, Result result, ParquetFile file) {
        List<String> key = ColumnSetting.findAll(increment.key(), "unique_key", result.names());
        if (increment.strategy() == Delta.Strategy.MERGE) {
            Constraints.duplicate(session, result.query(file), key).ifPresent(value -> {
                throw new DvtException(
                        ErrorCode.DUPLICATE_KEY,
                        "Cannot merge rows that share a unique_key: " + value,
                        "make the model give one row for each key, or set incremental_strategy='delete+insert'");
            });
        }
    }

    /** Refuses an append with a row that the table may hold already. */
    public void requireNovelty(ParquetFile file) {
        String novelty = requireNonNull(model.basis()).novelty();
        if (novelty != null
                && session.finds(
                        "check the new rows", "FROM (" + fresh.query(file) + ") WHERE (" + novelty + ") IS NOT TRUE")) {
            throw mayDouble(model);
        }
    }

    static DvtException mayDouble(Model model) {
        return new DvtException(
                ErrorCode.INVALID_MODEL_SETTING,
                "Cannot append to " + model.target() + ", its filter may select rows that are there already",
                "merge by a unique_key, or filter all of the model's rows with column > (select max(column) from {{ this }})");
    }

    /** The join condition between {@code old} and {@code fresh}. */
    static String matching(List<String> key) {
        return key.stream()
                .map(Naming.DUCKDB::quote)
                .map(name -> "old." + name + " IS NOT DISTINCT FROM fresh." + name)
                .collect(joining(" AND "));
    }

    /** Leaves in the file what is to be loaded. */
    public Result settle(ParquetFile file) {
        if (change.altersTable() || !target.applies(model.target(), delta, step)) {
            List<Landing> landings = tableLandings();
            return Result.rewrite(session, landings, merged(landings, freshRows(file), names(old.columns())), file);
        }
        List<SchemaChange.Slot> given =
                change.slots().stream().filter(slot -> slot.fresh() >= 0).toList();
        List<Landing> landings = landings(given, _ -> Optional.empty());
        if (landings.equals(fresh.landings())) {
            return fresh.as(delta);
        }
        String fitted = IntStream.range(0, given.size())
                .mapToObj(index -> freshValue(given.get(index), landings.get(index)))
                .collect(joining(", ", "SELECT ", " FROM (" + freshRows(file) + ") AS fresh"));
        return Result.rewrite(session, landings, fitted, file).as(delta);
    }

    /** The columns of the table once the delta is applied. */
    public List<Landing> tableLandings() {
        Map<String, Column> standing = old.columns().stream().collect(Collectors.toMap(Column::name, column -> column));
        return landings(change.slots(), slot -> Optional.ofNullable(standing.get(slot.name())));
    }

    /**
     * The table as it would stand, before {@link #settle} has been called.
     *
     * @param wanted the columns that must hold their values
     */
    public String preview(ParquetFile file, Set<String> wanted) {
        List<Landing> landings = tableLandings();
        List<String> needed = names(old.columns()).stream()
                .filter(name -> wanted.contains(name) || delta.key().contains(name))
                .toList();
        return Result.named(landings, "(" + merged(landings, freshRows(file), needed) + ")");
    }

    private List<Landing> landings(
            List<SchemaChange.Slot> slots, Function<SchemaChange.Slot, Optional<Column>> standing) {
        List<Landing> landings = new ArrayList<>();
        for (SchemaChange.Slot slot : slots) {
            Optional<Column> column = Optional.ofNullable(slot.retyped()).or(() -> standing.apply(slot));
            if (column.isPresent()) {
                landings.add(
                        target.landings(model.target(), List.of(column.get())).getFirst());
            } else {
                Landing own = fresh.landings().get(slot.fresh());
                landings.add(new Landing(slot.name(), own.declaration(), own.delivered(), own.pinned()));
            }
        }
        return landings;
    }

    /** Under the table's spelling of each name. */
    private String freshRows(ParquetFile file) {
        return change.slots().stream()
                .filter(slot -> slot.fresh() >= 0)
                .map(slot -> "#" + (slot.fresh() + 1) + " AS " + Naming.DUCKDB.quote(slot.name()))
                .collect(joining(", ", "SELECT ", ", true AS dvt_matched FROM (" + fresh.query(file) + ")"));
    }

    /** Each side is converted by itself, so that DuckDB never picks a type for the two. */
    private String merged(List<Landing> landings, String freshRows, List<String> oldColumns) {
        String oldRows = old.query(oldColumns);
        Map<String, DataType> oldTypes = session.describe("read " + model.target(), oldRows).stream()
                .collect(Collectors.toMap(Column::name, Column::type));
        StringJoiner kept = new StringJoiner(", ", "SELECT ", " FROM (" + oldRows + ") AS old");
        StringJoiner added = new StringJoiner(", ", "SELECT ", " FROM (" + freshRows + ") AS fresh");
        for (int index = 0; index < landings.size(); index++) {
            SchemaChange.Slot slot = change.slots().get(index);
            Landing landing = landings.get(index);
            DataType oldType = oldTypes.get(slot.name());
            String before = oldType == null
                    ? nothing(landing)
                    : Conversion.exact("old." + Naming.DUCKDB.quote(slot.name()), oldType, landing);
            String after = slot.fresh() < 0 ? nothing(landing) : freshValue(slot, landing);
            boolean updates =
                    delta.strategy() == Delta.Strategy.MERGE && delta.updated().contains(slot.name());
            kept.add(updates ? "CASE WHEN fresh.dvt_matched THEN " + after + " ELSE " + before + " END" : before);
            added.add(after);
        }
        String on = " ON " + matching(delta.key());
        return switch (delta.strategy()) {
            case APPEND -> kept + " UNION ALL " + added;
            case DELETE_INSERT -> kept + " ANTI JOIN (" + freshRows + ") AS fresh" + on + " UNION ALL " + added;
            case MERGE ->
                kept + " LEFT JOIN (" + freshRows + ") AS fresh" + on + " UNION ALL " + added + " ANTI JOIN (" + oldRows
                        + ") AS old" + on;
        };
    }

    private String freshValue(SchemaChange.Slot slot, Landing landing) {
        return Conversion.exact(
                "fresh." + Naming.DUCKDB.quote(slot.name()),
                fresh.landings().get(slot.fresh()).delivered(),
                landing);
    }

    private static String nothing(Landing landing) {
        return "CAST(NULL AS " + landing.delivered().carrierSql() + ")";
    }

    private static List<String> names(List<Column> columns) {
        return columns.stream().map(Column::name).toList();
    }
}
