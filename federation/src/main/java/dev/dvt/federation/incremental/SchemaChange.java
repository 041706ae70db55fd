package dev.dvt.federation.incremental;

import static java.util.Objects.requireNonNull;

import dev.dvt.federation.compute.Conversion;
import dev.dvt.federation.connector.Landed;
import dev.dvt.federation.connector.Landing;
import dev.dvt.federation.connector.Step;
import dev.dvt.federation.connector.Target;
import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.error.ErrorCode;
import dev.dvt.federation.model.Increment;
import dev.dvt.federation.model.Model;
import dev.dvt.federation.types.Column;
import dev.dvt.federation.types.DataType;
import dev.dvt.federation.types.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * How a delta's columns meet those of the standing table, by {@code on_schema_change}. No column is ever narrowed.
 *
 * @param slots the table's columns afterwards, in order
 * @param altersTable whether a column is added, dropped or widened
 */
public record SchemaChange(List<Slot> slots, boolean altersTable) {
    /**
     * @param stands whether the table has the column already
     * @param fresh its position in the delta; -1 if the delta lacks it
     * @param retyped null where the delta's landing has the column's declaration
     */
    public record Slot(
            String name,
            boolean stands,
            int fresh,
            @Nullable Column retyped) {}

    public static SchemaChange of(Model model, List<Landing> fresh, Target target, Step step) {
        Increment.OnSchemaChange policy =
                requireNonNull(model.traits().increment()).onSchemaChange();
        List<String> names = fresh.stream().map(Landing::name).toList();
        List<Slot> slots = new ArrayList<>();
        boolean alters = false;
        for (Landed.Declared old : requireNonNull(model.basis()).table().columns()) {
            int position =
                    ColumnSetting.lookUp(old.name(), names).map(names::indexOf).orElse(-1);
            if (position < 0) {
                switch (policy) {
                    case IGNORE, FAIL -> throw refusal(model, "the model no longer has column: " + old.name());
                    case APPEND_NEW_COLUMNS -> slots.add(new Slot(old.name(), true, -1, null));
                    case SYNC_ALL_COLUMNS -> alters = true;
                }
            } else if (fresh.get(position).declaration().equalsIgnoreCase(old.declaration())) {
                slots.add(new Slot(old.name(), true, position, null));
            } else {
                Column standing = target.declare(old.name(), old.declaration(), step);
                Column column = retype(
                        model,
                        policy,
                        standing,
                        target.declare(old.name(), fresh.get(position).declaration(), step),
                        old.name() + " from " + old.declaration() + " to "
                                + fresh.get(position).declaration());
                alters |= !column.equals(standing);
                slots.add(new Slot(old.name(), true, position, column));
            }
        }
        Set<Integer> placed = slots.stream().map(Slot::fresh).collect(Collectors.toSet());
        for (int position = 0; position < names.size(); position++) {
            if (!placed.contains(position)) {
                switch (policy) {
                    case FAIL -> throw refusal(model, "the model has a new column: " + names.get(position));
                    case IGNORE ->
                        step.note("the new column " + names.get(position)
                                + " is left out, as on_schema_change is ignore");
                    case APPEND_NEW_COLUMNS, SYNC_ALL_COLUMNS -> {
                        alters = true;
                        slots.add(new Slot(names.get(position), false, position, null));
                    }
                }
            }
        }
        return new SchemaChange(slots, alters);
    }

    /** Text grows under every policy, as in dbt, and so does a decimal that takes its scale from its values. A column that stays as it is takes only the values that fit. */
    private static Column retype(
            Model model, Increment.OnSchemaChange policy, Column old, Column fresh, String change) {
        boolean text = old.type().kind() == Kind.TEXT && fresh.type().kind() == Kind.TEXT;
        boolean resized = old.type().kind() == Kind.DECIMAL
                && fresh.type().kind() == Kind.DECIMAL
                && fresh.type().size() == DataType.MAX_DECIMAL_DIGITS
                && old.type().size() == DataType.MAX_DECIMAL_DIGITS;
        if (!Conversion.isPossible(fresh.type(), old.type())
                || (policy == Increment.OnSchemaChange.FAIL
                        && !text
                        && !resized
                        && !old.type().equals(fresh.type()))) {
            throw refusal(model, "the type has changed of column: " + change);
        }
        if (!text && !resized && policy != Increment.OnSchemaChange.SYNC_ALL_COLUMNS) {
            return old;
        }
        DataType wider = resized
                ? DataType.decimal(
                        DataType.MAX_DECIMAL_DIGITS,
                        Math.max(old.type().scale(), fresh.type().scale()))
                : Conversion.wider(old.type(), fresh.type());
        return wider.equals(old.type()) ? old : wider.equals(fresh.type()) ? fresh : new Column(old.name(), wider);
    }

    private static DvtException refusal(Model model, String reason) {
        return new DvtException(
                ErrorCode.SCHEMA_CHANGED,
                "Cannot add to " + model.target() + ", " + reason,
                "run it with --full-refresh, cast the column in the model, or change on_schema_change");
    }
}
