package dev.dvt.connectors.lake;

import static java.util.stream.Collectors.joining;

import dev.dvt.federation.connector.Delta;
import dev.dvt.federation.connector.Filter;
import dev.dvt.federation.connector.Step;
import dev.dvt.federation.duck.DuckSession;
import dev.dvt.federation.names.Address;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;

/**
 * Applies a merge or a delete+insert by writing anew the files that hold one of its keys.
 *
 * @param fresh the delta's rows, with a {@link FileRows#value} for each of the table's fields
 */
record Rewrite(Address address, TableVersion version, Delta delta, FileRows reader, String fresh) {
    /** Only files whose statistics allow one of the keys are looked into. */
    List<TableFile> touchedFiles(DuckSession session, Step step) {
        String action = "find the changed rows of " + address;
        List<Field> key = delta.key().stream()
                .map(name -> Field.find(version.fields(), name).orElseThrow())
                .toList();
        Filter ranges = new Filter.All(key.stream()
                .filter(field -> Values.covers(field.type()))
                .map(field -> range(field, session, action))
                .toList());
        List<TableFile> candidates = version.files(ranges, step);
        return session.query(
                action,
                "SELECT DISTINCT old." + FileRows.FILE + " FROM ("
                        + version.rows(reader, candidates, key, Filter.EVERY_ROW) + ") AS old SEMI JOIN (" + fresh
                        + ") AS fresh" + on(key),
                row -> candidates.get(row.getInt(1)));
    }

    private Filter range(Field field, DuckSession session, String action) {
        String value = FileRows.value(version.fields().indexOf(field));
        String sql = "SELECT min(" + value + ")::VARCHAR, max(" + value + ")::VARCHAR, count(*) > count(" + value
                + ") FROM (" + fresh + ")";
        return session.<Filter>query(action, sql, row -> {
                    List<Filter> parts = new ArrayList<>();
                    if (row.getString(1) != null) {
                        parts.add(Values.between(field.name(), row.getString(1), row.getString(2)));
                    }
                    if (row.getBoolean(3)) {
                        parts.add(new Filter.Term(field.name(), Filter.Operator.IS_NULL, List.of()));
                    }
                    return new Filter.Any(parts);
                })
                .getFirst();
    }

    /** What takes the place of the touched files. */
    String rows(List<TableFile> touched) {
        List<Field> fields = version.fields();
        StringJoiner kept = new StringJoiner(", ", "SELECT ", " FROM old");
        StringJoiner added = new StringJoiner(", ", " UNION ALL SELECT ", " FROM fresh");
        boolean merges = delta.strategy() == Delta.Strategy.MERGE;
        for (int index = 0; index < fields.size(); index++) {
            String value = FileRows.value(index);
            kept.add((merges && delta.updated().contains(fields.get(index).name())
                            ? "CASE WHEN fresh." + FileRows.FILE + " IS NULL THEN old." + value + " ELSE fresh." + value
                                    + " END"
                            : "old." + value)
                    + " AS " + value);
            added.add("fresh." + value);
        }
        String on = on(fields);
        return "WITH old AS NOT MATERIALIZED (" + version.rows(reader, touched, fields, Filter.EVERY_ROW)
                + "), fresh AS NOT MATERIALIZED (" + fresh + ") " + kept
                + (merges ? " LEFT JOIN fresh" + on + added + " ANTI JOIN old" + on : " ANTI JOIN fresh" + on + added);
    }

    /** @param oldFields those that the old rows were read with */
    private String on(List<Field> oldFields) {
        return delta.key().stream()
                .map(name -> Field.find(version.fields(), name).orElseThrow())
                .map(field -> "old." + FileRows.value(oldFields.indexOf(field)) + " IS NOT DISTINCT FROM fresh."
                        + FileRows.value(version.fields().indexOf(field)))
                .collect(joining(" AND ", " ON ", ""));
    }
}
