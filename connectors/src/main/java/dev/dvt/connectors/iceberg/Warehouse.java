package dev.dvt.connectors.iceberg;

import dev.dvt.connectors.Engines;
import dev.dvt.connectors.bucket.BucketEngine;
import dev.dvt.connectors.bucket.LocalObjects;
import dev.dvt.connectors.files.Copies;
import dev.dvt.connectors.files.Scratch;
import dev.dvt.connectors.lake.StoredObject;
import dev.dvt.federation.connector.Output;
import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.error.ErrorCode;
import dev.dvt.federation.store.Bucket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Opens the buckets that a catalog's tables lie in. */
final class Warehouse implements AutoCloseable {
    private record Opened(Bucket bucket, LocalObjects local) {}

    private static final Pattern CLOUD =
            Pattern.compile("(s3[an]?|gs|abfss?|wasbs?)://([^/@]+)(?:@(\\w+)\\.([^/]+))?/(.+)", Pattern.DOTALL);
    private static final Pattern LOCAL = Pattern.compile("(?:file:(?://)?)?(/.*)/([^/]+)", Pattern.DOTALL);

    /** A catalog may hand out new credentials with each table that it loads. */
    private static final int MOST_OPEN = 32;

    private final Output output;
    private final Map<Output, Opened> open = new HashMap<>();
    private final Copies temporary = new Copies();
    private @Nullable Path cache;

    Warehouse(CatalogSettings settings) {
        output = settings.output();
    }

    Scratch scratch() {
        return Scratch.create(cache());
    }

    /** One for all buckets and credentials. A worker that does not share the project's folder keeps its own until closed. */
    private synchronized Path cache() {
        if (cache == null) {
            Path project = output.projectDirectory();
            cache = Files.isWritable(project) ? project.resolve(Output.OBJECT_CACHE) : temporary.newFile();
        }
        return cache;
    }

    @Override
    public void close() {
        temporary.close();
    }

    /** @param vended the properties that the catalog gives for this location */
    StoredObject object(String location, Map<String, String> vended) {
        Matcher local = LOCAL.matcher(location);
        if (local.matches()) {
            return object("filesystem", Map.of("path", local.group(1)), local.group(2));
        }
        Matcher cloud = CLOUD.matcher(location);
        if (!cloud.matches()) {
            throw new DvtException(
                    ErrorCode.NOT_SUPPORTED,
                    "Cannot reach an Iceberg table's file, DVT does not know its storage: " + location,
                    "keep the table in S3, GCS, Azure or a local folder");
        }
        StorageAccess access = new StorageAccess(output, location, vended);
        return switch (cloud.group(1)) {
            case "s3", "s3a", "s3n" -> object("s3", access.s3(cloud.group(2)), cloud.group(5));
            case "gs" -> object("gcs", access.gcs(cloud.group(2)), cloud.group(5));
            default -> object("azure", access.azure(cloud.group(2), cloud.group(3), cloud.group(4)), cloud.group(5));
        };
    }

    private synchronized StoredObject object(String type, Map<String, Object> fields, String key) {
        if (open.size() > MOST_OPEN) {
            open.clear();
        }
        Opened opened =
                open.computeIfAbsent(new Output(output.name(), type, fields, output.projectDirectory()), storage -> {
                    Bucket bucket = ((BucketEngine) Engines.require(storage)).bucket(storage);
                    return new Opened(bucket, new LocalObjects(bucket, cache()));
                });
        return new StoredObject(opened.bucket(), opened.local(), key);
    }
}
