package dev.dvt.federation.model;

import dev.dvt.federation.names.Address;
import java.util.Optional;

/** A node before it is compiled. */
public interface Recipe {
    /** The table that this run adds to, if it stands: empty for a full refresh, and for all but incrementals. */
    Optional<Address> extendsTable();

    /** @param incremental what {@code is_incremental()} gives */
    Model compile(boolean incremental);
}
