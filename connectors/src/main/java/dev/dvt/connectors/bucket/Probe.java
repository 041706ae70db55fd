package dev.dvt.connectors.bucket;

import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.error.ErrorCode;
import dev.dvt.federation.store.Bucket;
import dev.dvt.federation.store.Bucket.Depth;
import java.util.List;
import java.util.Optional;
import java.util.UUID;

/** Tries what DVT does with a bucket. One that can only be read is a sound source, so only reading must work. */
final class Probe {
    private Probe() {}

    static String describe(Bucket bucket) {
        String key = LocalObjects.HIDDEN + "/probe-" + UUID.randomUUID();
        Optional<DvtException> listing = denied(() -> bucket.list("", Depth.CHILDREN, null));
        Optional<DvtException> writing = denied(() -> bucket.put(key, new byte[] {1}));
        Optional<DvtException> reading = listing.or(() -> denied(() -> bucket.get(key)));
        boolean unguarded = writing.isEmpty() && bucket.putIfAbsent(key, new byte[] {2});
        Optional<DvtException> deleting = writing.or(() -> denied(() -> bucket.delete(List.of(key))));
        if (reading.isPresent()) {
            throw new DvtException(
                    ErrorCode.PERMISSION_DENIED,
                    "Cannot "
                            + (writing.isEmpty()
                                    ? "read the bucket, though it can be written: "
                                    : "read or write the bucket: ")
                            + bucket.location(),
                    reading.get().hint());
        }
        String state;
        if (writing.isPresent()) {
            state = "can be read but not written, so it is only a source";
        } else if (deleting.isPresent()) {
            state = "can be read and written, but nothing can be deleted, so old files will stay, as does " + key;
        } else {
            state = "can be read and written"
                    + (unguarded
                            ? ", but its server ignores conditional writes, so never run one model twice at once"
                            : "");
        }
        return bucket.location() + " " + state;
    }

    private static Optional<DvtException> denied(Runnable request) {
        try {
            request.run();
            return Optional.empty();
        } catch (DvtException failure) {
            if (failure.code() != ErrorCode.PERMISSION_DENIED) {
                throw failure;
            }
            return Optional.of(failure);
        }
    }
}
