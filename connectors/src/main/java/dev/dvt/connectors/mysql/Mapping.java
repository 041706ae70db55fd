package dev.dvt.connectors.mysql;

import dev.dvt.connectors.sql.FilterRule;
import dev.dvt.federation.sql.Value;
import dev.dvt.federation.types.Column;
import dev.dvt.federation.types.DataType;
import dev.dvt.federation.types.Kind;
import java.util.Optional;
import java.util.UUID;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/**
 * The map in: a source column's type, the expression that reads it, and the conditions that it takes.
 *
 * @param selection what stands for the column in a select list
 */
record Mapping(Column column, String selection, FilterRule rule, Catalog.Field field, boolean inView) {
    static Mapping of(Catalog.Field field, boolean inView, Dialect dialect) {
        Declaration type = field.type();
        String name = TableName.quote(field.name());
        Column.Origin origin = origin(field, dialect);
        DataType mapped = dataType(field);
        Column column = new Column(field.name(), mapped, origin);
        BiFunction<String, FilterRule, Mapping> mapping =
                (selection, rule) -> new Mapping(column, selection, rule, field, inView);
        return switch (type.base()) {
            case "tinyint", "smallint", "mediumint", "int", "bigint" -> mapping.apply(name, FilterRules.NUMBER);
            case "year" -> mapping.apply(name, FilterRules.AS_UNSIGNED);
            case "bit" -> mapping.apply(FilterRules.unsigned(name), FilterRules.AS_UNSIGNED);
            case "float", "double" -> mapping.apply(name, FilterRules.FLOATING);
            case "decimal" ->
                mapping.apply(
                        type.isZeroFilled() ? name + " + 0" : name,
                        inView ? FilterRules.rounded(type.scale()) : FilterRules.NUMBER);
            case "date", "time", "datetime", "timestamp" -> mapping.apply(name, FilterRules.temporal(type));
            case "uuid", "inet4", "inet6" -> mapping.apply(name, FilterRules.text(field));
            default ->
                mapped.kind() == Kind.TEXT
                        ? mapping.apply(textSelection(name, field.characterSet()), FilterRules.text(field))
                        : mapping.apply(name, FilterRule.NULL_TESTS);
        };
    }

    /** The column as an operand. Text in a character set that may not convert cleanly is none. */
    Optional<Value> value(String prefix, MySqlDialect dialect) {
        String name = prefix + TableName.quote(column.name());
        DataType type = column.type();
        if (type.kind() == Kind.TEXT) {
            boolean indexed = field.collation() != null && !field.type().base().matches("enum|set");
            Value text = new Value(dialect.collation().isEmpty() ? name : dialect.exact(name), type);
            return Optional.of(indexed ? text.lookedUpBy(name, String.valueOf(field.collation())) : text)
                    .filter(_ -> selection.equals(TableName.quote(column.name())));
        }
        return Optional.of(
                switch (field.type().base()) {
                    case "tinyint", "smallint", "mediumint", "int", "bigint" ->
                        new Value(
                                        field.type().isUnsigned() || inView
                                                ? dialect.output(new Value(name, type))
                                                : name,
                                        type)
                                .lookedUpBy(name, "integer");
                    case "year", "bit" -> new Value(dialect.output(new Value(FilterRules.unsigned(name), type)), type);
                    // With declared digits, a float compares within a tolerance.
                    case "float", "double" -> new Value("(" + name + " * 1E0)", type);
                    case "decimal" ->
                        new Value(
                                inView || field.type().isZeroFilled()
                                        ? "ROUND(" + name + ", " + type.scale() + ")"
                                        : name,
                                type);
                    default -> new Value(name, type);
                });
    }

    /** The aggregate that finds what DuckDB's {@code max} would; empty where the two order values differently. */
    Optional<String> greatest() {
        return switch (column.type().kind()) {
            case BLOB, JSON, UUID -> Optional.empty();
            // Text that is not selected by its name is selected as its bytes already.
            case TEXT ->
                Optional.of("MAX("
                        + (selection.equals(TableName.quote(column.name()))
                                ? FilterRules.utf8Bytes(selection)
                                : selection)
                        + ")");
            default -> Optional.of("MAX(" + selection + ")");
        };
    }

