package dev.dvt.connectors.sqlite;

import static java.util.Objects.requireNonNull;

import dev.dvt.connectors.sql.Refusals;
import dev.dvt.federation.connector.Landing;
import dev.dvt.federation.types.Column;
import dev.dvt.federation.types.DataType;
import dev.dvt.federation.types.Kind;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The map between types and declarations. SQLite keeps a declaration as free text, and takes from it only an affinity:
 * whether to turn text that looks like a number into one. That would round long numbers and rewrite JSON, so those
 * declarations hold the word BLOB or TEXT, which switches it off.
 */
final class Declarations {
    static final String FAMILY = "sqlite";

    private static final Pattern FORM =
            Pattern.compile("([A-Za-z][\\w ]*?) *(?:\\( *(\\d{1,9}) *(?:, *(\\d{1,9}) *)?\\))?");

    /** What DVT declares. INTEGER and REAL have 64 bits in SQLite, so the narrower types need other names. */
    private static final Map<Kind, String> NAMES = Map.ofEntries(
            Map.entry(Kind.BOOLEAN, "BOOLEAN"),
            Map.entry(Kind.TINYINT, "TINYINT"),
            Map.entry(Kind.SMALLINT, "SMALLINT"),
            Map.entry(Kind.INTEGER, "INT4"),
            Map.entry(Kind.BIGINT, "INTEGER"),
            Map.entry(Kind.UTINYINT, "UTINYINT"),
            Map.entry(Kind.USMALLINT, "USMALLINT"),
            Map.entry(Kind.UINTEGER, "UINTEGER"),
            Map.entry(Kind.UBIGINT, "UNSIGNED64 BLOB"),
            Map.entry(Kind.HUGEINT, "SIGNED128 BLOB"),
            Map.entry(Kind.UHUGEINT, "UNSIGNED128 BLOB"),
            Map.entry(Kind.FLOAT, "FLOAT4"),
            Map.entry(Kind.DOUBLE, "REAL"),
            Map.entry(Kind.DECIMAL, "DECIMAL"),
            Map.entry(Kind.WIDE_DECIMAL, "DECIMAL BLOB"),
            Map.entry(Kind.TEXT, "TEXT"),
            Map.entry(Kind.BLOB, "BLOB"),
            Map.entry(Kind.UUID, "UUID"),
            Map.entry(Kind.JSON, "JSON TEXT"),
            Map.entry(Kind.DATE, "DATE"),
            Map.entry(Kind.TIME, "TIME"),
            Map.entry(Kind.TIMETZ, "TIMETZ"),
            Map.entry(Kind.TIMESTAMP, "DATETIME"),
            Map.entry(Kind.TIMESTAMP_NS, "TIMESTAMP_NS"),
            Map.entry(Kind.TIMESTAMPTZ, "TIMESTAMPTZ"),
            Map.entry(Kind.INTERVAL, "INTERVAL"));

    /** The words that end a type in a column's definition. */
    private static final Pattern CONSTRAINT = Pattern.compile(
            "(?i)\\b(AS|CHECK|COLLATE|CONSTRAINT|DEFAULT|DEFERRABLE|GENERATED|NOT|NULL|PRIMARY|REFERENCES|UNIQUE|AUTOINCREMENT)\\b");

    private Declarations() {}

    /** SQLite keeps a declaration as it is written, but for its own few type names, which it puts in upper case. */
    static Column declare(String name, String text) {
        String given = text.strip();
        String declaration = given.matches("(?i)INT|INTEGER|REAL|TEXT|BLOB") ? given.toUpperCase(Locale.ROOT) : given;
        Optional<DataType> type = declaration.matches("(?i)NUMERIC|DECIMAL")
                ? Optional.of(DataType.of(Kind.WIDE_DECIMAL))
                : parse(declaration);
        if (type.isEmpty() || CONSTRAINT.matcher(declaration).find()) {
            throw Refusals.notAType("SQLite", name, text);
        }
        return new Column(name, type.get(), new Column.Origin(FAMILY, declaration));
    }

    /** Whether the declaration's affinity turns text that looks like a number into one. */
    static boolean convertsText(String declaration) {
        return declaration.matches("(?is).*INT.*") || !declaration.matches("(?is)|.*(CHAR|CLOB|TEXT|BLOB).*");
    }

