package dev.dvt.connectors.mysql;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.error.ErrorCode;
import dev.dvt.federation.names.Address;
import dev.dvt.federation.types.Column;
import dev.dvt.federation.types.Kind;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Locale;
import org.mariadb.jdbc.client.ColumnDecoder;

/**
 * Decodes one column from the binary protocol. The wire form comes from the result and the Arrow form from the
 * catalog, and each value is checked, because the two can disagree on a view's expressions.
 */
final class ValueDecoder {
    private enum Wire {
        INT8,
        INT16,
        INT32,
        INT64,
        FLOAT,
        DOUBLE,
        DECIMAL,
        DATE,
        TIME,
        BYTES
    }

    private static final int LONG_DIGITS = 18;

    private final Address address;
    private final Column column;
    private final Kind kind;
    private final Wire wire;
    private final boolean signed;
    private final long lowest;
    private final long highest;
    private final int precision;
    private final int scale;
    private final ColumnValues values;

    ValueDecoder(Address address, Column column, ColumnDecoder sent) {
        this.address = address;
        this.column = column;
        kind = column.type().kind();
        precision = column.type().size();
        scale = column.type().scale();
        signed = sent.isSigned();
        values = new ColumnValues(kind);
        wire = switch (sent.getType()) {
            case TINYINT -> Wire.INT8;
            case SMALLINT, YEAR -> Wire.INT16;
            case MEDIUMINT, INTEGER -> Wire.INT32;
            case BIGINT -> Wire.INT64;
            case FLOAT -> Wire.FLOAT;
            case DOUBLE -> Wire.DOUBLE;
            case DECIMAL, OLDDECIMAL -> kind.travelsAsText() ? Wire.BYTES : Wire.DECIMAL;
            case DATE, NEWDATE, DATETIME, TIMESTAMP -> Wire.DATE;
            case TIME -> Wire.TIME;
            default -> Wire.BYTES;
        };
        highest = switch (kind) {
            case BOOLEAN -> 1;
            case TINYINT -> Byte.MAX_VALUE;
            case UTINYINT -> 0xFF;
            case SMALLINT -> Short.MAX_VALUE;
            case USMALLINT -> 0xFFFF;
            case INTEGER -> Integer.MAX_VALUE;
            case UINTEGER -> 0xFFFFFFFFL;
            default -> Long.MAX_VALUE;
        };
        lowest = switch (kind) {
            case TINYINT, SMALLINT, INTEGER, BIGINT -> signed ? -highest - 1 : 0;
            case UBIGINT -> signed ? 0 : Long.MIN_VALUE;
            default -> 0;
        };
        if (!wireFitsKind()) {
            throw MySqlTable.changed(address, column);
        }
    }

    private boolean wireFitsKind() {
        return switch (wire) {
            case INT8, INT16, INT32, INT64 -> kind.isInteger() || kind == Kind.BOOLEAN || kind == Kind.DECIMAL;
            case FLOAT, DOUBLE -> kind == Kind.FLOAT || kind == Kind.DOUBLE;
            case DECIMAL -> kind == Kind.DECIMAL || kind == Kind.UBIGINT;
            case DATE -> kind == Kind.DATE || kind == Kind.TIMESTAMP || kind == Kind.TIMESTAMPTZ;
            case TIME -> kind == Kind.TIME;
            case BYTES -> kind == Kind.BLOB || kind.travelsAsText();
        };
    }

    ColumnValues values() {
        return values;
    }

    void requireValidText(int rows) {
        if (kind.travelsAsText() && !values.isUtf8(rows)) {
            throw unreadable(
                    "it holds text that is not valid Unicode",
                    "mend the value, or read its bytes through a view that casts it to BINARY");
        }
    }

    /** Stores the value that starts at the position, and returns where the next one starts. */
    int decode(byte[] row, int at, int slot) {
        return switch (wire) {
            case INT8 -> integer(slot, signed ? row[at] : row[at] & 0xFF, at + 1);
            case INT16 ->
                integer(slot, signed ? (short) ColumnValues.SHORT.get(row, at) : unsignedShort(row, at), at + 2);
            case INT32 -> integer(slot, signed ? int32(row, at) : int32(row, at) & 0xFFFFFFFFL, at + 4);
            case INT64 -> integer(slot, int64(row, at), at + 8);
            case FLOAT -> floating(slot, Float.intBitsToFloat(int32(row, at)), at + 4);
            case DOUBLE -> floating(slot, Double.longBitsToDouble(int64(row, at)), at + 8);
            case DECIMAL -> decimal(slot, row, at + 1, at + 1 + row[at]);
            case DATE -> date(slot, row, at + 1, row[at]);
            case TIME -> time(slot, row, at + 1, row[at]);
            case BYTES -> bytes(slot, row, at);
        };
    }

    private int integer(int slot, long value, int end) {
        if (kind == Kind.DECIMAL) {
            byte[] digits = spell(value).getBytes(US_ASCII);
            decimal(slot, digits, 0, digits.length);
        } else if (value < lowest || value > highest) {
            throw misfit(spell(value));
        } else {
            values.put(slot, value);
        }
        return end;
    }

    private String spell(long value) {
        return signed ? Long.toString(value) : Long.toUnsignedString(value);
    }

