package dev.dvt.connectors.seeds;

import dev.dvt.connectors.files.DuckColumn;
import dev.dvt.federation.duck.Duck;
import dev.dvt.federation.duck.DuckErrors;
import dev.dvt.federation.types.Column;
import dev.dvt.federation.types.DataType;
import dev.dvt.federation.types.Kind;
import java.util.UUID;

/**
 * The SQL that gives a column its declared type, and fails on the first value that the type would change. DuckDB's
 * own casts round digits and drop times and offsets, so each is made from text that is first checked.
 */
record Conversion(String file, Column declared) {
    private static final String NUMBER = "[-+]?(\\d+\\.?\\d*|\\.\\d+)([eE][-+]?\\d{1,4})?";
    private static final String NOT_FINITE = "(?i)nan|[-+]?inf(inity)?";
    private static final String DAY = "\\d{4}-\\d\\d?-\\d\\d?";
    private static final String OFFSET = " ?(Z|UTC|[-+]\\d\\d(:?\\d\\d)?)";
    private static final String NO_OFFSET = " ?(Z|UTC|[-+]00(:?00)?)";
    private static final int MICROSECOND_DIGITS = 6;
    private static final int NANOSECOND_DIGITS = 9;
    private static final int LENGTH_SHOWN = 60;

    DuckColumn of(DuckColumn column) {
        return new DuckColumn(declared, convert(column.value(), column.column().type(), declared.type(), 0));
    }

    private String convert(String value, DataType from, DataType to, int depth) {
        if (from.equals(to) && to.kind() != Kind.WIDE_DECIMAL) {
            return value;
        }
        if (to.kind() == Kind.LIST && from.kind() == Kind.LIST) {
            String element = "element" + depth;
            return "list_transform(" + value + ", lambda " + element + ": "
                    + convert(element, from.element(), to.element(), depth + 1) + ")";
        }
        if (from.kind() == Kind.BLOB && to.kind() == Kind.BLOB) {
            return value;
        }
        if (to.kind() == Kind.JSON && from.kind() != Kind.TEXT) {
            return "to_json(" + value + ")";
        }
        if (from.kind() == Kind.BLOB) {
            return convert(
                    checked(cast(value, "VARCHAR"), "TRY(decode(" + value + "))"), DataType.of(Kind.TEXT), to, depth);
        }
        if (!from.members().isEmpty() && from.kind() == to.kind()) {
            return DuckColumn.converted(declared.name(), value, from.sql(), to).value();
        }
        String text = cast(from.members().isEmpty() ? value : "to_json(" + value + ")", "VARCHAR");
        if (to.kind() == Kind.LIST) {
            // Takes JSON's [1, 2] and PostgreSQL's {1,2}.
            String texts = "coalesce(TRY_CAST(TRY_CAST(" + text + " AS JSON) AS VARCHAR[]), TRY_CAST(regexp_replace("
                    + text + ", '(?s)^\\{(.*)\\}$', '[\\1]') AS VARCHAR[]))";
            return convert(checked(text, texts), DataType.list(DataType.of(Kind.TEXT)), to, depth);
        }
        return checked(text, attempt(text, to));
    }

    private String checked(String text, String attempt) {
        String declaration = declared.origin() == null
                ? declared.type().sql()
                : declared.origin().declaration();
        String reason = "Cannot read column " + declared.name() + " of " + file + ", " + declaration
                + " does not hold a value exactly: ";
        String refusal = DuckErrors.unreadableSql(
                Duck.literal(reason + "'") + " || left(" + text + ", " + LENGTH_SHOWN + ") || ''''",
                "correct the value, or the column's entry in column_types");
        return "CASE WHEN " + text + " IS NOT NULL THEN coalesce(" + attempt + ", " + refusal + ") END";
    }

