package dev.dvt.connectors.postgres;

import java.sql.SQLException;

/** A share of a load's rows, in the binary form of COPY. Feeds run in parallel. */
interface CopyFeed {
    void into(CopyWriter writer) throws SQLException;
}
