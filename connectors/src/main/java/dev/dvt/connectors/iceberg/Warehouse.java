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
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Opens the buckets that a catalog's tables lie in. The output's own settings win over what the catalog hands out. */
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
        Map<String, Object> fields = new HashMap<>();
        BiConsumer<String, @Nullable String> fallback =
                (field, value) -> Optional.ofNullable(value).ifPresent(_ -> fields.putIfAbsent(field, value));
        for (String field : List.of(
                "endpoint_url",
                "region",
                "access_key_id",
                "secret_access_key",
                "session_token",
                "keyfile",
                "access_key",
                "sas_token")) {
            fallback.accept(field, output.text(field).orElse(null));
        }
        if (cloud.group(1).startsWith("s3")) {
            fallback.accept("endpoint_url", vended.get("s3.endpoint"));
            Stream.of("client.region", "s3.region", "rest.signing-region")
                    .forEach(name -> fallback.accept("region", vended.get(name)));
            if (!fields.containsKey("access_key_id")) {
                fallback.accept("access_key_id", vended.get("s3.access-key-id"));
                fallback.accept("secret_access_key", vended.get("s3.secret-access-key"));
                fallback.accept("session_token", vended.get("s3.session-token"));
            }
            fields.put("bucket", cloud.group(2));
            return object("s3", fields, cloud.group(5));
        }
        if (cloud.group(1).equals("gs")) {
            fields.put("bucket", cloud.group(2));
            return object("gcs", fields, cloud.group(5));
        }
        if (!fields.containsKey("access_key")) {
            fallback.accept("sas_token", vended.get("adls.sas-token." + cloud.group(3) + "." + cloud.group(4)));
        }
        fallback.accept("account", cloud.group(3));
        fields.put("container", cloud.group(2));
        return object("azure", fields, cloud.group(5));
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
