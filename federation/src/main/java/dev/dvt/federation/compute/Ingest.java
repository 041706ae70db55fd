package dev.dvt.federation.compute;

import static java.util.stream.Collectors.joining;

import dev.dvt.federation.duck.DuckSession;
import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.error.ErrorCode;
import dev.dvt.federation.names.Naming;
import dev.dvt.federation.planner.Plan;
import dev.dvt.federation.types.Batches;
import dev.dvt.federation.types.Column;
import dev.dvt.federation.types.DataType;
import dev.dvt.federation.types.Kind;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Gives an extract back its names and types, as a query that DuckDB can run. */
public final class Ingest {
    /**
     * The least width of a decimal that is sized by its values. Up to 18 digits DuckDB lets a product overflow. At 38 it
     * has no room left, and rounds the finer of two decimals that meet in a UNION, a CASE or a COALESCE.
     */
    static final int FITTED_DIGITS = 19;

    private Ingest() {}

    /** For an input that the result does not depend on. */
    public static String emptyQuery(List<Column> columns) {
        return columns.stream().map(Ingest::nullColumn).collect(joining(", ", "SELECT ", " WHERE false"));
    }

    /** Every column of the input, so that the model's SQL binds; those that were not fetched are NULL. */
    public static String query(DuckSession session, String label, Plan.Read read, ParquetFile extract) {
        StringJoiner select = new StringJoiner(", ", "SELECT ", " FROM " + extract.scanSql());
        Map<String, Integer> positions = new HashMap<>();
        read.wanted().forEach(name -> positions.put(name, positions.size()));
        for (Column column : read.columns()) {
            Integer position = positions.get(column.name());
            if (position == null) {
                select.add(nullColumn(column));
            } else {
                String field = Batches.fieldName(position);
                DataType type = column.type().contains(Kind.WIDE_DECIMAL)
                        ? column.type().withWideDecimals(fittingDecimal(session, label, column, field, extract))
                        : column.type();
                select.add(cast(field, type, column));
            }
        }
        return select.toString();
    }

    /** A select item that has the column's name and type, and no value. */
    public static String nullColumn(Column column) {
        return cast("NULL", column.type().withWideDecimals(DataType.decimal(FITTED_DIGITS, 0)), column);
    }

    private static String cast(String value, DataType type, Column column) {
        return "CAST(" + value + " AS " + type.sql() + ") AS " + Naming.DUCKDB.quote(column.name());
    }

    /** The DECIMAL that holds every value of the column, with the scale that they are written in if that fits. */
    private static DataType fittingDecimal(
            DuckSession session, String label, Column column, String field, ParquetFile extract) {
        record Digits(
                int whole,
                int written,
                int significant,
                @Nullable String widest,
                @Nullable String finest,
                @Nullable String notNumber) {}
        String sql =
                """
                SELECT max(whole), max(length(fraction)), max(length(rtrim(fraction, '0'))), arg_max(number, whole),
                       arg_max(number, length(rtrim(fraction, '0'))), min(number) FILTER (ltrim(number, '-') > 'A')
                FROM (SELECT number, length(ltrim(split_part(number, '.', 1), '-0')) AS whole, split_part(number, '.', 2) AS fraction
                      FROM (%s))""".formatted(wideValues("SELECT " + field + " AS number FROM " + extract.scanSql(), column.type()));
        Digits digits = session.query(
                        "read " + label,
                        sql,
                        row -> new Digits(
                                row.getInt(1),
                                row.getInt(2),
                                row.getInt(3),
                                row.getString(4),
                                row.getString(5),
                                row.getString(6)))
                .getFirst();
        int room = DataType.MAX_DECIMAL_DIGITS - digits.whole();
        if (digits.notNumber() == null && digits.significant() <= room) {
            int scale = digits.written() <= room ? digits.written() : digits.significant();
            return DataType.decimal(Math.max(FITTED_DIGITS, digits.whole() + scale), scale);
        }
        String reason = digits.notNumber() != null
                ? "a decimal cannot hold its value: " + digits.notNumber()
                : "its values need more than 38 digits together: "
                        + Stream.of(digits.widest(), digits.finest()).distinct().collect(joining(" and "));
        throw new DvtException(
                ErrorCode.UNREADABLE_VALUE,
                "Cannot read column " + column.name() + " of " + label + ", " + reason,
                "leave the column out, or read it through a view that rounds it or casts it to text");
    }

    /** From a query of one column called number, one of the wide decimals that its values hold at any depth. */
    private static String wideValues(String query, DataType type) {
        List<String> branches = new ArrayList<>();
        for (int index = 0; index < type.members().size(); index++) {
            DataType.Member member = type.members().get(index);
            if (member.type().contains(Kind.WIDE_DECIMAL)) {
                String value = switch (type.kind()) {
                    case STRUCT -> "number." + Naming.DUCKDB.quote(member.name());
                    case MAP -> index == 0 ? "unnest(map_keys(number))" : "unnest(map_values(number))";
                    default -> "unnest(number)";
                };
                branches.add(wideValues("SELECT " + value + " AS number FROM (" + query + ")", member.type()));
            }
        }
        return branches.isEmpty() ? query : String.join(" UNION ALL ", branches);
    }
}
