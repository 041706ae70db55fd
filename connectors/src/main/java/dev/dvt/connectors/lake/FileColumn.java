package dev.dvt.connectors.lake;

import static java.util.Objects.requireNonNull;

import dev.dvt.connectors.files.DuckColumn;
import dev.dvt.federation.duck.DuckSession;
import dev.dvt.federation.names.Naming;
import dev.dvt.federation.types.Kind;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/**
 * A column, or a member of one, as a Parquet file declares it.
 *
 * @param type as DuckDB reads it
 * @param members a list's element, a map's key and value, or a struct's fields
 */
record FileColumn(String name, int id, String type, List<FileColumn> members) {
    private record Node(String name, int id, String type, int children, boolean repeated, String annotation) {}

    /** The columns of each file, in the order given. */
    static List<List<FileColumn>> of(List<Path> files, DuckSession session) {
        Map<String, List<Node>> nodes = new HashMap<>();
        session.query(
                "read a table's files",
                "SELECT file_name, name, coalesce(field_id, " + Field.NO_ID
                        + "), coalesce(duckdb_type, ''), num_children,"
                        + " repetition_type = 'REPEATED', coalesce(converted_type, '') FROM parquet_schema("
                        + FileRows.pathList(files) + ") ORDER BY file_name, column_id",
                row -> nodes.computeIfAbsent(row.getString(1), _ -> new ArrayList<>())
                        .add(new Node(
                                row.getString(2),
                                row.getInt(3),
                                row.getString(4),
                                row.getInt(5),
                                row.getBoolean(6),
                                row.getString(7))));
        return files.stream()
                .map(file -> next(requireNonNull(nodes.get(file.toString())).iterator())
                        .members())
                .toList();
    }

    /** Parquet wraps the members of a list or map in a repeated group. Old writers repeat a list's element itself. */
    private static FileColumn next(Iterator<Node> nodes) {
        Node node = nodes.next();
        List<FileColumn> members = new ArrayList<>();
        for (int child = 0; child < node.children(); child++) {
            members.add(next(nodes));
        }
        if (members.size() == 1) {
            FileColumn group = members.getFirst();
            boolean wrapsElement = node.annotation().equals("LIST")
                    && group.members().size() == 1
                    && !group.name().equals("array")
                    && !group.name().equals(node.name() + "_tuple");
            if (wrapsElement || (node.annotation().startsWith("MAP") && !node.repeated())) {
                members = group.members();
            }
        }
        return new FileColumn(node.name(), node.id(), node.type(), members);
    }

    static boolean haveIds(List<FileColumn> columns) {
        return columns.stream().anyMatch(column -> column.id() != Field.NO_ID);
    }

    /** Where the field is among the columns; -1 if it is not. */
    static int position(Field field, List<FileColumn> columns, boolean byId) {
        if (byId) {
            return first(columns, column -> column.id() == field.id());
        }
        int exact = first(columns, column -> field.aliases().contains(column.name()));
        // Spark ignores case, so a converted table's files may spell a name in several ways.
        return exact >= 0
                ? exact
                : first(columns, column -> field.aliases().stream().anyMatch(column.name()::equalsIgnoreCase));
    }

    private static int first(List<FileColumn> columns, Predicate<FileColumn> fits) {
        return IntStream.range(0, columns.size())
                .filter(index -> fits.test(columns.get(index)))
                .findFirst()
                .orElse(-1);
    }

    /** The operand, which holds this column, in the field's present type: members may have been renamed, moved or added. */
    String as(Field field, String operand, boolean byId, int depth) {
        String each = "each" + depth;
        Kind kind = field.type().kind();
        String value = operand;
        if (kind == Kind.STRUCT) {
            StringJoiner struct = new StringJoiner(", ", "struct_pack(", ")");
            for (Field member : field.members()) {
                int position = position(member, members, byId);
                struct.add(Naming.DUCKDB.quote(member.name()) + " := "
                        + (position < 0
                                ? DuckColumn.cast(member.absent(), member.type().sql())
                                : members.get(position)
                                        .as(
                                                member,
                                                "struct_extract_at(" + operand + ", " + (position + 1) + ")",
                                                byId,
                                                depth)));
            }
            value = "CASE WHEN " + operand + " IS NOT NULL THEN " + struct + " END";
        } else if (kind == Kind.LIST && field.type().contains(Kind.STRUCT) && members.size() == 1) {
            value = "list_transform(" + operand + ", lambda " + each + ": "
                    + members.getFirst().as(field.members().getFirst(), each, byId, depth + 1) + ")";
        } else if (kind == Kind.MAP && field.type().contains(Kind.STRUCT) && members.size() == 2) {
            value = "map_from_entries(list_transform(map_entries(" + operand + "), lambda " + each
                    + ": struct_pack(k := "
                    + members.getFirst().as(field.members().getFirst(), each + "['key']", byId, depth + 1) + ", v := "
                    + members.getLast().as(field.members().getLast(), each + "['value']", byId, depth + 1) + ")))";
        }
        return DuckColumn.cast(value, field.type().sql());
    }
}
