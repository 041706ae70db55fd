package dev.dvt.connectors.postgres;

import dev.dvt.federation.connector.Landing;
import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.error.ErrorCode;
import dev.dvt.federation.types.Column;
import dev.dvt.federation.types.DataType;
import dev.dvt.federation.types.Kind;
import java.util.List;
import java.util.Set;
import java.util.function.IntSupplier;

/** The map from DVT's types to PostgreSQL's, spelled as format_type prints them. */
final class Landings {
    static final int MAX_TIME_DIGITS = 6;

    private static final int MAX_COLUMNS = 1600;
    private static final int MAX_PRECISION = 1000;
    private static final int MAX_WIDTH = 10_485_760;
    private static final Set<String> SYSTEM_COLUMNS = Set.of("tableoid", "xmin", "cmin", "xmax", "cmax", "ctid");

    private Landings() {}

    /** The target's scale of money, which follows its locale, is asked for only if a column was money. */
    static List<Landing> of(List<Column> columns, IntSupplier moneyScale) {
        if (columns.size() > MAX_COLUMNS) {
            throw new DvtException(
                    ErrorCode.UNLANDABLE_VALUE,
                    "Cannot land more than " + MAX_COLUMNS + " columns in a PostgreSQL table: " + columns.size(),
                    "select fewer columns");
        }
        return columns.stream().map(column -> landing(column, moneyScale)).toList();
    }

    private static Landing landing(Column column, IntSupplier moneyScale) {
        Sql.NAMING.requireFits(column.name());
        if (SYSTEM_COLUMNS.contains(column.name())) {
            throw new DvtException(
                    ErrorCode.UNLANDABLE_VALUE,
                    "Cannot land a column whose name PostgreSQL keeps for itself: " + column.name(),
                    "give it another alias");
        }
        DataType type = column.type();
        DataType scalar = type.kind() == Kind.LIST ? type.element() : type;
        if (!scalar.members().isEmpty()) {
            return new Landing(column.name(), BaseType.JSONB.spelling(), DataType.of(Kind.JSON), false);
        }
        return column.declarationIn(SourceColumn.FAMILY)
                .filter(own -> !own.startsWith(SourceColumn.MONEY) || moneyScale.getAsInt() == scalar.scale())
                .map(own -> new Landing(column.name(), own, type, true))
                .orElseGet(() -> new Landing(column.name(), plain(type), type, isPinned(scalar)));
    }

    /** The landing itself or, where the encoder does not speak its type, one from which the server can cast to it. */
    static Landing encodable(Landing landing) {
        return BaseType.declaredAs(landing.declaration()).isPresent()
                ? landing
                : new Landing(landing.name(), plain(landing.delivered()), landing.delivered(), false);
    }

    /** The declaration for a type that did not come from PostgreSQL. */
    static String plain(DataType type) {
        boolean sized = type.hasSize() && isPinned(type);
        String digits = sized ? "(" + type.size() + ")" : "";
        return switch (type.kind()) {
            case BOOLEAN -> "boolean";
            case TINYINT, UTINYINT, SMALLINT -> "smallint";
            case USMALLINT, INTEGER -> "integer";
            case UINTEGER, BIGINT -> "bigint";
            case UBIGINT -> "numeric(20,0)";
            case HUGEINT, UHUGEINT -> "numeric(39,0)";
            case FLOAT -> "real";
            case DOUBLE -> "double precision";
            case DECIMAL, WIDE_DECIMAL -> sized ? "numeric(" + type.size() + "," + type.scale() + ")" : "numeric";
            case TEXT -> sized ? "character varying" + digits : "text";
            case BLOB -> "bytea";
            case UUID -> "uuid";
            // jsonb would reorder keys and drop repeated ones.
            case JSON -> "json";
            case DATE -> "date";
            case TIME -> "time" + digits + " without time zone";
            case TIMETZ -> "time" + digits + " with time zone";
            case TIMESTAMP, TIMESTAMP_NS -> "timestamp" + digits + " without time zone";
            case TIMESTAMPTZ -> "timestamp" + digits + " with time zone";
            case INTERVAL -> "interval";
            case LIST -> plain(type.element()) + "[]";
            case STRUCT, MAP -> "jsonb";
        };
    }

    private static boolean isPinned(DataType type) {
        return switch (type.kind()) {
            case WIDE_DECIMAL -> type.size() <= MAX_PRECISION;
            case TEXT -> type.size() != 0 && type.size() <= MAX_WIDTH;
            case BLOB -> !type.hasSize();
            case TIME, TIMETZ, TIMESTAMP, TIMESTAMPTZ -> type.size() <= MAX_TIME_DIGITS;
            case TIMESTAMP_NS -> false;
            default -> true;
        };
    }
}
