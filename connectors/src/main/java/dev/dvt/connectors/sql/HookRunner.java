package dev.dvt.connectors.sql;

import dev.dvt.federation.connector.Load;
import dev.dvt.federation.error.Blame;
import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.error.ErrorCode;
import java.sql.SQLException;
import java.util.List;
import java.util.Set;
import java.util.function.BiFunction;

/**
 * Runs a load's hooks within the transaction that publishes it, a statement at a time.
 *
 * @param classifier codes the engine's failures, given an action that completes "Cannot ..."
 */
public record HookRunner(
        Load load, Script script, Executor executor, BiFunction<String, SQLException, DvtException> classifier) {
    public interface Executor {
        void run(Script.Command command) throws SQLException;
    }

    private static final Set<String> TRANSACTION_WORDS = Set.of("BEGIN", "START", "COMMIT", "END", "ROLLBACK", "ABORT");
    private static final int WORDS_SHOWN = 8;

    public void before() {
        run("pre-hook", load.hooks().before());
    }

    public void after() {
        run("post-hook", load.hooks().after());
    }

    private void run(String kind, List<String> hooks) {
        for (int index = 0; index < hooks.size(); index++) {
            for (Script.Command command : script.split(hooks.get(index))) {
                run(
                        "run " + kind + " " + (index + 1) + " of " + load.address() + " (" + opening(command) + ")",
                        command);
            }
        }
    }

    private void run(String action, Script.Command command) {
        if (controlsTransaction(command)) {
            throw new DvtException(
                    ErrorCode.HOOK_FAILED,
                    "Cannot " + action + ", it shares the transaction that publishes, and holds: " + command.word(0),
                    "remove that statement, or give the hook transaction: false");
        }
        try {
            executor.run(command);
        } catch (SQLException refusal) {
            DvtException failure = classifier.apply(action, refusal);
            throw failure.code() == ErrorCode.CANCELLED || failure.code().blame() == Blame.TRANSIENT
                    ? failure
                    : new DvtException(
                            ErrorCode.HOOK_FAILED,
                            failure.getMessage(),
                            "correct the hook; nothing was published",
                            refusal);
        }
    }

    private static boolean controlsTransaction(Script.Command command) {
        boolean toSavepoint = command.word(1).equals("TO") || command.word(2).equals("TO");
        return (TRANSACTION_WORDS.contains(command.word(0)) && !toSavepoint)
                || (command.word(0).equals("PREPARE") && command.word(1).equals("TRANSACTION"));
    }

    /** The statement's first words. They end before any literal, which may be a secret. */
    private static String opening(Script.Command command) {
        List<Script.Token> shown = command.tokens().stream()
                .limit(WORDS_SHOWN)
                .takeWhile(token -> !token.text().matches("(?s)([eE]?'|\\$|\\d).*"))
                .toList();
        String text =
                command.sql().substring(0, shown.isEmpty() ? 0 : shown.getLast().end());
        return text.replaceAll("\\s+", " ") + (shown.size() < command.tokens().size() ? " ..." : "");
    }
}
