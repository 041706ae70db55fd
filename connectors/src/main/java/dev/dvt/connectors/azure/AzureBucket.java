package dev.dvt.connectors.azure;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.azure.core.exception.ClientAuthenticationException;
import com.azure.core.http.rest.PagedResponse;
import com.azure.core.util.BinaryData;
import com.azure.core.util.Context;
import com.azure.storage.blob.BlobContainerClient;
import com.azure.storage.blob.models.BlobItem;
import com.azure.storage.blob.models.BlobItemProperties;
import com.azure.storage.blob.models.BlobListDetails;
import com.azure.storage.blob.models.BlobProperties;
import com.azure.storage.blob.models.BlobRange;
import com.azure.storage.blob.models.BlobRequestConditions;
import com.azure.storage.blob.models.BlobStorageException;
import com.azure.storage.blob.models.DownloadRetryOptions;
import com.azure.storage.blob.models.ListBlobsOptions;
import com.azure.storage.blob.options.BlockBlobCommitBlockListOptions;
import com.azure.storage.blob.options.BlockBlobSimpleUploadOptions;
import com.azure.storage.blob.specialized.BlockBlobClient;
import dev.dvt.connectors.bucket.FileParts;
import dev.dvt.connectors.bucket.Locator;
import dev.dvt.connectors.bucket.RequestErrors;
import dev.dvt.connectors.bucket.Transfers;
import dev.dvt.federation.connector.Step;
import dev.dvt.federation.store.Bucket;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A prefix in a container of Azure Blob Storage. An object's version is its ETag. */
public final class AzureBucket implements Bucket {
    public static final String SCHEME = "az://";

    private static final RequestErrors.Advice ADVICE = new RequestErrors.Advice(
            "check the output's access_key or sas_token, or AZURE_STORAGE_KEY, or run az login",
            "grant the role Storage Blob Data Contributor, or a SAS token to read, write, delete and list",
            "check the output's account and endpoint_url, or AZURE_STORAGE_ACCOUNT");

    /** A rival's commit discards the blocks that are staged for the same blob. */
    private static final Set<String> OUTDATED =
            Set.of("BlobNotFound", "BlobAlreadyExists", "ConditionNotMet", "InvalidBlockList", "InvalidRange");

    private static final int PAGE = 1000;

    private final BlobContainerClient container;
    private final Locator locator;
    private final FileParts parts = new FileParts();

    private AzureBucket(BlobContainerClient container, Locator locator) {
        this.container = container;
        this.locator = locator;
    }

    /** Sends no request yet. The location is {@code az://container}, with or without a prefix. */
    public static Bucket open(String location, Map<String, String> environment) {
        return open(Locator.parse(SCHEME, location), AzureAccount.of(environment));
    }

    static Bucket open(Locator locator, AzureAccount account) {
        return new AzureBucket(account.container(locator.bucket()), locator);
    }

    @Override
    public String location() {
        return locator.location();
    }

    private BlockBlobClient blob(String key) {
        return container.getBlobClient(locator.root() + key).getBlockBlobClient();
    }

    private static BlobRequestConditions expecting(@Nullable String version) {
        return version == null
                ? new BlobRequestConditions().setIfNoneMatch("*")
                : new BlobRequestConditions().setIfMatch('"' + version + '"');
    }

    @Override
    public void put(String key, byte[] content) {
        send("write", key, Set.of(), () -> write(key, content, new BlobRequestConditions(), Map.of()));
    }

    @Override
    public boolean putIf(String key, byte[] content, @Nullable String version) {
        return send("write", key, OUTDATED, () -> write(key, content, expecting(version), Map.of()))
                .isPresent();
    }

    private Object write(String key, byte[] content, BlobRequestConditions conditions, Map<String, String> metadata) {
        return blob(key)
                .uploadWithResponse(
                        new BlockBlobSimpleUploadOptions(BinaryData.fromBytes(content))
                                .setRequestConditions(conditions)
                                .setMetadata(metadata),
                        null,
                        Context.NONE);
    }

    @Override
    public void upload(String key, Path file) {
        send("upload", key, Set.of(), () -> write(key, file, new BlobRequestConditions(), Map.of()));
    }

    @Override
    public boolean uploadIf(String key, Path file, @Nullable String version, @Nullable String digest) {
        return send(
                        "upload",
                        key,
                        OUTDATED,
                        () -> write(key, file, expecting(version), digest == null ? Map.of() : Map.of(DIGEST, digest)))
                .isPresent();
    }

