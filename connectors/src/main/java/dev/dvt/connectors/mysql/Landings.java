package dev.dvt.connectors.mysql;

import dev.dvt.federation.connector.Landing;
import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.error.ErrorCode;
import dev.dvt.federation.types.Column;
import dev.dvt.federation.types.DataType;
import dev.dvt.federation.types.Kind;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.IntStream;

/** The map out: how each column is declared, within the limits on a row. */
final class Landings {
    private static final int MAX_COLUMNS = 1017;
    private static final int MAX_DIGITS = 65;
    private static final int UNBOUNDED_SCALE = 30;
    private static final int MAX_FRACTION = 6;
    private static final int CHARACTER_BYTES = 4;
    private static final int MAX_ROW_BYTES = 65_535;

    /** Half of an InnoDB page, less its headers and each row's hidden columns. */
    private static final int MAX_PAGE_BYTES = 8090;

    /** What a column that can move off the page may leave on it. Only those above 255 bytes can move. */
    private static final int OFF_PAGE_BYTES = 41;

    private static final Set<String> SIZED_STRINGS = Set.of("char", "varchar", "binary", "varbinary");

    private Landings() {}

    static List<Landing> of(List<Column> columns, Dialect dialect) {
        requireStorableNames(columns);
        List<Landing> landings = new ArrayList<>(
                columns.stream().map(column -> landing(column, dialect)).toList());
        widenUntilWithin(landings, MAX_ROW_BYTES, Landings::rowBytes);
        widenUntilWithin(landings, MAX_PAGE_BYTES, Landings::pageBytes);
        return List.copyOf(landings);
    }

    private static void requireStorableNames(List<Column> columns) {
        if (columns.size() > MAX_COLUMNS) {
            throw Errors.unlandable(
                    columns.get(MAX_COLUMNS).name(),
                    "a table holds at most " + MAX_COLUMNS + " columns: " + columns.size());
        }
        Set<String> seen = new HashSet<>();
        for (Column column : columns) {
            String name = column.name();
            TableName.NAMING.requireFits(name);
            boolean storable = !name.isEmpty()
                    && !Character.isWhitespace(name.charAt(name.length() - 1))
                    && name.codePoints().allMatch(point -> point > 0 && Character.isBmpCodePoint(point));
            if (!storable || !seen.add(name.toLowerCase(Locale.ROOT))) {
                String reason = storable
                        ? "differs from another only by case"
                        : "is empty, ends in a space or has a character that the server forbids";
                throw new DvtException(
                        ErrorCode.UNLANDABLE_VALUE,
                        "Cannot land a column whose name " + reason + ": " + name,
                        "give it another alias");
            }
        }
    }

    private static Landing landing(Column column, Dialect dialect) {
        Optional<String> own =
                column.declarationIn(Declaration.FAMILY).filter(text -> dialect.has(Declaration.parse(text)));
        if (own.isPresent()) {
            return pinned(column, own.get());
        }
        DataType type = column.type();
        return switch (type.kind()) {
            case BOOLEAN -> pinned(column, "tinyint(1)");
            case TINYINT -> pinned(column, "tinyint");
            case SMALLINT -> pinned(column, "smallint");
            case INTEGER -> pinned(column, "int");
            case BIGINT -> pinned(column, "bigint");
            case UTINYINT -> pinned(column, "tinyint unsigned");
            case USMALLINT -> pinned(column, "smallint unsigned");
            case UINTEGER -> pinned(column, "int unsigned");
            case UBIGINT -> pinned(column, "bigint unsigned");
            case HUGEINT, UHUGEINT -> pinned(column, "decimal(39,0)");
            case FLOAT -> pinned(column, "float");
            case DOUBLE -> pinned(column, "double");
            case DECIMAL, WIDE_DECIMAL -> decimal(column, dialect);
            case TEXT -> pinned(column, type.hasSize() ? "varchar(" + type.size() + ")" : "longtext");
            case BLOB -> pinned(column, type.hasSize() ? "varbinary(" + type.size() + ")" : "longblob");
            // MariaDB's own uuid rejects some combinations of version and variant, which hashed keys have.
            case UUID -> new Landing(column.name(), "char(36)", type, false);
            case JSON -> new Landing(column.name(), json(dialect), type, dialect.isMariaDb());
            case DATE -> pinned(column, "date");
            case TIME -> fractional(column, "time");
            case TIMESTAMP -> fractional(column, "datetime");
            case TIMESTAMPTZ -> pinned(column, "datetime(6)");
            case TIMESTAMP_NS -> new Landing(column.name(), "datetime(6)", type, false);
            case TIMETZ, INTERVAL -> new Landing(column.name(), "varchar(100)", DataType.of(Kind.TEXT), false);
            case LIST, STRUCT, MAP -> new Landing(column.name(), json(dialect), DataType.of(Kind.JSON), false);
        };
    }

