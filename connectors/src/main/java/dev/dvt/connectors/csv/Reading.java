package dev.dvt.connectors.csv;

import org.jspecify.annotations.Nullable;

/** A way to take a cell as something other than text. */
public enum Reading {
    BOOLEAN,
    DECIMAL_POINT,
    DECIMAL_COMMA,
    DAY_FIRST,
    MONTH_FIRST,
    TIME;

    /** The value as DuckDB reads it, which is the cell itself where possible; null if this reading does not fit. */
    @Nullable
    String spell(String cell) {
        String text = cell.strip();
        return switch (this) {
            case BOOLEAN -> text.equalsIgnoreCase("true") || text.equalsIgnoreCase("false") ? text : null;
            case DECIMAL_POINT -> Numbers.spell(text, '.');
            case DECIMAL_COMMA -> Numbers.spell(text, ',');
            case DAY_FIRST -> Dates.spell(text, true);
            case MONTH_FIRST -> Dates.spell(text, false);
            case TIME -> Dates.isTime(text) ? text : null;
        };
    }
}
