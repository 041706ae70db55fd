package dev.dvt.connectors.sqlite;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.dvt.connectors.sql.FilterRule;
import dev.dvt.federation.duck.Duck;
import dev.dvt.federation.types.DataType;
import dev.dvt.federation.types.Kind;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.UUID;
import java.util.regex.Pattern;
import org.apache.arrow.vector.BaseIntVector;
import org.apache.arrow.vector.BitVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.Float4Vector;
import org.apache.arrow.vector.Float8Vector;
import org.apache.arrow.vector.VarBinaryVector;
import org.apache.arrow.vector.VarCharVector;

/** The readings to try on a column, from the type that it declares to those that hold anything. */
final class Readings {
    static final String NO_PROOF = "0";
    static final String IS_TEXT = "typeof($) = 'text'";

    private static final String IS_NUMBER = "typeof($) IN ('integer', 'real')";
    private static final long EXACT_IN_DOUBLE = 1L << 53;
    private static final String UUID_GLOB = "xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx".replace("x", "[0-9a-f]");
    private static final Pattern UUID = Pattern.compile("\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}");
    private static final Pattern TIMETZ =
            Pattern.compile("(([01]\\d|2[0-3])(:[0-5]\\d){2}(\\.\\d{1,6})?|24:00:00)[+-](0\\d|1[0-5])(:[0-5]\\d){0,2}");
    private static final Pattern INTERVAL =
            Pattern.compile("(?=.)(-?\\d{1,8} years? ?)?(-?\\d{1,8} months? ?)?(-?\\d{1,9} days? ?)?"
                    + "(-?\\d{1,18} microseconds|-?\\d{2,9}(:[0-5]\\d){2}(\\.\\d{1,6})?)?");

    private Readings() {}

    /** Bytes that are not UTF-8 do not move a column on from text; they are refused if they are read. */
    static List<Reading> candidates(String declaration, boolean utf8) {
        List<Reading> candidates = new ArrayList<>();
        Declarations.parse(declaration).ifPresent(type -> candidates.addAll(declared(type, utf8)));
        candidates.add(integer(Kind.BIGINT, Long.MIN_VALUE, Long.MAX_VALUE));
        candidates.add(real(Kind.DOUBLE));
        candidates.add(text(DataType.of(Kind.TEXT), utf8));
        candidates.add(blob(DataType.of(Kind.BLOB)));
        candidates.add(new Reading(
                DataType.of(Kind.TEXT),
                "typeof($) <> 'blob'",
                true,
                (cell, vector, row) -> !cell.isBlob() && setText(vector, row, cell.bytes()),
                FilterRule.NULL_TESTS));
        candidates.add(Reading.unordered(
                DataType.of(Kind.BLOB), "typeof($) IN ('blob', 'text')", (cell, vector, row) -> {
                    ((VarBinaryVector) vector).setSafe(row, cell.bytes());
                    return cell.isBlob() || cell.isText();
                }));
        return candidates;
    }

    /** For a query's result, whose values are all of the type. */
    static Reading computed(DataType type) {
        return type.kind() == Kind.BIGINT
                ? integer(Kind.BIGINT, Long.MIN_VALUE, Long.MAX_VALUE)
                : declared(type, true).getFirst();
    }

    private static List<Reading> declared(DataType type, boolean utf8) {
        Kind kind = type.kind();
        return switch (kind) {
            case BOOLEAN ->
                List.of(Reading.ordered(
                        type,
                        "typeof($) = 'integer' AND $ IN (0, 1)",
                        Readings::copyBoolean,
                        value -> Optional.of(value.equals("true") ? "1" : "0")));
            case TINYINT -> List.of(integer(kind, Byte.MIN_VALUE, Byte.MAX_VALUE));
            case SMALLINT -> List.of(integer(kind, Short.MIN_VALUE, Short.MAX_VALUE));
            case INTEGER -> List.of(integer(kind, Integer.MIN_VALUE, Integer.MAX_VALUE));
            case UTINYINT -> List.of(integer(kind, 0, 0xFF));
            case USMALLINT -> List.of(integer(kind, 0, 0xFFFF));
            case UINTEGER -> List.of(integer(kind, 0, 0xFFFF_FFFFL));
            case UBIGINT, UHUGEINT -> List.of(integer(kind, 0, Long.MAX_VALUE), Decimals.longInteger(type));
            case HUGEINT -> List.of(integer(kind, Long.MIN_VALUE, Long.MAX_VALUE), Decimals.longInteger(type));
            case FLOAT, DOUBLE -> List.of(real(kind));
            case DECIMAL, WIDE_DECIMAL -> Decimals.readings(type);
            case TEXT -> List.of(text(type, utf8));
            case BLOB -> List.of(blob(type));
            case UUID ->
                List.of(
                        Reading.ordered(
                                type,
                                IS_TEXT + " AND $ GLOB '" + UUID_GLOB + "'",
                                matching(UUID),
                                Readings::textLiteral),
                        Reading.unordered(type, NO_PROOF, matching(UUID)));
            case JSON ->
                List.of(new Reading(
                        type,
                        "typeof($) = 'integer' OR " + IS_TEXT + " AND json_valid($)",
                        true,
                        (cell, vector, row) ->
                                (cell.isText() || cell.isInteger()) && setText(vector, row, cell.bytes()),
                        FilterRule.NULL_TESTS));
            case TIMETZ -> List.of(Reading.unordered(type, NO_PROOF, matching(TIMETZ)));
            case INTERVAL -> List.of(Reading.unordered(type, NO_PROOF, matching(INTERVAL)));
            case DATE, TIME, TIMESTAMP, TIMESTAMP_NS, TIMESTAMPTZ -> Temporals.readings(type);
            case BIGINT, LIST, STRUCT, MAP -> List.of();
        };
    }

