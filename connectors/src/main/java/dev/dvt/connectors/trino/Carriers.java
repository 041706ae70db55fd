package dev.dvt.connectors.trino;

import static java.util.stream.Collectors.joining;

import dev.dvt.federation.duck.Duck;
import dev.dvt.federation.duck.DuckErrors;
import dev.dvt.federation.types.Batches;
import dev.dvt.federation.types.DataType;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/**
 * The form in which values are staged, which Trino casts to their declaration. Clocks and uuids go as text, since the
 * settings of a Hive catalog decide how many of their digits it reads, and in which zone.
 */
final class Carriers {
    private final String column;

    Carriers(String column) {
        this.column = column;
    }

    /** The staged type. The fields of its rows are named by position. */
    static TrinoType type(DataType delivered) {
        return carried(Landings.declared(delivered));
    }

    private static TrinoType carried(TrinoType declared) {
        if (declared.members().isEmpty()) {
            return declared.name().equals("date") ? declared : declared.fetched();
        }
        List<TrinoType.Member> members = new ArrayList<>();
        for (TrinoType.Member member : declared.members()) {
            members.add(new TrinoType.Member(
                    declared.name().equals("row") ? Batches.fieldName(members.size()) : "", carried(member.type())));
        }
        return new TrinoType(declared.name(), List.of(), members);
    }

    /** A DuckDB expression of the staged type, which fails on a value that Trino would change. */
    String stage(String travelling, DataType type) {
        return convert("CAST(" + travelling + " AS " + type.sql() + ")", type, 0);
    }

    private String convert(String value, DataType type, int depth) {
        String cast = "CAST(" + value + " AS " + type(type).read().sql() + ")";
        String inYears = value + " BETWEEN '0001-01-01 00:00:00' AND '9999-12-31 23:59:59.999999'";
        String item = "item" + depth;
        return switch (type.kind()) {
            case HUGEINT, UHUGEINT -> guard("TRY_" + cast + " IS NOT NULL OR " + value + " IS NULL", value, cast);
            case DATE -> guard("isfinite(" + value + ")", value, cast);
            case TIME -> guard(value + " < TIME '24:00:00'", value, cast);
            case TIMESTAMP -> guard(inYears, value, cast);
            case TIMESTAMP_NS -> guard("isfinite(" + value + ") AND nanosecond(" + value + ") % 1000 = 0", value, cast);
            case TIMESTAMPTZ ->
                guard(inYears, value, "CAST(make_timestamp(epoch_us(" + value + ")) AS VARCHAR) || ' UTC'");
            case LIST ->
                "list_transform(" + value + ", lambda " + item + ": " + convert(item, type.element(), depth + 1) + ")";
            case MAP ->
                "map_from_entries(list_transform(map_entries(" + value + "), lambda " + item + ": {key: "
                        + convert(item + ".key", type.members().getFirst().type(), depth + 1) + ", value: "
                        + convert(item + ".value", type.members().getLast().type(), depth + 1) + "}))";
            case STRUCT ->
                IntStream.range(0, type.members().size())
                        .mapToObj(index -> Batches.fieldName(index) + ": "
                                + convert(
                                        "struct_extract_at(" + value + ", " + (index + 1) + ")",
                                        type.members().get(index).type(),
                                        depth))
                        .collect(joining(", ", "CASE WHEN " + value + " IS NOT NULL THEN {", "} END"));
            default -> cast;
        };
    }

    private String guard(String fits, String value, String staged) {
        String message = Duck.literal("Cannot land column " + column + ", Trino does not hold a value exactly: ");
        return "CASE WHEN NOT (" + fits + ") THEN "
                + DuckErrors.unlandableSql(message + " || CAST(" + value + " AS VARCHAR)") + " ELSE " + staged + " END";
    }
}
