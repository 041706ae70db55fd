package dev.dvt.connectors.mysql;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.dvt.federation.connector.Landing;
import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.types.Batches;
import dev.dvt.federation.types.Kind;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.vector.FieldVector;

/** Writes one column's values as the server's text, and refuses those that the server would change. */
final class ValueEncoder {
    private static final int MICROSECOND_DIGITS = 6;
    private static final long BILLION = 1_000_000_000;

    private final String name;
    private final Kind kind;
    private final int scale;
    private final Declaration declared;
    private final boolean bits;
    private final int minimumDigits;
    private final long microsPerTick;
    private final TextBuffer out;
    private final StringBuilder scratch = new StringBuilder();
    private final long[] limbs = new long[4];
    private final long[] groups = new long[5];
    private ArrowBuf validity = Batches.allocator().getEmpty();
    private ArrowBuf offsets = validity;
    private ArrowBuf data = validity;

    ValueEncoder(Landing landing, TextBuffer out) {
        this.out = out;
        name = landing.name();
        kind = landing.delivered().kind();
        scale = landing.delivered().scale();
        declared = Declaration.parse(landing.declaration());
        bits = declared.base().equals("bit");
        // As text, the year 0 would mean 2000.
        minimumDigits = declared.base().equals("year") ? 4 : 1;
        microsPerTick = Math.powExact(10L, Math.max(0, MICROSECOND_DIGITS - declared.size()));
    }

    /** Whether the values are bytes, not characters. */
    boolean isBinary() {
        return bits || kind == Kind.BLOB;
    }

    void bind(FieldVector vector) {
        validity = vector.getValidityBuffer();
        data = vector.getDataBuffer();
        if (kind == Kind.BLOB || kind.travelsAsText()) {
            offsets = vector.getOffsetBuffer();
        }
    }

    boolean isNull(long row) {
        return bit(validity, row) == 0;
    }

    private static int bit(ArrowBuf bitmap, long row) {
        return (bitmap.getByte(row >> 3) >> (row & 7)) & 1;
    }

    void encode(long row) {
        switch (kind) {
            case BOOLEAN -> integer(bit(data, row));
            case TINYINT -> integer(data.getByte(row));
            case SMALLINT -> integer(data.getShort(row * 2));
            case INTEGER -> integer(data.getInt(row * 4));
            case UTINYINT -> integer(data.getByte(row) & 0xFF);
            case USMALLINT -> integer(data.getShort(row * 2) & 0xFFFF);
            case UINTEGER -> integer(data.getInt(row * 4) & 0xFFFFFFFFL);
            case BIGINT, UBIGINT -> integer(data.getLong(row * 8));
            // The server parses a double and narrows it, so a float's own shortest digits could be rounded twice.
            case FLOAT -> floating(data.getFloat(row * 4));
            case DOUBLE -> floating(data.getDouble(row * 8));
            case DECIMAL -> decimal(data.getLong(row * 16 + 8), data.getLong(row * 16));
            case WIDE_DECIMAL -> wideDecimal(offsets.getInt(row * 4), offsets.getInt(row * 4 + 4));
            case DATE -> date(data.getInt(row * 4));
            case TIME -> clock(data.getLong(row * 8));
            case TIMESTAMP, TIMESTAMPTZ -> timestamp(data.getLong(row * 8));
            case TIMESTAMP_NS -> nanoseconds(data.getLong(row * 8));
            default -> {
                int start = offsets.getInt(row * 4);
                out.addEscaped(data, start, offsets.getInt(row * 4 + 4) - start);
            }
        }
    }

    private void integer(long value) {
        if (bits) {
            int bytes = (declared.size() + 7) / 8;
            for (int shift = (bytes - 1) * 8; shift >= 0; shift -= 8) {
                out.add((char) ((value >> shift) & 0xFF));
            }
            out.escapeLast(bytes);
        } else if (value >= 0) {
            out.addDigits(value, minimumDigits);
        } else {
            decimal(kind == Kind.UBIGINT ? 0 : -1, value);
        }
    }

    private void floating(double value) {
        if (!Double.isFinite(value)) {
            throw Errors.unlandable(name, "the server holds only finite numbers: " + value);
        }
        scratch.setLength(0);
        out.add(scratch.append(value));
    }

