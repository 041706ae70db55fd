package dev.dvt.federation.pipeline;

import dev.dvt.federation.names.Address;
import java.util.List;

/**
 * Tables that other models of the run read too. Only models that wait for the very same nodes share extracts: any of them
 * could have been the first to start, so none gets rows from before something that it depends on.
 *
 * @param cohort stands for those nodes
 */
public record Sharing(String cohort, List<Table> tables) {
    public static final Sharing NONE = new Sharing("", List.of());

    /** @param readers how many models of the cohort read it */
    public record Table(Address address, int readers) {}

    /** A retry reads its sources afresh. */
    Sharing in(int attempt) {
        return new Sharing(cohort + " " + attempt, tables);
    }
}
