package dev.dvt.federation.connector;

import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.error.ErrorCode;
import dev.dvt.federation.names.Address;
import dev.dvt.federation.names.Relation;
import java.util.List;
import java.util.Optional;

/**
 * One model's result on its way to its target.
 *
 * @param extractedAt when the first of its inputs began to be read, in microseconds since 1970
 * @param projectViews the views that dbt builds on this output, which may be dropped if new columns break them
 */
public record Load(Address address, List<Landing> landings, String run, long extractedAt, List<Relation> projectViews) {
    /**
     * Decides, under the relation's lock, whether to publish.
     *
     * @return false if this run has published already
     * @throws DvtException if another run has published newer data
     */
    public boolean isDue(Optional<Publication> last) {
        if (last.isEmpty()) {
            return true;
        }
        if (last.get().run().equals(run)) {
            return false;
        }
        if (last.get().extractedAt() > extractedAt) {
            throw new DvtException(
                    ErrorCode.SUPERSEDED,
                    "Cannot publish " + address + ", another run has published newer data: "
                            + last.get().run(),
                    "run the model again, and check the clocks of the machines that run it");
        }
        return true;
    }

    public Publication publication(long rows) {
        return new Publication(run, extractedAt, rows);
    }
}
