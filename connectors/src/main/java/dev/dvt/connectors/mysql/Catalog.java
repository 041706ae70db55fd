package dev.dvt.connectors.mysql;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.dvt.federation.connector.Landed;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.mariadb.jdbc.export.Prepare;

/** What the server says of its tables. */
final class Catalog {
    /** A condition on TABLE_SCHEMA that spares MariaDB from opening its own tables in a search of every schema. */
    static final String USER_SCHEMAS =
            "TABLE_SCHEMA NOT IN ('mysql', 'sys', 'information_schema', 'performance_schema')";

    /** @param engine null for a view */
    record Entry(String type, @Nullable String engine, String comment) {
        boolean isView() {
            return type.endsWith("VIEW");
        }
    }

    /** @param collation null unless the column holds characters */
    record Field(String name, Declaration type, @Nullable String collation, boolean nullable, boolean generated) {
        String characterSet() {
            return collation == null ? "binary" : collation.replaceFirst("_.*", "");
        }

        /** The text in this column's collation, where its index can find it. */
        String collated(String text) {
            return "CONVERT(" + text + " USING " + characterSet() + ") COLLATE " + collation;
        }
    }

    private static final Pattern GENERATED = Pattern.compile("(VIRTUAL|STORED) GENERATED");

    private Catalog() {}

    static Optional<Entry> entry(Session session, TableName table) throws SQLException {
        return session
                .query(
                        "SELECT TABLE_TYPE, ENGINE, TABLE_COMMENT FROM information_schema.TABLES WHERE TABLE_SCHEMA = ? AND TABLE_NAME = ?",
                        row -> new Entry(row.getString(1), row.getString(2), requireNonNullElse(row.getString(3), "")),
                        table.schema(),
                        table.name())
                .stream()
                .findFirst();
    }

    /** Empty for a view too. */
    static Optional<Entry> table(Session session, TableName table) throws SQLException {
        return entry(session, table).filter(found -> !found.isView());
    }

    static boolean hasSchema(Session session, String schema) throws SQLException {
        return !session.texts("SELECT 1 FROM information_schema.SCHEMATA WHERE SCHEMA_NAME = ?", schema)
                .isEmpty();
    }

    /** Whether a name means the table. Parts of the catalog ignore case even where the server does not. */
    static Predicate<TableName> isTable(Session session, TableName table) throws SQLException {
        boolean ignoreCase = session.number("SELECT @@lower_case_table_names") != 0;
        return other -> ignoreCase ? other.sql().equalsIgnoreCase(table.sql()) : other.equals(table);
    }

    static List<Landed.Declared> declared(Session session, TableName table) throws SQLException {
        return fields(session, table).stream()
                .map(field -> new Landed.Declared(field.name(), field.type().text()))
                .toList();
    }

    /** Empty where no table stands. */
    static Optional<List<Landed.Declared>> standingColumns(Session session, TableName table) throws SQLException {
        return table(session, table).isPresent() ? Optional.of(declared(session, table)) : Optional.empty();
    }

    /** The columns that {@code SELECT *} gives. */
    static List<Field> fields(Session session, TableName table) throws SQLException {
        List<Field> fields = session.query("SHOW FULL COLUMNS FROM " + table.sql(), Catalog::visibleField).stream()
                .flatMap(Optional::stream)
                .toList();
        boolean mayHaveJson = session.dialect().isMariaDb() && fields.stream().anyMatch(Catalog::mayBeJson);
        return mayHaveJson ? withJson(session, table, fields) : fields;
    }

    /** @param rows the storage engine's estimate; empty for a view */
    record Described(List<Mapping> mappings, OptionalLong rows) {}

    static Described readable(Session session, TableName table) throws SQLException {
        List<Field> fields = fields(session, table);
        OptionalLong rows = session
                .query(
                        "SELECT TABLE_TYPE, TABLE_ROWS FROM information_schema.TABLES WHERE TABLE_SCHEMA = ? AND TABLE_NAME = ?",
                        row -> row.getString(1).endsWith("VIEW")
                                ? OptionalLong.empty()
                                : OptionalLong.of(row.getLong(2)),
                        table.schema(),
                        table.name())
                .stream()
                .findFirst()
                .orElse(OptionalLong.empty());
        Dialect dialect = session.dialect();
        return new Described(
                fields.stream()
                        .map(field -> Mapping.of(field, rows.isEmpty(), dialect))
                        .toList(),
                rows);
    }

    private static Optional<Field> visibleField(ResultSet row) throws SQLException {
        String extra = requireNonNullElse(row.getString("Extra"), "");
        if (extra.contains("INVISIBLE")) {
            return Optional.empty();
        }
        return Optional.of(new Field(
                row.getString("Field"),
                Declaration.parse(row.getString("Type")),
                row.getString("Collation"),
                row.getString("Null").equals("YES"),
                GENERATED.matcher(extra).find()));
    }

    private static boolean mayBeJson(Field field) {
        return field.type().base().equals("longtext") && "utf8mb4_bin".equals(field.collation());
    }

    /** MariaDB's JSON is a longtext with a check, and only a result's metadata tells it from other text. */
    private static List<Field> withJson(Session session, TableName table, List<Field> fields) throws SQLException {
        String names =
                fields.stream().map(field -> TableName.quote(field.name())).collect(joining(", "));
        Prepare prepared = session.prepare("SELECT " + names + " FROM " + table.sql());
        session.release(prepared);
        List<Field> typed = new ArrayList<>(fields);
        for (int index = 0; index < fields.size(); index++) {
            Field field = fields.get(index);
            String reported = prepared.getColumns()[index].getColumnTypeName(
                    session.driver().getContext().getConf());
            if (mayBeJson(field) && reported.equals("JSON")) {
                typed.set(
                        index,
                        new Field(
                                field.name(),
                                Declaration.parse("json"),
                                field.collation(),
                                field.nullable(),
                                field.generated()));
            }
        }
        return typed;
    }
}
