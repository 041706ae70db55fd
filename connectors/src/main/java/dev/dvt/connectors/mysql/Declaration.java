package dev.dvt.connectors.mysql;

import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A column type, spelled alike whichever server of the family reported it.
 *
 * @param size the first number in its brackets, or 0
 * @param scale the second, or 0
 * @param rounds whether it is a float with a number of digits, which the text leaves out
 */
record Declaration(String text, String base, int size, int scale, boolean rounds) {
    static final String FAMILY = "mysql";

    private static final Pattern PARTS = Pattern.compile("([a-z0-9]+)(?:\\((\\d+)(?:,(\\d+))?\\))?");
    private static final Pattern DISPLAY_WIDTH =
            Pattern.compile("^(?!tinyint\\(1\\)$)([a-z]*int|year)\\(\\d+\\)(?!.*zerofill)");
    private static final Pattern FLOAT_DIGITS = Pattern.compile("^(float|double)\\([\\d,]+\\)");
    private static final Pattern REMARK = Pattern.compile(" /\\*[^']*\\*/$");

    /** Drops what only one server prints, and a float's digits, to which a load would round. */
    static Declaration parse(String reported) {
        String text = REMARK.matcher(reported).replaceFirst("");
        text = DISPLAY_WIDTH.matcher(text).replaceFirst("$1");
        boolean rounds = FLOAT_DIGITS.matcher(text).find();
        text = FLOAT_DIGITS.matcher(text).replaceFirst("$1");
        text = text.equals("geomcollection") ? "geometrycollection" : text;
        Matcher parts = PARTS.matcher(text);
        return parts.lookingAt()
                ? new Declaration(text, parts.group(1), number(parts.group(2)), number(parts.group(3)), rounds)
                : new Declaration(text, text, 0, 0, false);
    }

    private static int number(@Nullable String digits) {
        return digits == null ? 0 : Integer.parseInt(digits);
    }

    boolean isUnsigned() {
        return text.endsWith(" unsigned") || isZeroFilled();
    }

    boolean isZeroFilled() {
        return text.endsWith(" zerofill");
    }
}