    static DataType dataType(Catalog.Field field) {
        Declaration type = field.type();
        return switch (type.base()) {
            case "tinyint" -> DataType.of(type.isUnsigned() ? Kind.UTINYINT : Kind.TINYINT);
            case "smallint" -> DataType.of(type.isUnsigned() ? Kind.USMALLINT : Kind.SMALLINT);
            case "mediumint" -> DataType.of(Kind.INTEGER);
            case "int" -> DataType.of(type.isUnsigned() ? Kind.UINTEGER : Kind.INTEGER);
            case "bigint" -> DataType.of(type.isUnsigned() ? Kind.UBIGINT : Kind.BIGINT);
            case "year" -> DataType.of(Kind.SMALLINT);
            case "bit" -> DataType.of(type.size() == 1 ? Kind.BOOLEAN : type.size() < 64 ? Kind.BIGINT : Kind.UBIGINT);
            case "float" -> DataType.of(Kind.FLOAT);
            case "double" -> DataType.of(Kind.DOUBLE);
            case "decimal" -> DataType.decimal(Math.max(type.size(), Math.max(type.scale(), 1)), type.scale());
            case "date" -> DataType.of(Kind.DATE);
            case "time" -> DataType.sized(Kind.TIME, type.size());
            case "datetime" -> DataType.sized(Kind.TIMESTAMP, type.size());
            case "timestamp" -> DataType.sized(Kind.TIMESTAMPTZ, type.size());
            case "char", "varchar" -> DataType.sized(Kind.TEXT, type.size() > 0 ? type.size() : DataType.UNDECLARED);
            case "binary", "varbinary" ->
                DataType.sized(Kind.BLOB, type.size() > 0 ? type.size() : DataType.UNDECLARED);
            case "json" -> DataType.of(Kind.JSON);
            case "uuid" -> DataType.of(Kind.UUID);
            case "inet4" -> DataType.sized(Kind.TEXT, 15);
            case "inet6" -> DataType.sized(Kind.TEXT, 45);
            default -> DataType.of(field.collation() == null ? Kind.BLOB : Kind.TEXT);
        };
    }

    /** Null where the declaration would not hold the column's values on every server of the family. */
    private static Column.@Nullable Origin origin(Catalog.Field field, Dialect dialect) {
        String text = field.type().text();
        boolean growsInUtf8 = !field.characterSet().startsWith("utf8")
                && !field.characterSet().equals("ascii");
        String declaration = switch (field.type().base()) {
            // These are limited in bytes.
            case "tinytext" -> growsInUtf8 ? "text" : text;
            case "text" -> growsInUtf8 ? "mediumtext" : text;
            case "mediumtext" -> growsInUtf8 ? "longtext" : text;
            // The catalog prints a four-byte character in a label as a question mark.
            case "enum", "set" -> text.contains("?") ? null : text;
            // MySQL would rewrite MariaDB's documents.
            case "json" -> dialect.isMariaDb() ? null : text;
            case "vector", "null" -> null;
            default -> text;
        };
        return declaration == null ? null : new Column.Origin(Declaration.FAMILY, declaration);
    }

    /**
     * The server turns a character that has no Unicode mapping into a question mark. Where that happens, the selection
     * gives invalid UTF-8 instead, which the reader refuses.
     */
    private static String textSelection(String name, String characterSet) {
        if (characterSet.startsWith("utf8") || characterSet.equals("latin1")) {
            return name;
        }
        String converted = "CONVERT(" + name + " USING utf8mb4)";
        return "IF(CHAR_LENGTH(REPLACE(" + name + ", '?', '')) <=> CHAR_LENGTH(REPLACE(" + converted
                + ", '?', '')), CAST(" + converted + " AS BINARY), x'FF')";
    }
}
