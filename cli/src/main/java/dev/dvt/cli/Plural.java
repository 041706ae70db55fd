package dev.dvt.cli;

import java.util.Locale;

final class Plural {
    private Plural() {}

    /** As in "1 row" and "1,000 rows". */
    static String of(long count, String noun) {
        return String.format(Locale.ROOT, "%,d %s%s", count, noun, count == 1 ? "" : "s");
    }
}
