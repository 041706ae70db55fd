package dev.dvt.connectors.lake;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.dvt.connectors.files.DuckColumn;
import dev.dvt.federation.compute.Conversion;
import dev.dvt.federation.connector.Landing;
import dev.dvt.federation.connector.Rows;
import dev.dvt.federation.duck.Duck;
import dev.dvt.federation.duck.DuckErrors;
import dev.dvt.federation.duck.DuckSession;
import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.error.ErrorCode;
import dev.dvt.federation.names.Address;
import dev.dvt.federation.names.Naming;
import dev.dvt.federation.types.DataType;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Has DuckDB write rows as a table's data files, and refuses what the table's other readers would misread. */
final class TableWriter {
    private static final String FILE_SIZE = "256MB";

    /** A partition's value travels as hexadecimal digits in a folder's name. */
    private static final int MAX_PARTITION_BYTES = 120;

    private static final String NO_VALUE = "none";
    private static final String VALUE = "x";

    private final Layout layout;
    private final DuckSession session;
    private final String action;

    TableWriter(Address address, Layout layout, DuckSession session) {
        this.layout = layout;
        this.session = session;
        action = "write " + address;
    }

    /** Each landing names a field, and the other fields take their defaults. The folder must not exist yet. */
    List<NewFile> write(List<Landing> landings, Rows rows, Path folder) {
        List<String> names = landings.stream().map(Landing::name).toList();
        String values = IntStream.range(0, layout.fields().size())
                .mapToObj(index -> {
                    Field field = layout.fields().get(index);
                    int position = names.indexOf(field.name());
                    String value = position < 0
                            ? field.absent()
                            : converted("#" + (position + 1), landings.get(position), field);
                    return DuckColumn.cast(value, field.type().sql()) + " AS " + FileRows.value(index);
                })
                .collect(joining(", "));
        session.consume(action, rows, carriers -> copy("SELECT " + values + " FROM (" + carriers + ")", folder));
        return written(folder);
    }

    /** @param query has a {@link FileRows#value} for each field, of the field's type */
    List<NewFile> write(String query, Path folder) {
        session.execute(action, copy(query, folder));
        return written(folder);
    }

    private static String converted(String carrier, Landing landing, Field field) {
        DataType from = landing.delivered();
        return Conversion.exact(
                DuckColumn.cast(carrier, from.sql()),
                from,
                new Landing(field.name(), field.type().sql(), field.type(), true));
    }

    private String copy(String query, Path folder) {
        StringJoiner values = new StringJoiner(", ");
        for (int index = 0; index < layout.fields().size(); index++) {
            Field field = layout.fields().get(index);
            values.add(checked(field, FileRows.value(index)) + " AS " + Naming.DUCKDB.quote(field.storedName()));
        }
        StringJoiner options = new StringJoiner(", ").add("FORMAT parquet, FILE_SIZE_BYTES '" + FILE_SIZE + "'");
        if (layout.fields().getFirst().id() != Field.NO_ID) {
            options.add("FIELD_IDS {" + ids(layout.fields()) + "}");
        }
        List<String> folders = new ArrayList<>();
        for (Layout.Partition partition : layout.partitions()) {
            folders.add(Naming.RESERVED_PREFIX + folders.size());
            values.add(folderName(partition) + " AS " + folders.getLast());
        }
        if (!folders.isEmpty()) {
            options.add("PARTITION_BY (" + String.join(", ", folders) + ")");
        }
        return "COPY (SELECT " + values + " FROM (" + query + ")) TO " + Duck.literal(folder.toString()) + " ("
                + options + ")";
    }

    private static String ids(List<Field> fields) {
        return fields.stream()
                .filter(field ->
                        field.id() != Field.NO_ID || !ids(field.members()).isEmpty())
                .map(field -> Stream.of(
                                field.id() == Field.NO_ID ? "" : "__duckdb_field_id: " + field.id(),
                                ids(field.members()))
                        .filter(part -> !part.isEmpty())
                        .collect(joining(", ", Naming.DUCKDB.quote(field.storedName()) + ": {", "}")))
                .collect(joining(", "));
    }

    /** The value, with each struct's members under their stored names. A cast would match them by name. */
    private static String renamed(Field field, String value, int depth) {
        if (!isRenamed(field)) {
            return value;
        }
        String each = "each" + depth;
        List<Field> members = field.members();
        return switch (field.type().kind()) {
            case LIST ->
                "list_transform(" + value + ", lambda " + each + ": " + renamed(members.getFirst(), each, depth + 1)
                        + ")";
            case MAP ->
                "map_from_entries(list_transform(map_entries(" + value + "), lambda " + each + ": struct_pack(k := "
                        + renamed(members.getFirst(), each + "['key']", depth + 1) + ", v := "
                        + renamed(members.getLast(), each + "['value']", depth + 1) + ")))";
            default ->
                IntStream.range(0, members.size())
                        .mapToObj(
                                index -> Naming.DUCKDB.quote(members.get(index).storedName()) + " := "
                                        + renamed(members.get(index), member(value, index), depth))
                        .collect(joining(", ", "CASE WHEN " + value + " IS NOT NULL THEN struct_pack(", ") END"));
        };
    }