    /** Blocks that are never committed cannot be deleted. Azure discards them at the next commit, or after a week. */
    private Object write(String key, Path file, BlobRequestConditions conditions, Map<String, String> metadata) {
        if (FileParts.isOnePart(file)) {
            return parts.send(file, (_, content) -> write(key, content, conditions, metadata));
        }
        List<String> blocks = parts.send(file, (_, content) -> {
            String id = Base64.getEncoder()
                    .encodeToString(UUID.randomUUID().toString().getBytes(UTF_8));
            blob(key).stageBlock(id, BinaryData.fromBytes(content));
            return id;
        });
        return blob(key)
                .commitBlockListWithResponse(
                        new BlockBlobCommitBlockListOptions(blocks)
                                .setRequestConditions(conditions)
                                .setMetadata(metadata),
                        null,
                        Context.NONE);
    }

    @Override
    public Optional<Entry> find(String key) {
        return send("read", key, OUTDATED, () -> {
            BlobProperties found = blob(key).getProperties();
            return new Entry(
                    key,
                    found.getBlobSize(),
                    found.getETag().replace("\"", ""),
                    found.getLastModified().toInstant(),
                    found.getMetadata() == null ? null : found.getMetadata().get(DIGEST));
        });
    }

    @Override
    public Optional<byte[]> get(String key) {
        return content(key, new BlobRange(0), new BlobRequestConditions());
    }

    @Override
    public Optional<byte[]> read(Entry object, long offset, int length) {
        return content(object.key(), new BlobRange(offset, (long) length), expecting(object.version()));
    }

    private Optional<byte[]> content(String key, BlobRange range, BlobRequestConditions conditions) {
        return send("read", key, OUTDATED, () -> {
            ByteArrayOutputStream content = new ByteArrayOutputStream();
            long announced = blob(key)
                    .downloadStreamWithResponse(
                            content,
                            range,
                            new DownloadRetryOptions().setMaxRetryRequests(0),
                            conditions,
                            false,
                            null,
                            Context.NONE)
                    .getDeserializedHeaders()
                    .getContentLength();
            if (content.size() != announced) {
                throw new UncheckedIOException(
                        new EOFException(content.size() + " of " + announced + " bytes arrived"));
            }
            return content.toByteArray();
        });
    }

    @Override
    public Page list(String prefix, Depth depth, @Nullable String page) {
        ListBlobsOptions options = new ListBlobsOptions()
                .setPrefix(locator.root() + prefix)
                .setMaxResultsPerPage(PAGE)
                .setDetails(new BlobListDetails().setRetrieveMetadata(true));
        return send("list", prefix, Set.of(), () -> {
                    PagedResponse<BlobItem> found = (depth == Depth.CHILDREN
                                    ? container.listBlobsByHierarchy("/", options, null)
                                    : container.listBlobs(options, null))
                            .iterableByPage(page)
                            .iterator()
                            .next();
                    String next = found.getContinuationToken();
                    return new Page(
                            found.getValue().stream()
                                    .filter(item -> !isDirectory(item))
                                    .map(this::entry)
                                    .toList(),
                            next == null || next.isEmpty() ? null : next);
                })
                .orElseThrow();
    }

    /** A hierarchical namespace lists each directory as an empty blob too. */
    private static boolean isDirectory(BlobItem item) {
        return !Boolean.TRUE.equals(item.isPrefix())
                && item.getMetadata() != null
                && "true".equals(item.getMetadata().get("hdi_isfolder"));
    }

    private Entry entry(BlobItem item) {
        String key = locator.key(item.getName());
        BlobItemProperties found = item.getProperties();
        return Boolean.TRUE.equals(item.isPrefix())
                ? Entry.folder(key)
                : new Entry(
                        key,
                        found.getContentLength(),
                        found.getETag().replace("\"", ""),
                        found.getLastModified().toInstant(),
                        null);
    }

    @Override
    public void delete(List<String> keys) {
        Transfers.each(keys, new Step(), key -> delete(key, new BlobRequestConditions()));
    }

    @Override
    public void deleteIfUnchanged(Entry object) {
        delete(object.key(), expecting(object.version()));
    }

    private void delete(String key, BlobRequestConditions conditions) {
        send("delete", key, OUTDATED, () -> blob(key).deleteWithResponse(null, conditions, null, Context.NONE));
    }

    /** Empty after one of the expected errors. */
    private <T> Optional<T> send(String action, String key, Set<String> expected, Supplier<T> request) {
        RequestErrors errors = new RequestErrors(action, locator.url(key), ADVICE);
        try {
            return Optional.of(request.get());
        } catch (BlobStorageException answer) {
            int status = answer.getStatusCode();
            String code = answer.getErrorCode() == null || answer.getErrorCode().toString() == null
                    ? "HTTP " + status
                    : answer.getErrorCode().toString();
            if (expected.contains(code)) {
                return Optional.empty();
            }
            throw code.equals("ContainerNotFound")
                    ? errors.noBucket()
                    : errors.answered(code.equals("AuthenticationFailed") ? 401 : status, code);
        } catch (ClientAuthenticationException refused) {
            throw errors.noCredentials();
        } catch (RuntimeException failure) {
            throw errors.unanswered(failure);
        }
    }
}
