package dev.dvt.connectors.postgres;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;

/** A reusable, growing buffer. The wire is big-endian; Arrow's methods here are marked little. */
final class Bytes {
    private static final VarHandle SHORT = MethodHandles.byteArrayViewVarHandle(short[].class, ByteOrder.BIG_ENDIAN);
    private static final VarHandle INT = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.BIG_ENDIAN);
    private static final VarHandle LONG = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);

    private byte[] array = new byte[256];
    private int size;

    static short shortAt(byte[] source, int at) {
        return (short) SHORT.get(source, at);
    }

    static int intAt(byte[] source, int at) {
        return (int) INT.get(source, at);
    }

    static long longAt(byte[] source, int at) {
        return (long) LONG.get(source, at);
    }

    /** Valid until the buffer next grows. */
    byte[] array() {
        return array;
    }

    int size() {
        return size;
    }

    void truncate(int newSize) {
        size = newSize;
    }

    /** Adds room, whose content is undefined, and returns where it starts. */
    int extend(int length) {
        int start = size;
        if (length > array.length - start) {
            int doubled = (int) Math.min(2L * array.length, Integer.MAX_VALUE - 8);
            array = Arrays.copyOf(array, Math.max(Math.addExact(start, length), doubled));
        }
        size = start + length;
        return start;
    }

    void putByte(int value) {
        int at = extend(1);
        array[at] = (byte) value;
    }

    void putShort(int value) {
        int at = extend(Short.BYTES);
        SHORT.set(array, at, (short) value);
    }

    void putInt(int value) {
        setInt(extend(Integer.BYTES), value);
    }

    void setInt(int at, int value) {
        INT.set(array, at, value);
    }

    void putLong(long value) {
        int at = extend(Long.BYTES);
        LONG.set(array, at, value);
    }

    void putLittleInt(int value) {
        putInt(Integer.reverseBytes(value));
    }

    void putLittleLong(long value) {
        putLong(Long.reverseBytes(value));
    }

    /** Sets a bit of a bitmap that is filled in order. */
    void putBit(int index, boolean set) {
        if ((index & 7) == 0) {
            putByte(0);
        }
        if (set) {
            array[index >> 3] |= (byte) (1 << (index & 7));
        }
    }

    void put(byte[] source, int from, int length) {
        int at = extend(length);
        System.arraycopy(source, from, array, at, length);
    }

    void put(ByteBuffer source, int from, int length) {
        int at = extend(length);
        source.get(from, array, at, length);
    }

    void putAscii(String text) {
        for (int index = 0; index < text.length(); index++) {
            putByte(text.charAt(index));
        }
    }

    /** Writes a number in decimal, with leading zeros up to the width. */
    void putDigits(long value, int width) {
        if (value < 0) {
            putByte('-');
        }
        int digits = 1;
        for (long rest = value / 10; rest != 0; rest /= 10) {
            digits++;
        }
        int start = extend(Math.max(digits, width));
        long rest = value;
        for (int at = size - 1; at >= start; at--, rest /= 10) {
            array[at] = (byte) ('0' + Math.abs(rest % 10));
        }
    }
}
