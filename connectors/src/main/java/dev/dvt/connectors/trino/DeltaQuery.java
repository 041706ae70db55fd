package dev.dvt.connectors.trino;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.dvt.federation.connector.Delta;
import dev.dvt.federation.connector.Landed;
import dev.dvt.federation.connector.Load;
import dev.dvt.federation.names.Naming;
import java.util.List;
import java.util.function.UnaryOperator;

/**
 * A table's rows once a delta is applied. The table is written anew from them, because Trino's INSERT and MERGE could
 * not commit the record of the publish with the rows, and a retry would then apply the delta twice.
 *
 * @param columns those of the table that stands
 */
record DeltaQuery(Load load, List<Landed.Declared> columns) {
    private static final String FOUND = Naming.RESERVED_PREFIX + "found";

    /** @param rows a query of the delta, with the names and types of the table's columns */
    String sql(String table, String rows) {
        Delta delta = requireNonNull(load.delta());
        String added = select(name -> isLanded(name) ? fresh(name) : "NULL") + "(" + rows + ") AS fresh";
        String kept = select(DeltaQuery::old) + table + " AS old";
        return switch (delta.strategy()) {
            case APPEND -> kept + " UNION ALL " + added;
            case DELETE_INSERT -> {
                String keys = delta.key().stream().map(TableName::quote).collect(joining(", "));
                yield kept + " LEFT JOIN (SELECT DISTINCT " + keys + ", true AS " + FOUND + " FROM (" + rows
                        + ")) AS fresh ON " + match(delta) + " WHERE " + fresh(FOUND) + " IS NULL UNION ALL " + added;
            }
            case MERGE ->
                select(name -> merged(name, delta)) + flagged(table) + " AS old FULL JOIN " + flagged("(" + rows + ")")
                        + " AS fresh ON " + match(delta);
        };
    }

    private String merged(String name, Delta delta) {
        if (!isLanded(name)) {
            return old(name);
        }
        return delta.updated().contains(name)
                ? "IF(" + fresh(FOUND) + ", " + fresh(name) + ", " + old(name) + ")"
                : "IF(" + old(FOUND) + ", " + old(name) + ", " + fresh(name) + ")";
    }

    private String match(Delta delta) {
        return columns.stream()
                .filter(column -> delta.key().contains(column.name()))
                .map(key -> NullSafe.equal(old(key.name()), fresh(key.name()), TrinoType.ofColumn(key.declaration())))
                .collect(joining(" AND "));
    }

    private boolean isLanded(String name) {
        return load.landings().stream().anyMatch(landing -> landing.name().equals(name));
    }

    private String select(UnaryOperator<String> value) {
        return columns.stream().map(column -> value.apply(column.name())).collect(joining(", ", "SELECT ", " FROM "));
    }

    private static String flagged(String from) {
        return "(SELECT *, true AS " + FOUND + " FROM " + from + ")";
    }

    private static String old(String name) {
        return "old." + TableName.quote(name);
    }

    private static String fresh(String name) {
        return "fresh." + TableName.quote(name);
    }
}