    private static boolean isRenamed(Field field) {
        return field.members().stream()
                .anyMatch(member -> !member.name().equals(member.storedName()) || isRenamed(member));
    }

    private static String member(String struct, int index) {
        return "struct_extract_at(" + struct + ", " + (index + 1) + ")";
    }

    private static String checked(Field field, String value) {
        String stored = renamed(field, value, 0);
        return unfit(field, value, 0)
                .map(condition -> "CASE WHEN " + condition + " THEN "
                        + refusal(field, "the table does not take a value", value) + " ELSE " + stored + " END")
                .orElse(stored);
    }

    /** A condition for a missing required value, and for those that only DuckDB knows: the infinities and 24:00. */
    private static Optional<String> unfit(Field field, String value, int depth) {
        List<String> conditions = new ArrayList<>();
        if (field.required()) {
            conditions.add(value + " IS NULL");
        }
        List<Field> members = field.members();
        switch (field.type().kind()) {
            case DATE, TIMESTAMP, TIMESTAMPTZ -> conditions.add("isinf(" + value + ")");
            case TIME -> conditions.add(value + " = TIME '24:00:00'");
            case LIST -> anyUnfit(members.getFirst(), value, depth).ifPresent(conditions::add);
            case MAP -> {
                anyUnfit(members.getFirst().requiredIf(false), "map_keys(" + value + ")", depth)
                        .ifPresent(conditions::add);
                anyUnfit(members.getLast(), "map_values(" + value + ")", depth).ifPresent(conditions::add);
            }
            case STRUCT ->
                IntStream.range(0, members.size())
                        .forEach(index -> unfit(members.get(index), member(value, index), depth)
                                .ifPresent(condition -> conditions.add(value + " IS NOT NULL AND " + condition)));
            default -> {}
        }
        return conditions.isEmpty() ? Optional.empty() : Optional.of("(" + String.join(" OR ", conditions) + ")");
    }

    private static Optional<String> anyUnfit(Field element, String list, int depth) {
        return unfit(element, "each" + depth, depth + 1)
                .map(condition -> "len(list_filter(" + list + ", lambda each" + depth + ": " + condition + ")) > 0");
    }

    private static String refusal(Field field, String reason, String value) {
        return DuckErrors.unlandableSql(Duck.literal("Cannot land column " + field.name() + ", " + reason + ": ")
                + " || coalesce(CAST(" + value + " AS VARCHAR), 'NULL')");
    }

    private String folderName(Layout.Partition partition) {
        Field field = partition.field();
        Layout.requirePartitionable(field.name(), partition.type());
        String text =
                DuckColumn.cast(partition.sql(FileRows.value(layout.fields().indexOf(field))), "VARCHAR");
        return "CASE WHEN strlen(" + text + ") > " + MAX_PARTITION_BYTES + " THEN "
                + refusal(field, "a partition's value is longer than " + MAX_PARTITION_BYTES + " bytes", text)
                + (partition.takesEmptyText()
                        ? ""
                        : " WHEN " + text + " = '' THEN "
                                + refusal(field, "the format would make NULL of a partition's empty text", "''''''"))
                + " ELSE coalesce('" + VALUE + "' || hex(" + text + "), '" + NO_VALUE + "') END";
    }

    private List<NewFile> written(Path folder) {
        if (Files.notExists(folder)) {
            return List.of();
        }
        try (Stream<Path> tree = Files.walk(folder)) {
            List<Path> paths = tree.filter(Files::isRegularFile).sorted().toList();
            Footers footers = new Footers(paths, layout.fields(), session, action);
            return paths.stream()
                    .filter(path -> footers.rows(path) > 0)
                    .map(path -> new NewFile(
                            path,
                            NewFile.newName(),
                            footers.rows(path),
                            path.toFile().length(),
                            partition(folder.relativize(path)),
                            footers.statistics(path)))
                    .toList();
        } catch (IOException failure) {
            throw DvtException.storage("list", folder, failure);
        }
    }

    private List<Optional<Object>> partition(Path folders) {
        List<Optional<Object>> values = new ArrayList<>();
        for (Layout.Partition partition : layout.partitions()) {
            String folder = folders.getName(values.size()).toString();
            String name = folder.substring(folder.indexOf('=') + 1);
            if (name.equals(NO_VALUE)) {
                values.add(Optional.empty());
                continue;
            }
            String text = new String(HexFormat.of().parseHex(name.substring(VALUE.length())), UTF_8);
            values.add(Optional.of(Values.parse(partition.type(), text)
                    .orElseThrow(() -> new DvtException(
                            ErrorCode.UNLANDABLE_VALUE,
                            "Cannot land column " + partition.field().name()
                                    + ", a partition's value lies outside the years 1 to 9999: " + text,
                            "correct the value, or partition by another column"))));
        }
        return values;
    }
}
