package dev.dvt.connectors.lake;

import dev.dvt.federation.types.Column;
import dev.dvt.federation.types.DataType;
import dev.dvt.federation.types.Kind;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A column of a table, or a member of one, and how to find it in a data file.
 *
 * @param id its field id in Parquet, or {@link #NO_ID}
 * @param storedName its name in new files
 * @param aliases its names in files that are not read by id
 * @param absent the DuckDB expression for its value in a file that lacks it
 * @param members as in {@link DataType#members}
 * @param unsupported the name of its type, if DVT cannot read that
 */
public record Field(
        String name,
        DataType type,
        int id,
        String storedName,
        List<String> aliases,
        boolean required,
        String absent,
        List<Field> members,
        @Nullable String unsupported) {
    public static final int NO_ID = -1;

    /** An optional field of a type without members, known by its name. */
    public static Field of(String name, DataType type) {
        return new Field(name, type, NO_ID, name, List.of(name), false, "NULL", List.of(), null);
    }

    public static Field unsupported(String name, String typeName) {
        return new Field(name, DataType.of(Kind.TEXT), NO_ID, name, List.of(name), false, "NULL", List.of(), typeName);
    }

    public static Field nested(String name, Kind kind, List<Field> members) {
        DataType type = new DataType(
                kind,
                DataType.UNDECLARED,
                0,
                members.stream()
                        .map(member -> new DataType.Member(member.name(), member.type()))
                        .toList());
        return members.stream()
                .map(Field::unsupported)
                .filter(Objects::nonNull)
                .findFirst()
                .map(typeName -> unsupported(name, typeName))
                .orElseGet(() -> new Field(name, type, NO_ID, name, List.of(name), false, "NULL", members, null));
    }

    public Field stored(int fieldId, String newName, List<String> oldNames) {
        return new Field(name, type, fieldId, newName, oldNames, required, absent, members, unsupported);
    }

    public Field requiredIf(boolean condition) {
        return new Field(name, type, id, storedName, aliases, condition, absent, members, unsupported);
    }

    public Field whenAbsent(String value) {
        return new Field(name, type, id, storedName, aliases, required, value, members, unsupported);
    }

    public Column column() {
        return new Column(name, type);
    }

    public static Optional<Field> find(List<Field> fields, String name) {
        return fields.stream().filter(field -> field.name().equals(name)).findFirst();
    }
}
