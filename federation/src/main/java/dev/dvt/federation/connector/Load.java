package dev.dvt.federation.connector;

import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.error.ErrorCode;
import dev.dvt.federation.names.Address;
import dev.dvt.federation.names.Relation;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One model's result on its way to its target.
 *
 * @param extractedAt when the first of its inputs began to be read, in microseconds since 1970
 * @param projectViews the views that dbt builds on this output, which may be dropped if new columns break them
 * @param basis null unless the rows were worked out from the table that stands there
 * @param delta null where the rows replace the table's. Only a target that {@link Target#applies} it gets one
 * @param hooks none unless the target {@link Target.Ability#PUBLISHES_WITH_HOOKS}
 */
public record Load(
        Address address,
        List<Landing> landings,
        String run,
        long extractedAt,
        List<Relation> projectViews,
        @Nullable Standing basis,
        @Nullable Delta delta,
        Hooks hooks) {
    /** A plain replacement. */
    public Load(Address address, List<Landing> landings, String run, long extractedAt, List<Relation> projectViews) {
        this(address, landings, run, extractedAt, projectViews, null, null, Hooks.NONE);
    }

    /**
     * Decides, under the relation's lock, whether to publish.
     *
     * @return false if this run has published already
     * @throws DvtException if another run has published newer data, or any data since the basis was read
     */
    public boolean isDue(Optional<Publication> last) {
        if (last.filter(publication -> publication.run().equals(run)).isPresent()) {
            return false;
        }
        if (basis != null && !last.equals(Optional.ofNullable(basis.publication()))) {
            throw basisChanged();
        }
        if (basis == null && last.isPresent() && last.get().extractedAt() > extractedAt) {
            throw new DvtException(
                    ErrorCode.SUPERSEDED,
                    "Cannot publish " + address + ", another run has published newer data: "
                            + last.get().run(),
                    "run the model again, and check the clocks of the machines that run it");
        }
        return true;
    }

    /**
     * Call under the relation's lock, once the load is due.
     *
     * @param columns those of the table that stands; empty if there is none
     */
    public void requireBasis(Optional<List<Landed.Declared>> columns) {
        if (basis != null && !columns.equals(Optional.of(basis.columns()))) {
            throw basisChanged();
        }
    }

    /** Also for a delta whose table is gone, or no longer has the columns of the basis. */
    public DvtException basisChanged() {
        return new DvtException(
                ErrorCode.SUPERSEDED,
                "Cannot publish " + address + ", it has been replaced or changed since its watermark was read",
                "run the model again");
    }

    /** @param rows how many were staged */
    public Publication publication(long rows) {
        return new Publication(run, extractedAt, rows);
    }
}