    private void decimal(long high, long low) {
        if (high < 0) {
            out.add('-');
            magnitude(low == 0 ? -high : ~high, -low);
        } else {
            magnitude(high, low);
        }
        if (scale > 0) {
            out.insertPoint(scale);
        }
    }

    /** Writes 128 bits, with at least one digit before those of the fraction. */
    private void magnitude(long high, long low) {
        if (high == 0 && low >= 0) {
            out.addDigits(low, scale + 1);
            return;
        }
        limbs[0] = high >>> 32;
        limbs[1] = high & 0xFFFFFFFFL;
        limbs[2] = low >>> 32;
        limbs[3] = low & 0xFFFFFFFFL;
        int count = 0;
        while ((limbs[0] | limbs[1] | limbs[2] | limbs[3]) != 0) {
            long remainder = 0;
            for (int limb = 0; limb < limbs.length; limb++) {
                long dividend = (remainder << 32) | limbs[limb];
                limbs[limb] = dividend / BILLION;
                remainder = dividend % BILLION;
            }
            groups[count++] = remainder;
        }
        out.addDigits(groups[count - 1], scale + 1 - 9 * (count - 1));
        for (int group = count - 2; group >= 0; group--) {
            out.addDigits(groups[group], 9);
        }
    }

    /** Drops a fraction's trailing zeros, which the server might report as lost digits. */
    private void wideDecimal(int start, int end) {
        int first = data.getByte(start) == '-' ? start + 1 : start;
        int point = first;
        while (point < end && data.getByte(point) != '.') {
            point++;
        }
        int last = end;
        while (last > point && data.getByte(last - 1L) <= '0') {
            last--;
        }
        int wholeDigits = data.getByte(first) == '0' ? point - first - 1 : point - first;
        if (data.getByte(first) > '9'
                || wholeDigits > declared.size() - declared.scale()
                || last - point - 1 > declared.scale()) {
            byte[] text = new byte[Math.min(end - start, 200)];
            data.getBytes(start, text);
            throw misfit(new String(text, US_ASCII));
        }
        out.addEscaped(data, start, last - start);
    }

    private void date(long epochDay) {
        if (epochDay < Calendar.FIRST_DAY || epochDay > Calendar.LAST_DAY) {
            boolean infinite = Math.abs(epochDay)
                    >= (kind == Kind.DATE ? Integer.MAX_VALUE : Long.MAX_VALUE / Calendar.MICROS_PER_DAY);
            String value = infinite
                    ? (epochDay < 0 ? "-infinity" : "infinity")
                    : LocalDate.ofEpochDay(epochDay).toString();
            throw Errors.unlandable(name, "the server holds only the years 1 to 9999: " + value);
        }
        int digits = Calendar.digits((int) epochDay);
        out.addDigits(digits / 10_000, 4);
        out.add('-');
        out.addDigits(digits / 100 % 100, 2);
        out.add('-');
        out.addDigits(digits % 100, 2);
    }

    private void nanoseconds(long nanos) {
        if (nanos % 1000 != 0) {
            throw misfit(Instant.EPOCH.plusNanos(nanos).toString());
        }
        timestamp(nanos / 1000);
    }

    private void timestamp(long micros) {
        date(Math.floorDiv(micros, Calendar.MICROS_PER_DAY));
        out.add(' ');
        clock(Math.floorMod(micros, Calendar.MICROS_PER_DAY));
    }

    private void clock(long micros) {
        long seconds = micros / Calendar.MICROS_PER_SECOND;
        long fraction = micros % Calendar.MICROS_PER_SECOND;
        out.addDigits(seconds / 3600, 2);
        out.add(':');
        out.addDigits(seconds / 60 % 60, 2);
        out.add(':');
        out.addDigits(seconds % 60, 2);
        if (fraction != 0) {
            // The server drops digits of a second without a warning.
            if (fraction % microsPerTick != 0) {
                throw misfit(BigDecimal.valueOf(fraction, MICROSECOND_DIGITS) + " of a second");
            }
            out.add('.');
            out.addDigits(fraction, MICROSECOND_DIGITS);
        }
    }

    private DvtException misfit(String value) {
        return Errors.unlandable(name, declared.text() + " cannot hold one of its values: " + value);
    }
}
