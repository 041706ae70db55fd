package dev.dvt.connectors.trino;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.trino.jdbc.Row;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.sql.Array;
import java.sql.SQLException;
import java.time.DateTimeException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.arrow.vector.BaseIntVector;
import org.apache.arrow.vector.BitVector;
import org.apache.arrow.vector.DateDayVector;
import org.apache.arrow.vector.DecimalVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.Float4Vector;
import org.apache.arrow.vector.Float8Vector;
import org.apache.arrow.vector.TimeMicroVector;
import org.apache.arrow.vector.TimeStampVector;
import org.apache.arrow.vector.VarBinaryVector;
import org.apache.arrow.vector.VarCharVector;
import org.apache.arrow.vector.complex.ListVector;
import org.apache.arrow.vector.complex.StructVector;
import org.jspecify.annotations.Nullable;

/**
 * Puts the driver's values of {@link TrinoType#fetched} types into one Arrow batch. A value that does not fit is an
 * {@link ArithmeticException} or a {@link DateTimeException}.
 */
final class ValueWriter {
    private long bytes;
    private String lastText = "";

    /** Of the values whose length varies. */
    long bytes() {
        return bytes;
    }

    String lastText() {
        return lastText;
    }

    void write(FieldVector vector, int row, TrinoType type, @Nullable Object value) throws SQLException {
        if (value == null) {
            vector.setNull(row);
            return;
        }
        if (value instanceof String text) {
            lastText = text;
        }
        switch (vector) {
            case BaseIntVector integers -> integers.setWithPossibleTruncate(row, ((Number) value).longValue());
            case VarCharVector texts ->
                texts.setSafe(row, counted(text(type, value.toString()).getBytes(UTF_8)));
            case DecimalVector decimals ->
                decimals.setSafe(row, decimal(value).setScale(decimals.getScale(), RoundingMode.UNNECESSARY));
            case Float8Vector doubles -> doubles.setSafe(row, ((Number) value).doubleValue());
            case Float4Vector floats -> floats.setSafe(row, ((Number) value).floatValue());
            case BitVector booleans -> booleans.setSafe(row, (Boolean) value ? 1 : 0);
            case VarBinaryVector blobs -> blobs.setSafe(row, counted((byte[]) value));
            case DateDayVector dates ->
                dates.setSafe(row, Math.toIntExact(Clocks.date(lastText).toEpochDay()));
            case TimeMicroVector times -> times.setSafe(row, Clocks.time(lastText));
            case TimeStampVector stamps -> stamps.setSafe(row, Clocks.timestamp(lastText, type));
            case StructVector struct -> {
                struct.setIndexDefined(row);
                for (int index = 0; index < type.members().size(); index++) {
                    writeMember(
                            struct,
                            index,
                            row,
                            type,
                            ((Row) value).getFields().get(index).getValue());
                }
            }
            case ListVector list when value instanceof Map<?, ?> map -> writeEntries(list, row, type, map);
            case ListVector list -> writeElements(list, row, type, value);
            default -> throw new IllegalStateException("No vector for " + type.sql());
        }
    }

    private void writeMember(StructVector struct, int index, int row, TrinoType type, @Nullable Object value)
            throws SQLException {
        write(
                (FieldVector) struct.getChildByOrdinal(index),
                row,
                type.members().get(index).type(),
                value);
    }

    private void writeEntries(ListVector list, int row, TrinoType type, Map<?, ?> map) throws SQLException {
        StructVector entries = (StructVector) list.getDataVector();
        int position = list.startNewValue(row);
        for (Map.Entry<?, ?> entry : map.entrySet()) {
            entries.setIndexDefined(position);
            writeMember(entries, 0, position, type, entry.getKey());
            writeMember(entries, 1, position++, type, entry.getValue());
        }
        list.endValue(row, map.size());
        bytes += 2L * Long.BYTES * map.size();
    }

    /** The driver gives an array as a JDBC one at the top, and as a list within another value. */
    private void writeElements(ListVector list, int row, TrinoType type, Object value) throws SQLException {
        List<?> elements = value instanceof Array array ? Arrays.asList((Object[]) array.getArray()) : (List<?>) value;
        int position = list.startNewValue(row);
        for (Object element : elements) {
            write(list.getDataVector(), position++, type.members().getFirst().type(), element);
        }
        list.endValue(row, elements.size());
        bytes += (long) Long.BYTES * elements.size();
    }

    private byte[] counted(byte[] value) {
        bytes += value.length;
        return value;
    }

    private static BigDecimal decimal(Object value) {
        return value instanceof BigDecimal number ? number : new BigDecimal(value.toString());
    }

    private static String text(TrinoType type, String value) {
        return switch (type.name()) {
            case "char" -> {
                int end = value.length();
                while (end > 0 && value.charAt(end - 1) == ' ') {
                    end--;
                }
                yield value.substring(0, end);
            }
            case "time" + TrinoType.ZONED -> Clocks.zonedTime(value);
            case "interval day to second" -> Clocks.dayInterval(value).text();
            case "interval year to month" -> Clocks.yearInterval(value).text();
            default -> value;
        };
    }
}
