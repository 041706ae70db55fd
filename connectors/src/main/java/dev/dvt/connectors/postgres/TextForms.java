package dev.dvt.connectors.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.dvt.federation.types.Interval;
import java.nio.ByteBuffer;
import java.util.HexFormat;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The wire forms of the types that Arrow carries as text: uuid, timetz and interval. */
final class TextForms {
    private static final int UUID_BYTES = 16;
    private static final long SECOND = 1_000_000;
    private static final Pattern TIMETZ =
            Pattern.compile("(\\d\\d):(\\d\\d):(\\d\\d)(?:\\.(\\d{1,6}))?([-+])(\\d\\d)(?::(\\d\\d))?(?::(\\d\\d))?");

    private TextForms() {}

    static String string(ByteBuffer text, int from, int to) {
        byte[] bytes = new byte[to - from];
        text.get(from, bytes);
        return new String(bytes, UTF_8);
    }

    static void uuidToText(byte[] wire, int at, Bytes out) {
        for (int index = 0; index < UUID_BYTES; index++) {
            if (followsDash(index)) {
                out.putByte('-');
            }
            out.putByte(HexFormat.of().toHighHexDigit(wire[at + index]));
            out.putByte(HexFormat.of().toLowHexDigit(wire[at + index]));
        }
    }

    static void uuidFromText(ByteBuffer text, int from, Bytes out) {
        for (int index = 0, at = from; index < UUID_BYTES; index++, at += 2) {
            at += followsDash(index) ? 1 : 0;
            out.putByte((HexFormat.fromHexDigit(text.get(at)) << 4) | HexFormat.fromHexDigit(text.get(at + 1)));
        }
    }

    private static boolean followsDash(int byteIndex) {
        return byteIndex == 4 || byteIndex == 6 || byteIndex == 8 || byteIndex == 10;
    }

    /** The wire holds microseconds, then the offset in seconds west of Greenwich. */
    static void timetzToText(byte[] wire, int at, Bytes out) {
        long micros = Bytes.longAt(wire, at);
        putClock(micros / SECOND, out);
        if (micros % SECOND != 0) {
            out.putByte('.');
            out.putDigits(micros % SECOND, 6);
            while (out.array()[out.size() - 1] == '0') {
                out.truncate(out.size() - 1);
            }
        }
        int west = Bytes.intAt(wire, at + Long.BYTES);
        out.putByte(west > 0 ? '-' : '+');
        putClock(Math.abs(west), out);
        out.truncate(out.size() - (west % 3600 == 0 ? ":00:00" : west % 60 == 0 ? ":00" : "").length());
    }

    private static void putClock(long seconds, Bytes out) {
        out.putDigits(seconds / 3600, 2);
        out.putByte(':');
        out.putDigits(seconds / 60 % 60, 2);
        out.putByte(':');
        out.putDigits(seconds % 60, 2);
    }

    static void timetzFromText(String text, Bytes out) {
        Matcher parts = TIMETZ.matcher(text);
        if (!parts.matches()) {
            throw new UnfitValue("a value is not a time with an offset: " + text);
        }
        String fraction = (requireNonNullElse(parts.group(4), "") + "000000").substring(0, 6);
        out.putLong(seconds(parts, 1) * SECOND + Long.parseLong(fraction));
        out.putInt(parts.group(5).equals("+") ? -seconds(parts, 6) : seconds(parts, 6));
    }

    private static int seconds(Matcher parts, int hourGroup) {
        int seconds = 0;
        for (int group = hourGroup; group < hourGroup + 3; group++) {
            seconds = 60 * seconds + Integer.parseInt(requireNonNullElse(parts.group(group), "0"));
        }
        return seconds;
    }

    /** Writes {@link Interval#text} without making the object. The wire holds microseconds, days and months. */
    static void intervalToText(byte[] wire, int at, Bytes out) {
        long micros = Bytes.longAt(wire, at);
        int days = Bytes.intAt(wire, at + 8);
        int months = Bytes.intAt(wire, at + 12);
        if ((micros == Long.MAX_VALUE && days == Integer.MAX_VALUE && months == days)
                || (micros == Long.MIN_VALUE && days == Integer.MIN_VALUE && months == days)) {
            throw new UnfitValue("an interval is infinite");
        }
        out.putDigits(months, 1);
        out.putAscii(" months ");
        out.putDigits(days, 1);
        out.putAscii(" days ");
        out.putDigits(micros, 1);
        out.putAscii(" microseconds");
    }

    static void intervalFromText(String text, Bytes out) {
        Interval interval = Interval.parse(text);
        out.putLong(interval.micros());
        out.putInt(interval.days());
        out.putInt(interval.months());
    }
}