    /** The value of the text, or NULL if the type does not hold it. */
    private static String attempt(String cell, DataType type) {
        String text = "trim(" + cell + ")";
        String value = "TRY_CAST(" + text + " AS " + type.sql() + ")";
        String clock = "\\d\\d?:\\d\\d(:\\d\\d(\\.\\d{0," + fractionDigits(type) + "}0*)?)?";
        return switch (type.kind()) {
            case TEXT -> type.hasSize() ? when("length(" + cell + ") <= " + type.size(), cell) : cell;
            case BLOB ->
                "CASE WHEN " + matches(cell, "\\\\x([0-9a-fA-F]{2})*") + " THEN unhex(substr(" + cell
                        + ", 3)) ELSE encode(" + cell + ") END";
            case JSON -> "TRY_CAST(" + cell + " AS JSON)";
            case BOOLEAN -> "CASE lower(" + text + ") WHEN 'on' THEN true WHEN 'off' THEN false ELSE " + value + " END";
            case UUID -> value;
            case INTERVAL -> when("NOT regexp_matches(" + text + ", '\\.\\d{6}0*[1-9]')", value);
            case DATE ->
                when(matches(text, "-?infinity|" + DAY + "([ T]00?:00(:00(\\.0*)?)?(" + NO_OFFSET + ")?)?"), value);
            case TIME -> when(matches(text, clock), value);
            case TIMETZ -> when(matches(text, clock + "(" + OFFSET + ")?"), value);
            case TIMESTAMP, TIMESTAMP_NS, TIMESTAMPTZ ->
                when(
                        matches(
                                text,
                                "-?infinity|" + DAY + "([ T]" + clock + "("
                                        + (type.kind() == Kind.TIMESTAMPTZ ? OFFSET : NO_OFFSET) + ")?)?"),
                        value);
            case FLOAT, DOUBLE ->
                number(
                        cell,
                        type,
                        matches(text, NOT_FINITE) + " OR (" + matches(text, NUMBER) + " AND " + printsAlike(text, value)
                                + ")",
                        value);
            case WIDE_DECIMAL -> wideDecimal(text, type);
            case LIST, STRUCT, MAP -> when("json(" + "TRY_CAST(" + cell + " AS JSON)) = to_json(" + value + ")", value);
            default ->
                number(
                        cell,
                        type,
                        matches(text, NUMBER) + " AND " + fitsScale(text, type.scale()),
                        "TRY_CAST(" + plain(text) + " AS " + type.sql() + ")");
        };
    }

    private static int fractionDigits(DataType type) {
        int most = type.kind() == Kind.TIMESTAMP_NS ? NANOSECOND_DIGITS : MICROSECOND_DIGITS;
        return type.hasSize() ? Math.min(type.size(), most) : most;
    }

    /** Most numbers print as they were written, which spares them the slower check. */
    private static String number(String cell, DataType type, String fits, String value) {
        String quick = "TRY_CAST(" + cell + " AS " + type.sql() + ")";
        return "CASE WHEN " + cast(quick, "VARCHAR") + " = " + cell + " THEN " + quick + " WHEN " + fits + " THEN "
                + value + " END";
    }

    /** Whether the float, printed with as many digits as the text has, has the text's digits. */
    private static String printsAlike(String text, String value) {
        String written = significant(text);
        String printed = "printf('%.' || least(greatest(length(" + written + ") - 1, 0), 800) || 'e', "
                + cast(value, "DOUBLE") + ")";
        return "isfinite(" + value + ") AND " + written + " IN (" + significant(printed) + ", "
                + significant(cast(value, "VARCHAR")) + ")";
    }

    private static String wideDecimal(String text, DataType type) {
        String fits = type.hasSize()
                ? " AND " + fitsScale(text, type.scale()) + " AND length(regexp_extract(" + plain(text)
                        + ", '^-?0?(\\d*)', 1)) <= " + (type.size() - type.scale())
                : "";
        return "CASE WHEN " + matches(text, NUMBER) + fits + " THEN " + plain(text) + " WHEN lower(" + text
                + ") = 'nan' THEN 'NaN' WHEN " + matches(text, NOT_FINITE) + " THEN if(" + text
                + " LIKE '-%', '-Infinity', 'Infinity') END";
    }

    private static String fitsScale(String text, int scale) {
        return "(" + significant(text) + " = '' OR length(rtrim(" + digits(text) + ", '0')) - " + point(text) + " <= "
                + scale + ")";
    }

    /** The number with no exponent, plus sign or leading zeros. */
    private static String plain(String text) {
        String point = point(text);
        String padded = "repeat('0', greatest(1 - " + point + ", 0)) || rpad(" + digits(text) + ", "
                + cast("greatest(" + point + ", length(" + digits(text) + "))", "INTEGER") + ", '0')";
        String whole = "greatest(" + point + ", 1)";
        return "if(" + text + " LIKE '-%', '-', '') || regexp_replace(rtrim(left(" + padded + ", " + whole
                + ") || '.' || substr(" + padded + ", " + whole + " + 1), '.'), '^0+(\\d)', '\\1')";
    }

    private static String digits(String text) {
        return "regexp_replace(" + text + ", '[eE].*|\\D', '', 'g')";
    }

    private static String significant(String text) {
        return "trim(" + digits(text) + ", '0')";
    }

    /** How many of the digits stand before the decimal point, once the exponent has moved it. */
    private static String point(String text) {
        return "(length(regexp_extract(" + text + ", '^[-+]?(\\d*)', 1)) + coalesce(TRY_CAST(regexp_extract(" + text
                + ", '[eE](.*)', 1) AS INTEGER), 0))";
    }

    private static String matches(String text, String pattern) {
        return "regexp_full_match(" + text + ", " + Duck.literal(pattern) + ")";
    }

    private static String when(String condition, String value) {
        return "CASE WHEN " + condition + " THEN " + value + " END";
    }

    private static String cast(String operand, String type) {
        return DuckColumn.cast(operand, type);
    }
}
