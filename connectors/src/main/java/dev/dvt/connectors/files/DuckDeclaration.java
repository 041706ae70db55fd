package dev.dvt.connectors.files;

import dev.dvt.connectors.sql.Refusals;
import dev.dvt.federation.connector.Step;
import dev.dvt.federation.duck.Duck;
import dev.dvt.federation.duck.DuckSession;
import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.error.ErrorCode;
import java.util.regex.Pattern;

/** Reads a user's declaration in DuckDB's dialect. */
public final class DuckDeclaration {
    private static final Pattern QUOTED = Pattern.compile("(?<!\\w)'[^']*'|\"[^\"]*\"");
    private static final Pattern BRACKETED = Pattern.compile("\\([^()]*\\)");

    private DuckDeclaration() {}

    /** The type as DuckDB spells it. */
    public static String spell(Duck duck, String column, String declaration, Step step) {
        if (!staysWithinCast(declaration)) {
            throw Refusals.notAType("DuckDB", column, declaration);
        }
        try (DuckSession session = duck.session(step)) {
            return session.query(
                            "declare " + column,
                            "DESCRIBE SELECT " + DuckColumn.cast("NULL", declaration),
                            row -> row.getString(2))
                    .getFirst();
        } catch (DvtException failure) {
            throw failure.code() == ErrorCode.CANCELLED ? failure : Refusals.notAType("DuckDB", column, declaration);
        }
    }

    /** With no comment, semicolon or unpaired bracket, the text cannot leave CAST, where only a type parses. */
    private static boolean staysWithinCast(String declaration) {
        String bare = QUOTED.matcher(declaration).replaceAll(" ");
        if (!bare.matches("[\\p{L}\\w\\s,()\\[\\]]+")) {
            return false;
        }
        while (BRACKETED.matcher(bare).find()) {
            bare = BRACKETED.matcher(bare).replaceAll(" ");
        }
        return bare.matches("[^()]*");
    }
}