    private int floating(int slot, double value, int end) {
        if (kind == Kind.DOUBLE) {
            values.put(slot, Double.doubleToRawLongBits(value));
        } else if ((float) value == value) {
            values.put(slot, Float.floatToRawIntBits((float) value));
        } else {
            throw misfit(Double.toString(value));
        }
        return end;
    }

    /** A decimal is sent as text. */
    private int decimal(int slot, byte[] text, int start, int end) {
        if (kind == Kind.UBIGINT) {
            values.put(slot, Long.parseUnsignedLong(new String(text, start, end - start, US_ASCII)));
            return end;
        }
        boolean negative = text[start] == '-';
        int first = negative ? start + 1 : start;
        int point = scale == 0 ? end : end - scale - 1;
        long high = 0;
        long low = 0;
        int digits = 0;
        boolean usual = point > first && (scale == 0 || text[point] == '.');
        for (int at = first; at < end; at++) {
            int digit = text[at] - '0';
            if (digit < 0) {
                usual &= at == point;
            } else if (digits < LONG_DIGITS) {
                low = low * 10 + digit;
                digits += low == 0 ? 0 : 1;
            } else {
                long product = low * 10;
                high = high * 10 + Math.unsignedMultiplyHigh(low, 10);
                low = product + digit;
                high += Long.compareUnsigned(low, product) < 0 ? 1 : 0;
                digits++;
            }
        }
        if (!usual || digits > precision) {
            rescale(slot, new String(text, start, end - start, US_ASCII));
        } else if (negative) {
            values.putDecimal(slot, low == 0 ? -high : ~high, -low);
        } else {
            values.putDecimal(slot, high, low);
        }
        return end;
    }

    private void rescale(int slot, String text) {
        BigDecimal value = new BigDecimal(text).stripTrailingZeros();
        if (value.scale() > scale || value.setScale(scale).precision() > precision) {
            throw misfit(text);
        }
        BigInteger unscaled = value.setScale(scale).unscaledValue();
        values.putDecimal(slot, unscaled.shiftRight(Long.SIZE).longValue(), unscaled.longValue());
    }

    /** Year, month, day, hour, minute, second and microseconds, without the trailing parts that are zero. */
    private int date(int slot, byte[] row, int at, int length) {
        int year = length == 0 ? 0 : unsignedShort(row, at);
        int month = length == 0 ? 0 : row[at + 2];
        int day = length == 0 ? 0 : row[at + 3];
        if (!Calendar.exists(year, month, day)) {
            throw unreadable(
                    String.format(Locale.ROOT, "it holds a date that does not exist: %04d-%02d-%02d", year, month, day),
                    "mend the value, or read the table through a view that makes it NULL");
        }
        int days = Calendar.epochDay(year, month, day);
        long micros = length > 4 ? clock(row, at + 4, length > 7) : 0;
        if (kind == Kind.DATE && micros != 0) {
            throw MySqlTable.changed(address, column);
        }
        values.put(slot, kind == Kind.DATE ? days : days * Calendar.MICROS_PER_DAY + micros);
        return at + length;
    }

    /** Sign, days, hour, minute, second and microseconds, likewise. */
    private int time(int slot, byte[] row, int at, int length) {
        long micros = length == 0 ? 0 : int32(row, at + 1) * Calendar.MICROS_PER_DAY + clock(row, at + 5, length > 8);
        if (micros > Calendar.MICROS_PER_DAY || (micros > 0 && row[at] != 0)) {
            long seconds = micros / Calendar.MICROS_PER_SECOND;
            throw unreadable(
                    String.format(
                            Locale.ROOT,
                            "it holds a duration that is no time of day: %s%02d:%02d:%02d",
                            row[at] == 0 ? "" : "-",
                            seconds / 3600,
                            seconds / 60 % 60,
                            seconds % 60),
                    "read it through a view that applies TIME_TO_SEC, or casts it to CHAR");
        }
        values.put(slot, micros);
        return at + length;
    }

    private static long clock(byte[] row, int at, boolean hasFraction) {
        long seconds = (row[at] & 0xFF) * 3600L + row[at + 1] * 60L + row[at + 2];
        return seconds * Calendar.MICROS_PER_SECOND + (hasFraction ? int32(row, at + 3) : 0);
    }

    /** A first byte above 250 says how many more bytes hold the length. */
    private int bytes(int slot, byte[] row, int at) {
        int length = row[at] & 0xFF;
        int start = at + 1;
        switch (length) {
            case 252 -> {
                length = unsignedShort(row, start);
                start += 2;
            }
            case 253 -> {
                length = int32(row, at) >>> 8;
                start += 3;
            }
            case 254 -> {
                length = Math.toIntExact(int64(row, start));
                start += 8;
            }
            default -> {}
        }
        values.putBytes(slot, row, start, length);
        return start + length;
    }

    private static int unsignedShort(byte[] row, int at) {
        return (short) ColumnValues.SHORT.get(row, at) & 0xFFFF;
    }

    private static int int32(byte[] row, int at) {
        return (int) ColumnValues.INT.get(row, at);
    }

    private static long int64(byte[] row, int at) {
        return (long) ColumnValues.LONG.get(row, at);
    }

    private DvtException misfit(String value) {
        return unreadable(
                "it holds a value outside its declared type: " + value, "cast it to a wider type in the view");
    }

    private DvtException unreadable(String reason, String hint) {
        return new DvtException(
                ErrorCode.UNREADABLE_VALUE,
                "Cannot read column " + column.name() + " of " + address + ", " + reason,
                hint);
    }
}