    static Landing landing(Column column) {
        DataType type = column.type();
        if (!NAMES.containsKey(type.kind())) {
            DataType json = DataType.of(Kind.JSON);
            return new Landing(column.name(), declaration(json), json, false);
        }
        return new Landing(column.name(), column.declarationIn(FAMILY).orElseGet(() -> declaration(type)), type, true);
    }

    private static String declaration(DataType type) {
        Kind kind = type.kind();
        if (!type.hasSize()) {
            return requireNonNull(NAMES.get(kind));
        }
        if (kind == Kind.DECIMAL || kind == Kind.WIDE_DECIMAL) {
            String name = NAMES.get(type.size() <= Decimals.REAL_DIGITS ? Kind.DECIMAL : Kind.WIDE_DECIMAL);
            return name + "(" + type.size() + "," + type.scale() + ")";
        }
        return (kind == Kind.TEXT ? "VARCHAR" : NAMES.get(kind)) + "(" + type.size() + ")";
    }

    /** The type that a declaration asks for, which the column's values may not honour. */
    static Optional<DataType> parse(String declaration) {
        Matcher form = FORM.matcher(declaration);
        if (!form.matches()) {
            return Optional.empty();
        }
        String name = form.group(1).toUpperCase(Locale.ROOT).replaceAll(" +", " ");
        int size = form.group(2) == null ? DataType.UNDECLARED : Integer.parseInt(form.group(2));
        int scale = form.group(3) == null ? 0 : Integer.parseInt(form.group(3));
        boolean sizedDecimal = size > 0 && size <= Decimals.MAX_DIGITS && scale <= size;
        return kind(name).flatMap(kind -> switch (kind) {
            case DECIMAL -> sizedDecimal ? Optional.of(DataType.decimal(size, scale)) : Optional.empty();
            case WIDE_DECIMAL -> Optional.of(sizedDecimal ? DataType.decimal(size, scale) : DataType.of(kind));
            case TEXT, BLOB -> Optional.of(size > 0 ? DataType.sized(kind, size) : DataType.of(kind));
            case TIME, TIMETZ, TIMESTAMP, TIMESTAMPTZ, INTERVAL ->
                Optional.of(size <= 6 ? DataType.sized(kind, size) : DataType.of(kind));
            default -> Optional.of(DataType.of(kind));
        });
    }

    private static Optional<Kind> kind(String name) {
        return NAMES.entrySet().stream()
                .filter(entry -> entry.getValue().equals(name))
                .map(Map.Entry::getKey)
                .findFirst()
                .or(() -> Optional.ofNullable(otherKind(name)));
    }

    private static @Nullable Kind otherKind(String name) {
        return switch (name) {
            case "BOOL" -> Kind.BOOLEAN;
            case "NUMERIC" -> Kind.DECIMAL;
            case "JSON" -> Kind.JSON;
            case "TIMESTAMP", "TIMESTAMP WITHOUT TIME ZONE" -> Kind.TIMESTAMP;
            case "TIMESTAMP WITH TIME ZONE" -> Kind.TIMESTAMPTZ;
            // The rest follows SQLite's own rules of affinity, in their order.
            case String _ when name.contains("INT") -> Kind.BIGINT;
            case String _ when name.matches(".*(CHAR|CLOB|TEXT).*") -> Kind.TEXT;
            case String _ when name.contains("BLOB") -> Kind.BLOB;
            case String _ when name.matches(".*(REAL|FLOA|DOUB).*") -> Kind.DOUBLE;
            default -> null;
        };
    }

    /** The declaration for a copy of the column to keep, if under it the values would be stored unchanged. */
    static Column.@Nullable Origin origin(String declaration, DataType readAs) {
        boolean number = readAs.kind() == Kind.BIGINT || readAs.kind() == Kind.DOUBLE;
        boolean kept = parse(declaration)
                .map(readAs::equals)
                .orElse(number && declaration.matches("(?i)NUMERIC|DECIMAL|NUMBER|NUM"));
        return kept ? new Column.Origin(FAMILY, declaration) : null;
    }
}
