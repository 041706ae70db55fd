package dev.dvt.connectors.csv;

import static java.util.Objects.requireNonNullElse;

import java.math.BigDecimal;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Numbers as files spell them. Digits after a leading zero or a plus sign are a code, such as a telephone number. */
final class Numbers {
    private static final Pattern WITH_POINT = grammar("\\.", ",");
    private static final Pattern WITH_COMMA = grammar(",", ".");
    private static final Pattern NOT_FINITE = Pattern.compile("(?i)nan|-?inf(inity)?");
    private static final int DIGITS_OF_ANY_DOUBLE = 15;

    private Numbers() {}

    private static Pattern grammar(String mark, String thousands) {
        return Pattern.compile("(?<sign>[-\\u2212])?(?<whole>0|[1-9]\\d*|[1-9]\\d{0,2}(?<gap>[" + thousands
                + " '\\u00a0\\u202f])\\d{3}(?:\\k<gap>\\d{3})*)?(?:" + mark
                + "(?<fraction>\\d+))?(?<exponent>[eE][-+]?\\d{1,3})?");
    }

    /** Plain digits with a decimal point, or a name for NaN or infinity; null for anything else. */
    static @Nullable String spell(String text, char mark) {
        if (isPlain(text, mark == '.')) {
            return text;
        }
        Matcher number = (mark == '.' ? WITH_POINT : WITH_COMMA).matcher(text);
        if (!number.matches()) {
            return NOT_FINITE.matcher(text).matches() ? text : null;
        }
        String whole = number.group("whole");
        String fraction = number.group("fraction");
        String exponent = requireNonNullElse(number.group("exponent"), "");
        if (whole == null && fraction == null) {
            return null;
        }
        String digits = (number.group("sign") == null ? "" : "-")
                + (whole == null ? "0" : number.group("gap") == null ? whole : whole.replace(number.group("gap"), ""))
                + (fraction == null ? "" : "." + fraction);
        return exponent.isEmpty() ? digits : new BigDecimal(digits + exponent).toPlainString();
    }

    /** The usual case, which is worth telling without a pattern. */
    private static boolean isPlain(String text, boolean allowPoint) {
        int start = text.startsWith("-") ? 1 : 0;
        int point = allowPoint ? text.indexOf('.') : -1;
        for (int index = start; index < text.length(); index++) {
            if (index != point && (text.charAt(index) < '0' || text.charAt(index) > '9')) {
                return false;
            }
        }
        int whole = (point < 0 ? text.length() : point) - start;
        return whole > 0 && point != text.length() - 1 && (whole == 1 || text.charAt(start) != '0');
    }

    static boolean isFinite(String spelled) {
        return Character.isDigit(spelled.charAt(spelled.length() - 1));
    }

    /** Whether the nearest double prints as the same number again. */
    static boolean fitsDouble(String spelled) {
        if (spelled.length() <= DIGITS_OF_ANY_DOUBLE) {
            return true;
        }
        double nearest = Double.parseDouble(spelled);
        return Double.isFinite(nearest) && BigDecimal.valueOf(nearest).compareTo(new BigDecimal(spelled)) == 0;
    }
}
