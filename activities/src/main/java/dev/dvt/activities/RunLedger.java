package dev.dvt.activities;

import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.error.ErrorCode;
import dev.dvt.federation.names.Naming;
import dev.dvt.federation.store.Store;
import dev.dvt.project.NodeResult;
import java.util.Map;
import java.util.stream.Collectors;
import org.slf4j.LoggerFactory;

/** What a run has recorded in the store of its nodes: when they began, how they ended, and the whole text of errors. */
public record RunLedger(Store store, String key) {
    /** An error as the console shows it, which may quote SQL and data, and so stays out of Temporal's history. */
    public record Failure(String code, String message, String hint) {
        public static Failure of(DvtException error) {
            return new Failure(error.code().id(), error.getMessage(), error.hint());
        }

        /** @param where completes the first line, as in " in model orders (models/orders.sql)" */
        public String describe(String where) {
            return "Error " + code + where + "\n  " + message.replace("\n", "\n  ") + "\n  hint: " + hint;
        }
    }

    /** Returns when the model first began, in milliseconds since 1970. */
    long begin(String id) {
        return store.once(key + "/began/" + Naming.hash(id), Long.class, _ -> System.currentTimeMillis());
    }

    void record(NodeResult result) {
        store.put(key + "/results/" + Naming.hash(result.uniqueId()), result);
    }

    public Map<String, NodeResult> results() {
        return store.list(key + "/results").stream()
                .flatMap(result -> store.get(result, NodeResult.class).stream())
                .collect(Collectors.toMap(NodeResult::uniqueId, result -> result));
    }

    /** Keeps the error under the short message that history holds. On a full disk only that message survives. */
    void keep(String shortMessage, Failure failure) {
        try {
            store.put(key + "/failures/" + Naming.hash(shortMessage), failure);
        } catch (DvtException unwritable) {
            LoggerFactory.getLogger(RunLedger.class).warn("Cannot keep an error's text", unwritable);
        }
    }

    /** The error behind a failure in history. One with no code is a step whose worker fell silent. */
    public Failure failure(String code, String shortMessage) {
        if (!code.startsWith("DVT")) {
            return new Failure(
                    ErrorCode.STEP_LOST.id(), "Cannot finish a step, its worker stopped answering", "run it again");
        }
        return store.get(key + "/failures/" + Naming.hash(shortMessage), Failure.class)
                .orElseGet(() -> new Failure(code, shortMessage, "see logs/dvt.log"));
    }
}
