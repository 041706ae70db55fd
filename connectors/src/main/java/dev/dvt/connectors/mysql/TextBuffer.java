package dev.dvt.connectors.mysql;

import java.util.Arrays;
import org.apache.arrow.memory.ArrowBuf;

/** Bytes on their way to the server, with the escapes that LOAD DATA and string literals share. */
final class TextBuffer {
    private static final byte[] ESCAPES = new byte[256];

    static {
        ESCAPES[0] = '0';
        ESCAPES['\t'] = 't';
        ESCAPES['\n'] = 'n';
        ESCAPES['\''] = '\'';
        ESCAPES['\\'] = '\\';
    }

    private byte[] bytes = new byte[1 << 17];
    private int length;

    byte[] bytes() {
        return bytes;
    }

    int length() {
        return length;
    }

    void clear() {
        length = 0;
    }

    void add(char ascii) {
        reserve(1);
        bytes[length++] = (byte) ascii;
    }

    void add(CharSequence ascii) {
        reserve(ascii.length());
        for (int index = 0; index < ascii.length(); index++) {
            bytes[length++] = (byte) ascii.charAt(index);
        }
    }

    void add(byte[] text) {
        reserve(text.length);
        for (byte next : text) {
            bytes[length++] = next;
        }
    }

    /** Writes a number that is not negative, with leading zeros up to the width. */
    void addDigits(long number, int width) {
        int digits = 1;
        for (long bound = 10; digits < 19 && number >= bound; bound *= 10) {
            digits++;
        }
        digits = Math.max(digits, width);
        reserve(digits);
        long rest = number;
        for (int at = length + digits - 1; at >= length; at--) {
            bytes[at] = (byte) ('0' + rest % 10);
            rest /= 10;
        }
        length += digits;
    }

    /** Makes the last digits a fraction. */
    void insertPoint(int fractionDigits) {
        reserve(1);
        int at = length - fractionDigits;
        System.arraycopy(bytes, at, bytes, at + 1, fractionDigits);
        bytes[at] = '.';
        length++;
    }

    void addEscaped(ArrowBuf source, int start, int count) {
        reserve(count);
        source.getBytes(start, bytes, length, count);
        length += count;
        escapeLast(count);
    }

    /** Escapes in place, from the end, as most values need no escape at all. */
    void escapeLast(int count) {
        int extra = 0;
        for (int at = length - count; at < length; at++) {
            extra += ESCAPES[bytes[at] & 0xFF] == 0 ? 0 : 1;
        }
        reserve(extra);
        int from = length;
        length += extra;
        for (int to = length; to > from; ) {
            byte next = bytes[--from];
            byte escape = ESCAPES[next & 0xFF];
            bytes[--to] = escape == 0 ? next : escape;
            if (escape != 0) {
                bytes[--to] = '\\';
            }
        }
    }

    private void reserve(int more) {
        if (more > bytes.length - length) {
            bytes = Arrays.copyOf(bytes, Math.addExact(length, Math.max(more, length / 2)));
        }
    }
}
