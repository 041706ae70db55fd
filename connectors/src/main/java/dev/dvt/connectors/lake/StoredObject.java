package dev.dvt.connectors.lake;

import dev.dvt.connectors.bucket.LocalObjects;
import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.error.ErrorCode;
import dev.dvt.federation.store.Bucket;

/** A file of a table, wherever it lies. */
public record StoredObject(Bucket bucket, LocalObjects local, String key) {
    public String url() {
        return local.url(key);
    }

    public Bucket.Entry entry() {
        return bucket.find(key).orElseThrow(this::missing);
    }

    public byte[] read(long offset, int length) {
        return local.read(entry(), offset, length);
    }

    public DvtException missing() {
        return new DvtException(
                ErrorCode.MALFORMED_FILE,
                "Cannot read a table, one of its files is missing: " + url(),
                "restore the file, or run the model again if the table has just been vacuumed");
    }
}
