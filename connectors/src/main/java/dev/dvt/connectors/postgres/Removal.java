package dev.dvt.connectors.postgres;

import dev.dvt.connectors.sql.Refusals;
import java.sql.SQLException;
import java.util.Optional;
import java.util.Set;

/** Drops a relation together with its record. */
record Removal(Session session, Place place) {
    private static final Set<String> DROPPABLE = Set.of("r", "p", "v", "m");
    private static final String DEPENDED_ON = "2BP01";

    boolean run() throws SQLException {
        new StagingArea(session, place).sweep();
        Optional<Existing> existing = Existing.find(session, place, Publisher.beginLocked(place))
                .filter(relation -> DROPPABLE.contains(relation.kind()));
        if (existing.isEmpty()) {
            return false;
        }
        String drop = "DROP " + Existing.noun(existing.get().kind()) + " " + place.qualified() + " RESTRICT";
        try {
            BriefLock.run(session, BriefLock.TRIES, () -> session.execute(drop));
        } catch (SQLException failure) {
            if (PostgresErrors.state(failure).equals(DEPENDED_ON)) {
                throw Refusals.stillNeeded(place.address(), PostgresErrors.reason(failure));
            }
            throw failure;
        }
        if (existing.get().recorded()) {
            place.publications().forget(session.connection(), session.step(), place.name());
        }
        session.commit();
        return true;
    }
}
