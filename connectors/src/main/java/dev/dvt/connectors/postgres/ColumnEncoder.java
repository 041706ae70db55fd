package dev.dvt.connectors.postgres;

import static java.util.Objects.requireNonNull;

import dev.dvt.federation.types.DataType;
import dev.dvt.federation.types.Kind;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.vector.FieldVector;
import org.jspecify.annotations.Nullable;

/**
 * Writes one Arrow column's values as binary COPY fields. It refuses what the server would silently round or cut, and
 * leaves to the server what that refuses by the column's name, such as U+0000.
 */
final class ColumnEncoder {
    private static final ByteBuffer EMPTY = ByteBuffer.allocate(0);

    private final DataType type;
    private final Kind kind;
    private final BaseType wire;
    private final long tick;
    private final @Nullable ColumnEncoder element;
    private final int[] groups = new int[Numerics.MAX_GROUPS];
    private ByteBuffer validity = EMPTY;
    private ByteBuffer offsets = EMPTY;
    private ByteBuffer values = EMPTY;

    /** The wire type is that of the column, or of its elements. */
    ColumnEncoder(DataType type, BaseType wire) {
        this.type = type;
        this.wire = wire;
        kind = type.kind();
        element = kind == Kind.LIST ? new ColumnEncoder(type.element(), wire) : null;
        int digits = type.hasSize() ? Math.min(type.size(), Landings.MAX_TIME_DIGITS) : Landings.MAX_TIME_DIGITS;
        tick = Math.powExact(10L, (kind == Kind.TIMESTAMP_NS ? 9 : 6) - digits);
    }

    /** Points at the vector's memory, which must stay open while its values are written. */
    void bind(FieldVector vector) {
        validity = view(vector.getValidityBuffer());
        if (kind.travelsAsText() || kind == Kind.BLOB || kind == Kind.LIST) {
            offsets = view(vector.getOffsetBuffer());
        }
        if (element == null) {
            values = view(vector.getDataBuffer());
        } else {
            element.bind(vector.getChildrenFromFields().getFirst());
        }
    }

    private static ByteBuffer view(ArrowBuf buffer) {
        return buffer.nioBuffer(0, (int) Math.min(buffer.capacity(), Integer.MAX_VALUE))
                .order(ByteOrder.LITTLE_ENDIAN);
    }

    void write(int row, Bytes out) {
        if (bit(validity, row) == 0) {
            out.putInt(-1);
            return;
        }
        int field = out.extend(Integer.BYTES);
        switch (kind) {
            case BOOLEAN -> out.putByte(bit(values, row));
            case TINYINT -> out.putShort(values.get(row));
            case UTINYINT -> out.putShort(Byte.toUnsignedInt(values.get(row)));
            case SMALLINT -> out.putShort(values.getShort(2 * row));
            case USMALLINT -> out.putInt(values.getChar(2 * row));
            case INTEGER, FLOAT -> out.putInt(values.getInt(4 * row));
            case UINTEGER -> out.putLong(Integer.toUnsignedLong(values.getInt(4 * row)));
            case BIGINT, DOUBLE -> out.putLong(values.getLong(8 * row));
            case UBIGINT -> Numerics.fromDecimal(0, values.getLong(8 * row), 0, groups, out);
            case DECIMAL ->
                Numerics.fromDecimal(values.getLong(16 * row + 8), values.getLong(16 * row), type.scale(), groups, out);
            case DATE -> out.putInt(Epochs.writeDate(values.getInt(4 * row)));
            case TIME -> out.putLong(Epochs.writeTime(values.getLong(8 * row), tick));
            case TIMESTAMP, TIMESTAMPTZ -> out.putLong(Epochs.writeTimestamp(values.getLong(8 * row), 1, tick));
            case TIMESTAMP_NS -> out.putLong(Epochs.writeTimestamp(values.getLong(8 * row), 1000, tick));
            case TEXT -> writeText(offsets.getInt(4 * row), offsets.getInt(4 * row + 4), out);
            default -> writeSpan(offsets.getInt(4 * row), offsets.getInt(4 * row + 4), out);
        }
        out.setInt(field, out.size() - field - Integer.BYTES);
    }

    private static int bit(ByteBuffer bitmap, int index) {
        return (bitmap.get(index >> 3) >> (index & 7)) & 1;
    }

    /** The server would drop trailing spaces beyond the column's width without a word. */
    private void writeText(int from, int to, Bytes out) {
        if (type.hasSize() && to - from > type.size() && values.get(to - 1) == ' ' && wire != BaseType.TEXT) {
            String text = TextForms.string(values, from, to);
            if (text.codePointCount(0, text.length()) > type.size()) {
                throw new UnfitValue("a text is longer than " + type.size() + " characters: '" + text + "'");
            }
        }
        out.put(values, from, to - from);
    }

    private void writeSpan(int from, int to, Bytes out) {
        switch (kind) {
            case BLOB, JSON -> {
                if (wire == BaseType.JSONB) {
                    out.putByte(1);
                }
                out.put(values, from, to - from);
            }
            case HUGEINT, UHUGEINT, WIDE_DECIMAL ->
                Numerics.fromText(values, from, to, type.hasSize() ? type.scale() : Integer.MAX_VALUE, out);
            case UUID -> TextForms.uuidFromText(values, from, out);
            case TIMETZ -> TextForms.timetzFromText(TextForms.string(values, from, to), out);
            case INTERVAL -> TextForms.intervalFromText(TextForms.string(values, from, to), out);
            case LIST -> writeArray(from, to, out);
            default -> throw new IllegalStateException("No column is delivered as " + kind);
        }
    }

    /** One dimension, no flags, the element type, the size and the lower bound, then the elements. */
    private void writeArray(int from, int to, Bytes out) {
        out.putInt(1);
        out.putInt(0);
        out.putInt(wire.oid());
        out.putInt(to - from);
        out.putInt(1);
        for (int index = from; index < to; index++) {
            requireNonNull(element).write(index, out);
        }
    }
}
