package dev.dvt.activities;

import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.error.ErrorCode;
import dev.dvt.federation.names.Naming;
import java.util.function.UnaryOperator;

/** An error as the console shows it, which may quote SQL and data, and so stays out of Temporal's history. */
public record Failure(String code, String message, String hint) {
    static final Failure STEP_LOST = new Failure(
            ErrorCode.STEP_LOST.id(), "Cannot finish a step, its worker stopped answering", "run dvt retry");

    public static Failure of(DvtException error, UnaryOperator<String> redact) {
        return new Failure(error.code().id(), redact.apply(error.getMessage()), redact.apply(error.hint()));
    }

    /** @param where completes the first line, as in " in model orders (models/orders.sql)" */
    public String describe(String where) {
        return "Error " + code + where + "\n  " + message.replace("\n", "\n  ") + "\n  hint: " + hint;
    }

    /** What history holds: one line with no literal in it, and a tag that tells like errors apart. */
    String shortMessage() {
        return code + " " + withoutLiterals(message.lines().findFirst().orElse("")) + " (hint: " + withoutLiterals(hint)
                + ") [" + Naming.hash(message).substring(0, 8) + "]";
    }

    /** Engines quote values without escaping them, so nothing after an opening quote is safe. */
    private static String withoutLiterals(String text) {
        String masked = text.replaceAll("(?<!\\w)'.*", "'...'");
        return masked.substring(0, Math.min(masked.length(), 1000));
    }
}
