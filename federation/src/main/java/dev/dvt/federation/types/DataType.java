package dev.dvt.federation.types;

import static java.util.stream.Collectors.joining;

import dev.dvt.federation.names.Naming;
import java.util.List;
import java.util.function.UnaryOperator;

/**
 * A column's type as DuckDB computes with it, together with the sizes that its source declared.
 *
 * @param size a decimal's precision, a text's width in characters, a blob's length in bytes, or the fractional digits
 *     of a time or timestamp; {@link #UNDECLARED} where there is none
 * @param scale a decimal's scale, otherwise 0
 * @param members a list's element, a map's key and value, or a struct's fields
 */
public record DataType(Kind kind, int size, int scale, List<Member> members) {
    public static final int UNDECLARED = -1;
    public static final int MAX_DECIMAL_DIGITS = 38;

    public record Member(String name, DataType type) {}

    public static DataType of(Kind kind) {
        return sized(kind, UNDECLARED);
    }

    public static DataType sized(Kind kind, int size) {
        return new DataType(kind, size, 0, List.of());
    }

    /** A DECIMAL, or a WIDE_DECIMAL where DuckDB has too few digits. The scale lies between 0 and the precision. */
    public static DataType decimal(int precision, int scale) {
        return new DataType(
                precision > MAX_DECIMAL_DIGITS ? Kind.WIDE_DECIMAL : Kind.DECIMAL, precision, scale, List.of());
    }

    public static DataType list(DataType element) {
        return new DataType(Kind.LIST, UNDECLARED, 0, List.of(new Member("element", element)));
    }

    /** Reads a type as DuckDB prints it. What has no kind of its own, such as an enum, is text. */
    public static DataType parse(String duckDbType) {
        return new TypeParser(duckDbType).type();
    }

    public DataType element() {
        return members.getFirst().type();
    }

    public boolean hasSize() {
        return size != UNDECLARED;
    }

    /** Whether this type, or any type within it, is of the kind. */
    public boolean contains(Kind wanted) {
        return kind == wanted
                || members.stream().anyMatch(member -> member.type().contains(wanted));
    }

    /** This type with another in the place of each wide decimal within it. */
    public DataType withWideDecimals(DataType replacement) {
        return map(leaf -> leaf.kind == Kind.WIDE_DECIMAL ? replacement : leaf);
    }

    /** The type with each part that has no members changed. */
    public DataType map(UnaryOperator<DataType> change) {
        List<Member> changed = members.stream()
                .map(member -> new Member(member.name(), member.type().map(change)))
                .toList();
        return members.isEmpty() ? change.apply(this) : new DataType(kind, size, scale, changed);
    }

    /** The type in DuckDB's dialect. */
    public String sql() {
        return render(false);
    }

    /** The DuckDB type in which values travel. A cast either way between this and {@link #sql()} is exact. */
    public String carrierSql() {
        return render(true);
    }

    private String render(boolean carrier) {
        if (carrier && kind.travelsAsText()) {
            return "VARCHAR";
        }
        return switch (kind) {
            case DECIMAL -> "DECIMAL(" + size + "," + scale + ")";
            case LIST -> element().render(carrier) + "[]";
            case MAP ->
                members.stream().map(member -> member.type().render(carrier)).collect(joining(", ", "MAP(", ")"));
            case STRUCT ->
                members.stream()
                        .map(member -> Naming.DUCKDB.quote(member.name()) + " "
                                + member.type().render(carrier))
                        .collect(joining(", ", "STRUCT(", ")"));
            default -> kind.sql();
        };
    }
}
