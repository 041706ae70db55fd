package dev.dvt.connectors.bucket;

import dev.dvt.federation.duck.Duck;
import dev.dvt.federation.names.Address;
import dev.dvt.federation.store.Bucket;

/**
 * The folder of one table.
 *
 * @param prefix what its keys start with: empty, or ending in a slash
 */
public record TableFolder(Address address, Bucket bucket, String prefix, LocalObjects local, Duck duck) {
    /** For messages. */
    public String location() {
        return bucket.location() + "/" + prefix;
    }
}
