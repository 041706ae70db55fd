package dev.dvt.connectors.mysql;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.dvt.federation.types.Batches;
import dev.dvt.federation.types.Kind;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.CharBuffer;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.CoderResult;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.ipc.message.ArrowFieldNode;

/** One column of a batch in Arrow's layout, built on the heap, where a write is cheapest, and copied out in bulk. */
final class ColumnValues {
    static final VarHandle SHORT = MethodHandles.byteArrayViewVarHandle(short[].class, ByteOrder.LITTLE_ENDIAN);
    static final VarHandle INT = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);
    static final VarHandle LONG = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

    private static final int VARIABLE = -1;
    private static final int ONE_BIT = 0;

    private final int width;
    private final byte[] validity = new byte[Batches.MAX_ROWS / 8];
    private final byte[] offsets;
    private byte[] data;
    private int used;
    private int nulls;

    ColumnValues(Kind kind) {
        width = switch (kind) {
            case BOOLEAN -> ONE_BIT;
            case TINYINT, UTINYINT -> 1;
            case SMALLINT, USMALLINT -> 2;
            case INTEGER, UINTEGER, FLOAT, DATE -> 4;
            case BIGINT, UBIGINT, DOUBLE, TIME, TIMESTAMP, TIMESTAMPTZ -> 8;
            case DECIMAL -> 16;
            default -> VARIABLE;
        };
        offsets = new byte[width == VARIABLE ? (Batches.MAX_ROWS + 1) * 4 : 0];
        data = new byte[Batches.MAX_ROWS * Math.max(width, 1)];
        Arrays.fill(validity, (byte) -1);
    }

    void putNull(int slot) {
        validity[slot >> 3] &= (byte) ~(1 << (slot & 7));
        nulls++;
        switch (width) {
            case VARIABLE -> INT.set(offsets, (slot + 1) * 4, used);
            case 16 -> putDecimal(slot, 0, 0);
            default -> put(slot, 0);
        }
    }

    /** Stores as many of the low bits as the column is wide. */
    void put(int slot, long bits) {
        switch (width) {
            case 8 -> LONG.set(data, slot * 8, bits);
            case 4 -> INT.set(data, slot * 4, (int) bits);
            case 2 -> SHORT.set(data, slot * 2, (short) bits);
            case 1 -> data[slot] = (byte) bits;
            default -> data[slot >> 3] = (byte) ((data[slot >> 3] & ~(1 << (slot & 7))) | ((int) bits << (slot & 7)));
        }
    }

    void putDecimal(int slot, long high, long low) {
        LONG.set(data, slot * 16, low);
        LONG.set(data, slot * 16 + 8, high);
    }

    void putBytes(int slot, byte[] source, int start, int length) {
        if (used + length > data.length) {
            data = Arrays.copyOf(data, Math.max(used + length, data.length + data.length / 2));
        }
        System.arraycopy(source, start, data, used, length);
        used += length;
        INT.set(offsets, (slot + 1) * 4, used);
    }

    /** Every value is UTF-8 if all of them together are, and none starts inside a character. */
    boolean isUtf8(int rows) {
        if (isAscii()) {
            return true;
        }
        for (int slot = 0; slot < rows; slot++) {
            int start = (int) INT.get(offsets, slot * 4);
            if (start < used && (data[start] & 0xC0) == 0x80) {
                return false;
            }
        }
        CharsetDecoder decoder = UTF_8.newDecoder();
        ByteBuffer bytes = ByteBuffer.wrap(data, 0, used);
        CharBuffer characters = CharBuffer.allocate(4096);
        CoderResult outcome;
        do {
            outcome = decoder.decode(bytes, characters.clear(), true);
        } while (outcome.isOverflow());
        return !outcome.isError();
    }

    private boolean isAscii() {
        long seen = 0;
        int position = 0;
        for (; position + 8 <= used; position += 8) {
            seen |= (long) LONG.get(data, position);
        }
        for (; position < used; position++) {
            seen |= data[position];
        }
        return (seen & 0x8080808080808080L) == 0;
    }

    /** Fills the vector, and starts afresh. */
    void moveTo(FieldVector vector, int rows) {
        int bitmapBytes = (rows + 7) / 8;
        List<ArrowBuf> buffers = new ArrayList<>(3);
        try {
            buffers.add(copy(validity, bitmapBytes));
            if (width == VARIABLE) {
                buffers.add(copy(offsets, (rows + 1) * 4));
                buffers.add(copy(data, used));
            } else {
                buffers.add(copy(data, width == ONE_BIT ? bitmapBytes : rows * width));
            }
            vector.loadFieldBuffers(new ArrowFieldNode(rows, nulls), buffers);
        } finally {
            buffers.forEach(ArrowBuf::close);
        }
        Arrays.fill(validity, (byte) -1);
        used = 0;
        nulls = 0;
    }

    private static ArrowBuf copy(byte[] bytes, int length) {
        ArrowBuf buffer = Batches.allocator().buffer(Math.max(length, 1));
        buffer.writeBytes(bytes, 0, length);
        return buffer;
    }
}