    private static Landing pinned(Column column, String declaration) {
        return new Landing(column.name(), declaration, column.type(), true);
    }

    /** MySQL's json rounds long numbers to doubles and drops repeated keys. */
    private static String json(Dialect dialect) {
        return dialect.isMariaDb() ? "json" : "longtext";
    }

    private static Landing fractional(Column column, String base) {
        DataType type = column.type();
        int digits = type.hasSize() ? Math.min(type.size(), MAX_FRACTION) : MAX_FRACTION;
        return new Landing(
                column.name(), digits == 0 ? base : base + "(" + digits + ")", type, type.size() <= MAX_FRACTION);
    }

    private static Landing decimal(Column column, Dialect dialect) {
        DataType type = column.type();
        int scale = type.hasSize() ? Math.min(type.scale(), dialect.maxDecimalScale()) : UNBOUNDED_SCALE;
        int precision = type.hasSize() ? Math.min(type.size() - type.scale() + scale, MAX_DIGITS) : MAX_DIGITS;
        return new Landing(
                column.name(),
                "decimal(" + precision + "," + scale + ")",
                type,
                precision == type.size() && scale == type.scale());
    }

    /** Makes the widest strings TEXT or BLOB, which are stored apart from the row, until the row fits. */
    private static void widenUntilWithin(List<Landing> landings, int limit, Function<Declaration, Long> bytes) {
        List<Declaration> types = landings.stream()
                .map(landing -> Declaration.parse(landing.declaration()))
                .toList();
        long total =
                (types.size() + 7) / 8 + types.stream().mapToLong(bytes::apply).sum();
        List<Integer> widestFirst = IntStream.range(0, types.size())
                .filter(index -> SIZED_STRINGS.contains(types.get(index).base()))
                .boxed()
                .sorted(Comparator.comparingLong(index -> -bytes.apply(types.get(index))))
                .toList();
        for (int index : widestFirst) {
            Declaration type = types.get(index);
            String size = rowBytes(type) <= 0xFFFF ? "" : rowBytes(type) <= 0xFFFFFF ? "medium" : "long";
            Declaration wider = Declaration.parse(size + (type.base().endsWith("char") ? "text" : "blob"));
            long saved = bytes.apply(type) - bytes.apply(wider);
            if (total > limit && saved > 0) {
                Landing narrow = landings.get(index);
                landings.set(index, new Landing(narrow.name(), wider.text(), narrow.delivered(), false));
                total -= saved;
            }
        }
    }

    /** An upper bound on the column's share of the server's row buffer. */
    private static long rowBytes(Declaration type) {
        return switch (type.base()) {
            case "char", "varchar" -> withLength((long) type.size() * CHARACTER_BYTES);
            case "binary", "varbinary" -> withLength(type.size());
            case "decimal" -> type.size() / 2 + 2;
            case "uuid", "inet6" -> 16;
            case "tinyint", "year" -> 1;
            case "smallint", "enum" -> 2;
            case "mediumint", "int", "float", "date", "inet4" -> 4;
            case "bigint", "double", "bit", "set", "time", "datetime", "timestamp" -> 8;
            default -> 12;
        };
    }

    private static long withLength(long bytes) {
        return bytes + (bytes > 255 ? 2 : 1);
    }

    private static long pageBytes(Declaration type) {
        boolean movable = rowBytes(type) > 256
                || type.base().endsWith("text")
                || type.base().endsWith("blob")
                || type.base().equals("json");
        return movable ? OFF_PAGE_BYTES : rowBytes(type);
    }
}
