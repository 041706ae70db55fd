package dev.dvt.federation.pipeline;

import dev.dvt.federation.connector.Filter;
import dev.dvt.federation.connector.Step;
import dev.dvt.federation.error.Blame;
import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.error.ErrorCode;
import dev.dvt.federation.model.Model;
import dev.dvt.federation.names.Naming;
import dev.dvt.federation.planner.Plan;
import java.util.Optional;
import java.util.Set;

/**
 * The way back from a faster path that has failed. A source may fail where DuckDB would not, as on a division by zero or
 * on rows that a join would drop, so only DuckDB's own failure is final.
 */
record Fallback(Workbench bench, Model model) {
    /** Failures that any other path would only meet again. */
    private static final Set<ErrorCode> FINAL = Set.of(
            ErrorCode.CANCELLED,
            ErrorCode.LOGIN_REFUSED,
            ErrorCode.UNREACHABLE,
            ErrorCode.PERMISSION_DENIED,
            ErrorCode.SOURCE_CHANGED,
            ErrorCode.STORAGE_FAILED);

    boolean helps(DvtException failure) {
        return failure.code().blame() != Blame.TRANSIENT
                && !FINAL.contains(failure.code())
                && model.traits().compute() == null;
    }

    /** Whether the source is sent more than a plain plan would send. */
    static boolean isPushed(Plan plan, int input) {
        Plan.Read read = plan.reads().get(input);
        return plan.subquery(input) != null || !read.keys().isEmpty() || Filter.hasSql(read.filter());
    }

    /** Has the model planned plainly for the rest of the run, and gives the failure that starts it again. */
    DvtException startAgain(DvtException failure, Step step) {
        step.survive("The pushed work of " + model.name() + " failed", failure);
        step.note("computing in DuckDB, as the source could not do the work that was pushed to it");
        bench.store().put(key(), failure.code().id());
        return new DvtException(
                ErrorCode.PUSHDOWN_FAILED,
                "Cannot leave the work of " + model.name() + " to its source, which failed with: "
                        + failure.code().id(),
                "nothing is needed, as the model starts again in DuckDB");
    }

    /** Why the model must be planned plainly, if it must. */
    Optional<String> reason() {
        return bench.store()
                .get(key(), String.class)
                .map(code -> "the work that was pushed to its source failed with " + code);
    }

    private String key() {
        return bench.key() + "/plain/" + Naming.hash(model.file() + " " + model.name() + " " + model.target());
    }
}
