package dev.dvt.connectors;

import dev.dvt.connectors.azure.AzureBucket;
import dev.dvt.connectors.gcs.GcsBucket;
import dev.dvt.connectors.s3.S3Bucket;
import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.error.ErrorCode;
import dev.dvt.federation.store.BucketStore;
import dev.dvt.federation.store.FolderStore;
import dev.dvt.federation.store.Store;
import java.nio.file.Path;
import java.util.Map;

/** The kinds of store, by location. A cloud's SDK loads only when its scheme is named. */
public final class Stores {
    private static final String HINT =
            "name an absolute folder that all workers share, or a bucket and prefix after s3://, gs:// or az://";

    private Stores() {}

    /**
     * Opens a store, to be kept for the life of the process: a bucket is tested now, and its store remembers which
     * files it has fetched.
     *
     * @param scratch where a bucket's store keeps local files; the caller removes it when the process ends
     * @param environment variables that take precedence over the process's own
     */
    public static Store open(String location, Path scratch, Map<String, String> environment) {
        if (location.startsWith(S3Bucket.SCHEME)) {
            return new BucketStore(S3Bucket.open(location, environment), scratch);
        }
        if (location.startsWith(GcsBucket.SCHEME)) {
            return new BucketStore(GcsBucket.open(location, environment), scratch);
        }
        if (location.startsWith(AzureBucket.SCHEME)) {
            return new BucketStore(AzureBucket.open(location, environment), scratch);
        }
        int schemeEnd = location.indexOf("://");
        if (schemeEnd >= 0) {
            // The rest of a URL may hold a credential.
            throw new DvtException(
                    ErrorCode.NOT_SUPPORTED,
                    "Cannot open the store, its scheme is not supported: " + location.substring(0, schemeEnd),
                    HINT);
        }
        Path folder = Path.of(location);
        if (!folder.isAbsolute()) {
            throw new DvtException(ErrorCode.USAGE, "Cannot open the store, its path is relative: " + location, HINT);
        }
        return new FolderStore(folder);
    }
}
