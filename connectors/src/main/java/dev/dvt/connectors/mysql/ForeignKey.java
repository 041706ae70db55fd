package dev.dvt.connectors.mysql;

import static java.util.stream.Collectors.joining;

import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/** @param columns each column of the child, with the parent's column that it refers to */
record ForeignKey(String name, TableName child, TableName parent, Map<String, String> columns) {
    /** The keys from and to the table. */
    static List<ForeignKey> touching(Session session, TableName table) throws SQLException {
        Predicate<TableName> isTable = Catalog.isTable(session, table);
        List<ForeignKey> parts = session.query(
                """
                SELECT CONSTRAINT_NAME, TABLE_SCHEMA, TABLE_NAME, REFERENCED_TABLE_SCHEMA, REFERENCED_TABLE_NAME,
                COLUMN_NAME, REFERENCED_COLUMN_NAME FROM information_schema.KEY_COLUMN_USAGE
                WHERE REFERENCED_TABLE_NAME IS NOT NULL AND (TABLE_NAME = ? OR REFERENCED_TABLE_NAME = ?) AND\s""" + Catalog.USER_SCHEMAS,
                row -> new ForeignKey(
                        row.getString(1),
                        new TableName(row.getString(2), row.getString(3)),
                        new TableName(row.getString(4), row.getString(5)),
                        Map.of(row.getString(6), row.getString(7))),
                table.name(),
                table.name());
        Map<List<Object>, ForeignKey> keys = new LinkedHashMap<>();
        for (ForeignKey part : parts) {
            if (isTable.test(part.child) || isTable.test(part.parent)) {
                keys.computeIfAbsent(
                                List.of(part.child, part.name),
                                _ -> new ForeignKey(part.name, part.child, part.parent, new LinkedHashMap<>()))
                        .columns
                        .putAll(part.columns);
            }
        }
        return List.copyOf(keys.values());
    }

    boolean isViolated(Session session) throws SQLException {
        String filled = columns.keySet().stream()
                .map(column -> "child." + TableName.quote(column) + " IS NOT NULL")
                .collect(joining(" AND "));
        String matched = columns.entrySet().stream()
                .map(pair ->
                        "child." + TableName.quote(pair.getKey()) + " = parent." + TableName.quote(pair.getValue()))
                .collect(joining(" AND "));
        return !session.texts("SELECT 1 FROM " + child.sql() + " child WHERE " + filled
                        + " AND NOT EXISTS (SELECT 1 FROM " + parent.sql() + " parent WHERE " + matched + ") LIMIT 1")
                .isEmpty();
    }

    @Override
    public String toString() {
        return "foreign key " + name + " of " + child;
    }
}
