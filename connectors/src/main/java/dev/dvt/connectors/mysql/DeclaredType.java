package dev.dvt.connectors.mysql;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.dvt.connectors.sql.Refusals;
import dev.dvt.federation.types.Column;
import dev.dvt.federation.types.DataType;
import dev.dvt.federation.types.Kind;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads a type that a user wrote, and spells it as the catalog would. */
final class DeclaredType {
    private static final Pattern SIZED = Pattern.compile(
            "([a-z][a-z0-9]*(?: precision| varying)?) ?(?:\\( ?(\\d{1,5}) ?(?:, ?(\\d{1,2}) ?)?\\))?( unsigned)?");
    private static final String LABEL = "'(?:[^'\\\\\\x00-\\x1f]|'')*+(?<! )'";
    private static final Pattern LABELLED =
            Pattern.compile("(?i)(enum|set)\\s*\\((\\s*" + LABEL + "\\s*(?:,\\s*" + LABEL + "\\s*)*+)\\)");
    private static final Pattern UNSIZED =
            Pattern.compile("float|double|date|year|json|uuid|inet[46]|(tiny|medium|long)?(text|blob)");

    private DeclaredType() {}

    static Column column(String name, String written, Dialect dialect) {
        String text = written.strip();
        Declaration type = labelled(text)
                .or(() -> sized(text.toLowerCase(Locale.ROOT).replaceAll("\\s+", " ")))
                .map(Declaration::parse)
                .filter(dialect::has)
                .orElseThrow(() -> Refusals.notAType(dialect.isMariaDb() ? "MariaDB" : "MySQL", name, written));
        String collation = type.base().matches(".*text|enum|set") ? dialect.exactCollation() : null;
        DataType held = text.matches("(?i)bool(ean)?")
                ? DataType.of(Kind.BOOLEAN)
                : Mapping.dataType(new Catalog.Field(name, type, collation, true, false));
        return new Column(name, held, new Column.Origin(Declaration.FAMILY, type.text()));
    }

    private static Optional<String> labelled(String text) {
        Matcher parts = LABELLED.matcher(text);
        return parts.matches()
                ? Optional.of(Pattern.compile(LABEL)
                        .matcher(parts.group(2))
                        .results()
                        .map(MatchResult::group)
                        .collect(joining(",", parts.group(1).toLowerCase(Locale.ROOT) + "(", ")")))
                : Optional.empty();
    }

    private static Optional<String> sized(String text) {
        Matcher parts = SIZED.matcher(text);
        if (!parts.matches()) {
            return Optional.empty();
        }
        String base = canonical(parts.group(1));
        String sign = requireNonNullElse(parts.group(4), "");
        if ((parts.group(3) != null && !base.equals("decimal"))
                || (!sign.isEmpty() && !base.matches(".*int|decimal|float|double"))) {
            return Optional.empty();
        }
        int size = parts.group(2) == null ? -1 : Integer.parseInt(parts.group(2));
        int scale = parts.group(3) == null ? 0 : Integer.parseInt(parts.group(3));
        return Optional.ofNullable(spelling(base, size, scale)).map(spelled -> spelled + sign);
    }

    /** @param size -1 where none was written */
    private static @Nullable String spelling(String base, int size, int scale) {
        return switch (base) {
            case "bool", "boolean" -> size < 0 ? "tinyint(1)" : null;
            case "tinyint", "smallint", "mediumint", "int", "bigint" -> size < 0 ? base : bracketed(base, size, 255);
            case "decimal" ->
                size < 0
                        ? "decimal(10,0)"
                        : size >= Math.max(scale, 1) && size <= 65 ? "decimal(" + size + "," + scale + ")" : null;
            case "char", "binary" -> bracketed(base, size < 0 ? 1 : size, 255);
            case "bit" -> bracketed(base, size < 0 ? 1 : size, 64);
            case "varchar", "varbinary" -> bracketed(base, size, 65_535);
            case "time", "datetime", "timestamp" -> size <= 0 ? base : bracketed(base, size, 6);
            default -> size < 0 && UNSIZED.matcher(base).matches() ? base : null;
        };
    }

    private static @Nullable String bracketed(String base, int size, int limit) {
        return size >= 1 && size <= limit ? base + "(" + size + ")" : null;
    }

    private static String canonical(String base) {
        return switch (base) {
            case "int1" -> "tinyint";
            case "int2" -> "smallint";
            case "integer", "int4" -> "int";
            case "int8" -> "bigint";
            case "numeric", "dec", "fixed" -> "decimal";
            case "float4" -> "float";
            case "real", "double precision", "float8" -> "double";
            case "character" -> "char";
            case "character varying", "char varying" -> "varchar";
            default -> base;
        };
    }
}
