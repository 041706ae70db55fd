package dev.dvt.federation.compute;

import dev.dvt.federation.connector.Landing;
import dev.dvt.federation.duck.Duck;
import dev.dvt.federation.duck.DuckErrors;
import dev.dvt.federation.types.CommonType;
import dev.dvt.federation.types.DataType;
import dev.dvt.federation.types.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** Moves values into a column of another type, without changing any. */
public final class Conversion {
    private static final Set<Kind> WALL_CLOCKS = Set.of(Kind.DATE, Kind.TIMESTAMP, Kind.TIMESTAMP_NS);
    private static final int MICROSECOND_DIGITS = 6;

    private Conversion() {}

    /** Whether both types mean the same sort of thing, so that 7 never becomes '7', nor a wall clock an instant. */
    public static boolean isPossible(DataType from, DataType to) {
        if (to.kind() == Kind.WIDE_DECIMAL && (from.kind() == Kind.FLOAT || from.kind() == Kind.DOUBLE)) {
            return false;
        }
        return from.kind() == to.kind()
                || (isNumber(from) && isNumber(to))
                || (WALL_CLOCKS.contains(from.kind()) && WALL_CLOCKS.contains(to.kind()));
    }

    /** The type that holds the values of both, or else the first. */
    public static DataType wider(DataType first, DataType second) {
        if (first.kind() == second.kind()
                && first.kind() != Kind.DECIMAL
                && first.members().isEmpty()) {
            return !first.hasSize() || (second.hasSize() && second.size() <= first.size()) ? first : second;
        }
        return second.kind() == Kind.WIDE_DECIMAL && isPossible(first, second)
                ? second
                : CommonType.of(first, second).orElse(first);
    }

    /** The value in the landing's carrier type. The query fails, naming the column, on a value that would change. */
    public static String exact(String value, DataType from, Landing landing) {
        DataType to = landing.delivered();
        String source = to.kind() == Kind.JSON && from.kind() != Kind.JSON && from.kind() != Kind.TEXT
                ? "to_json(" + value + ")"
                : value;
        String carried = "CAST(CAST(" + source + " AS " + to.sql() + ") AS " + to.carrierSql() + ")";
        List<String> changes = new ArrayList<>();
        if (!from.sql().equals(to.sql()) && !to.sql().equals("VARCHAR") && to.kind() != Kind.JSON) {
            changes.add("TRY_CAST(TRY_CAST(" + value + " AS " + to.sql() + ") AS " + from.sql() + ") IS DISTINCT FROM "
                    + value);
        }
        boolean clock = List.of(Kind.TIME, Kind.TIMESTAMP, Kind.TIMESTAMPTZ).contains(to.kind());
        if (clock && to.hasSize() && to.size() < MICROSECOND_DIGITS) {
            changes.add("microsecond(" + carried + ") % 1" + "0".repeat(MICROSECOND_DIGITS - to.size()) + " <> 0");
        }
        String refusal = DuckErrors.unlandableSql(Duck.literal("Cannot land column " + landing.name() + ", "
                        + landing.declaration() + " does not hold a value exactly: ")
                + " || CAST(" + value + " AS VARCHAR)");
        return changes.isEmpty()
                ? carried
                : "CASE WHEN " + String.join(" OR ", changes) + " THEN " + refusal + " ELSE " + carried + " END";
    }

    private static boolean isNumber(DataType type) {
        return type.kind().isInteger()
                || List.of(Kind.FLOAT, Kind.DOUBLE, Kind.DECIMAL, Kind.WIDE_DECIMAL)
                        .contains(type.kind());
    }
}
