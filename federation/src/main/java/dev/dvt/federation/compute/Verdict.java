package dev.dvt.federation.compute;

import dev.dvt.federation.duck.DuckSession;
import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.error.ErrorCode;
import dev.dvt.federation.model.Code;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How a data test ended.
 *
 * @param id the test's unique id in dbt
 * @param status pass, warn or fail
 * @param message null for a pass
 */
public record Verdict(
        String id, String status, long failures, @Nullable String message) {
    /** Judges as dbt does, by a query of the form of {@link Code.Test#verdictSql}. */
    public static Verdict of(DuckSession session, Code.Test test, String query) {
        List<Verdict> verdicts = session.query("run the test", query, row -> {
            long failures = row.getLong(1);
            boolean errs = test.severe() && row.getBoolean(3);
            if (!errs && !row.getBoolean(2)) {
                return new Verdict(test.id(), "pass", failures, null);
            }
            String status = errs || test.warningsFail() ? "fail" : "warn";
            return new Verdict(
                    test.id(),
                    status,
                    failures,
                    "Got " + failures + (failures == 1 ? " result" : " results") + ", configured to " + status + " if "
                            + (errs ? test.errorIf() : test.warnIf()));
        });
        if (verdicts.size() != 1) {
            throw new DvtException(
                    ErrorCode.INVALID_MODEL_SETTING,
                    "Cannot judge the test, its fail_calc is no aggregate: " + test.failCalc(),
                    "correct fail_calc");
        }
        return verdicts.getFirst();
    }

    public boolean failed() {
        return status.equals("fail");
    }
}
