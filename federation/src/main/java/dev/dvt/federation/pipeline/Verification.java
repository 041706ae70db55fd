package dev.dvt.federation.pipeline;

import dev.dvt.federation.connector.Landed;
import dev.dvt.federation.connector.Landing;
import dev.dvt.federation.connector.Publication;
import dev.dvt.federation.connector.Step;
import dev.dvt.federation.connector.Target;
import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.error.ErrorCode;
import dev.dvt.federation.model.Model;
import java.util.List;
import java.util.Optional;

/** Checks what stands on the target against what was loaded, and records it. */
record Verification(Model model, List<Landing> landings, Publication publication) {
    /** @param computedRows empty on the direct path, where only the load has counted */
    void run(Target target, Optional<Long> computedRows, Workbench bench, Step step) {
        Landed landed = target.inspect(model.target(), step).orElseThrow(() -> failure("it is gone"));
        Publication standing = landed.publication();
        if (standing != null && !standing.run().equals(publication.run())) {
            step.note("not verified, because run " + standing.run() + " has replaced the table already");
            return;
        }
        long expected = computedRows.orElse(publication.rows());
        if (landed.rows() != expected) {
            throw failure(expected + " rows were loaded, but it holds: " + landed.rows());
        }
        LandedRecord record = new LandedRecord(model.name(), model.target(), publication, landings, landed.columns());
        record.save(bench.store(), bench.project());
        landings.stream()
                .filter(landing -> !landing.pinned())
                .forEach(landing -> step.note("column " + landing.name() + " lands as " + landing.declaration()
                        + ", as the target cannot pin its own type"));
        record.differences(landed.columns()).forEach(step::note);
    }

    private DvtException failure(String reason) {
        return new DvtException(
                ErrorCode.VERIFY_FAILED,
                "Cannot verify " + model.target() + ", " + reason,
                "look for a trigger or another writer on the table, then run the model again");
    }
}
