package dev.dvt.connectors.trino;

/** Joins on keys for which NULL matches NULL. */
final class NullSafe {
    private NullSafe() {}

    /** Trino cannot hash IS NOT DISTINCT FROM, so it comes with an equality that no NULL or NaN escapes. */
    static String equal(String first, String second, TrinoType type) {
        return hashable(first, type) + " = " + hashable(second, type) + " AND " + first + " IS NOT DISTINCT FROM "
                + second;
    }

    private static String hashable(String value, TrinoType type) {
        return switch (type.name()) {
            case "tinyint", "smallint", "integer", "bigint", "decimal" -> "coalesce(" + value + ", 0)";
            case "real", "double" -> "coalesce(CAST(" + value + " + 0 AS varchar), '')";
            case "varbinary" -> "coalesce(" + value + ", X'')";
            case "date", "time", "timestamp", "timestamp" + TrinoType.ZONED ->
                "coalesce(" + value + ", CAST('" + (type.name().equals("time") ? "00:00:00" : "1970-01-01") + "' AS "
                        + type.sql() + "))";
            case "array" ->
                hashable(
                        "element_at(" + value + ", 1)",
                        type.members().getFirst().type());
            case "row" -> hashable(value + "[1]", type.members().getFirst().type());
            case "map" -> "coalesce(cardinality(" + value + "), 0)";
            default -> "coalesce(CAST(" + value + " AS varchar), '')";
        };
    }
}