    private static boolean copyBoolean(Cursor cell, FieldVector vector, int row) throws SQLException {
        long value = cell.isInteger() ? cell.integer() : -1;
        ((BitVector) vector).setSafe(row, (int) value);
        return value == 0 || value == 1;
    }

    private static Reading integer(Kind kind, long lowest, long highest) {
        Reading.Decoder decoder = (cell, vector, row) -> {
            long value = cell.isInteger() ? cell.integer() : 0;
            if (vector instanceof BaseIntVector integers) {
                integers.setWithPossibleTruncate(row, value);
            } else {
                setText(vector, row, cell.bytes());
            }
            return cell.isInteger() && value >= lowest && value <= highest;
        };
        String range = kind == Kind.BIGINT ? "" : " AND +$ BETWEEN " + lowest + " AND " + highest;
        return Reading.ordered(
                DataType.of(kind),
                "typeof($) = 'integer'" + range,
                decoder,
                value -> Optional.of(value).filter(digits -> new BigInteger(digits).bitLength() < Long.SIZE));
    }

    private static Reading real(Kind kind) {
        Reading.Decoder decoder = (cell, vector, row) -> {
            if (!cell.isReal()
                    && !(cell.isInteger() && cell.integer() >= -EXACT_IN_DOUBLE && cell.integer() <= EXACT_IN_DOUBLE)) {
                return false;
            }
            double value = cell.real();
            if (vector instanceof Float4Vector floats) {
                floats.setSafe(row, (float) value);
                return (float) value == value;
            }
            ((Float8Vector) vector).setSafe(row, value);
            return true;
        };
        String proof = kind == Kind.FLOAT ? NO_PROOF : "typeof($) = 'real' OR " + numberWithin(EXACT_IN_DOUBLE);
        return new Reading(
                DataType.of(kind),
                proof,
                false,
                decoder,
                Reading.comparing(value -> Optional.of(realLiteral(Double.parseDouble(value)))));
    }

    /** A proof that the value is a number nearer to zero than the bound. */
    static String numberWithin(long bound) {
        return IS_NUMBER + " AND +$ > -" + bound + " AND +$ < " + bound;
    }

    /** A whole number times a power of two, because SQLite does not promise to parse decimals to the nearest double. */
    static String realLiteral(double value) {
        int exponent = Math.max(Math.getExponent(value), Double.MIN_EXPONENT) - (Double.PRECISION - 1);
        return "(" + (long) Math.scalb(value, -exponent) + " * pow(2, " + exponent + "))";
    }

    static Optional<String> textLiteral(String value) {
        return Optional.of(Duck.literal(value));
    }

    private static Reading text(DataType type, boolean utf8) {
        Reading.Decoder decoder = (cell, vector, row) -> {
            byte[] bytes = cell.bytes();
            return cell.isText()
                    && (!type.hasSize() || bytes.length <= type.size() || characters(bytes) <= type.size())
                    && setText(vector, row, bytes);
        };
        // SQLite compares the stored bytes, which in UTF-16 have another order.
        FilterRule rule = utf8 ? Reading.comparing(Readings::textLiteral) : FilterRule.NULL_TESTS;
        return new Reading(type, IS_TEXT + lengthProof(type), false, decoder, rule);
    }

    private static Reading blob(DataType type) {
        return Reading.unordered(type, "typeof($) = 'blob'" + lengthProof(type), (cell, vector, row) -> {
            byte[] bytes = cell.bytes();
            ((VarBinaryVector) vector).setSafe(row, bytes);
            return cell.isBlob() && (!type.hasSize() || bytes.length <= type.size());
        });
    }

    private static String lengthProof(DataType type) {
        return type.hasSize() ? " AND octet_length($) <= " + type.size() : "";
    }

    private static Reading.Decoder matching(Pattern form) {
        return (cell, vector, row) -> {
            String text = cell.text();
            return cell.isText()
                    && form.matcher(text).matches()
                    && setText(vector, row, text.toLowerCase(Locale.ROOT).getBytes(UTF_8));
        };
    }

    static boolean setText(FieldVector vector, int row, byte[] bytes) {
        ((VarCharVector) vector).setSafe(row, bytes);
        return isUtf8(bytes);
    }

    static boolean isUtf8(byte[] bytes) {
        int highBits = 0;
        for (byte next : bytes) {
            highBits |= next;
        }
        try {
            return highBits >= 0
                    || UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).hasRemaining();
        } catch (CharacterCodingException malformed) {
            return false;
        }
    }

    private static int characters(byte[] utf8) {
        int count = 0;
        for (byte next : utf8) {
            count += (next & 0xC0) == 0x80 ? 0 : 1;
        }
        return count;
    }
}
