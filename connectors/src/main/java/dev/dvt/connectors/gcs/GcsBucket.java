package dev.dvt.connectors.gcs;

import com.google.api.client.http.AbstractInputStreamContent;
import com.google.api.client.http.ByteArrayContent;
import com.google.api.client.http.FileContent;
import com.google.api.client.http.HttpResponseException;
import com.google.api.client.http.javanet.NetHttpTransport;
import com.google.api.client.json.gson.GsonFactory;
import com.google.api.services.storage.Storage;
import com.google.api.services.storage.model.StorageObject;
import dev.dvt.connectors.bucket.FileParts;
import dev.dvt.connectors.bucket.Locator;
import dev.dvt.connectors.bucket.RequestErrors;
import dev.dvt.connectors.bucket.Transfers;
import dev.dvt.federation.connector.Step;
import dev.dvt.federation.store.Bucket;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import java.util.zip.CRC32C;
import java.util.zip.CheckedInputStream;
import org.jspecify.annotations.Nullable;

/** A prefix in a bucket of Google Cloud Storage. An object's version is its generation. */
public final class GcsBucket implements Bucket {
    public static final String SCHEME = "gs://";

    private static final RequestErrors.Advice ADVICE = new RequestErrors.Advice(
            "set the output's keyfile or GOOGLE_APPLICATION_CREDENTIALS, or run gcloud auth application-default login",
            "grant the role Storage Object User on the bucket",
            "check the output's endpoint, or STORAGE_EMULATOR_HOST");
    private static final String BINARY = "application/octet-stream";
    private static final int NOT_FOUND = 404;
    private static final int OUTDATED = 412;

    private interface Request<T> {
        T send() throws IOException;
    }

    private final Storage.Objects objects;
    private final Locator locator;

    private GcsBucket(Storage.Objects objects, Locator locator) {
        this.objects = objects;
        this.locator = locator;
    }

    /** Sends no request yet. The location is {@code gs://bucket}, with or without a prefix. */
    public static Bucket open(String location, Map<String, String> environment) {
        return open(Locator.parse(SCHEME, location), emulator(environment), Optional.empty());
    }

    static Optional<String> emulator(Map<String, String> environment) {
        return Locator.endpoint(environment, "STORAGE_EMULATOR_HOST");
    }

    /** The machine's own credentials never go to an endpoint without TLS. */
    static Bucket open(Locator locator, Optional<String> endpoint, Optional<Path> keyfile) {
        GcsRequests requests = new GcsRequests(
                new RequestErrors("sign in", locator.location(), ADVICE),
                keyfile.orElse(null),
                endpoint.filter(url -> url.startsWith("http:")).isPresent());
        Storage.Builder builder = new Storage.Builder(
                        new NetHttpTransport(), GsonFactory.getDefaultInstance(), requests)
                .setApplicationName("dvt");
        endpoint.map(url -> url.replaceFirst("/storage/v1/?$", "")).ifPresent(builder::setRootUrl);
        return new GcsBucket(builder.build().objects(), locator);
    }

    @Override
    public String location() {
        return locator.location();
    }

    @Override
    public void put(String key, byte[] content) {
        insert(key, new ByteArrayContent(BINARY, content), true, null, null);
    }

    @Override
    public boolean putIf(String key, byte[] content, @Nullable String version) {
        return insert(key, new ByteArrayContent(BINARY, content), true, generation(version), null);
    }

    @Override
    public void upload(String key, Path file) {
        insert(key, new FileContent(BINARY, file.toFile()), FileParts.isOnePart(file), null, null);
    }

    @Override
    public boolean uploadIf(String key, Path file, @Nullable String version, @Nullable String digest) {
        return insert(
                key, new FileContent(BINARY, file.toFile()), FileParts.isOnePart(file), generation(version), digest);
    }

    /** Generation 0 stands for no object. */
    private static long generation(@Nullable String version) {
        return version == null ? 0 : Long.parseLong(version);
    }

    /**
     * A large object goes in a resumable upload, of which nothing shows or is billed unless it ends. The checksum makes
     * the server refuse one that was resumed at the wrong byte.
     */
    private boolean insert(
            String key,
            AbstractInputStreamContent content,
            boolean small,
            @Nullable Long generation,
            @Nullable String digest) {
        StorageObject object = new StorageObject()
                .setName(locator.root() + key)
                .setMetadata(digest == null ? null : Map.of(DIGEST, digest));
        return send("write", key, Set.of(OUTDATED), () -> {
                    object.setCrc32c(checksum(content));
                    Storage.Objects.Insert insert =
                            objects.insert(locator.bucket(), object, content).setIfGenerationMatch(generation);
                    insert.setDisableGZipContent(true);
                    insert.getMediaHttpUploader().setDirectUploadEnabled(small).setProgressListener(new Stalls());
                    return insert.execute();
                })
                .isPresent();
    }

    private static String checksum(AbstractInputStreamContent content) throws IOException {
        try (CheckedInputStream bytes = new CheckedInputStream(content.getInputStream(), new CRC32C())) {
            bytes.transferTo(OutputStream.nullOutputStream());
            return Base64.getEncoder()
                    .encodeToString(ByteBuffer.allocate(Integer.BYTES)
                            .putInt((int) bytes.getChecksum().getValue())
                            .array());
        }
    }

    @Override
    public Optional<Entry> find(String key) {
        return send("read", key, Set.of(NOT_FOUND), () -> {
            StorageObject object =
                    objects.get(locator.bucket(), locator.root() + key).execute();
            return entry(
                    object,
                    object.getMetadata() == null ? null : object.getMetadata().get(DIGEST));
        });
    }

    private Entry entry(StorageObject object, @Nullable String digest) {
        return new Entry(
                locator.key(object.getName()),
                object.getSize() == null ? 0 : object.getSize().longValue(),
                object.getGeneration().toString(),
                Instant.ofEpochMilli(object.getTimeCreated().getValue()),
                digest);
    }

    @Override
    public Optional<byte[]> get(String key) {
        return send("read", key, Set.of(NOT_FOUND), () -> content(objects.get(locator.bucket(), locator.root() + key)));
    }

    @Override
    public Optional<byte[]> read(Entry object, long offset, int length) {
        return send("read", object.key(), Set.of(NOT_FOUND), () -> {
            Storage.Objects.Get get = objects.get(locator.bucket(), locator.root() + object.key())
                    .setGeneration(generation(object.version()));
            get.getRequestHeaders().setRange("bytes=" + offset + "-" + (offset + length - 1));
            byte[] content = content(get);
            if (content.length != length) {
                throw new EOFException(content.length + " of " + length + " bytes arrived");
            }
            return content;
        });
    }

    /** The stored bytes, even of an object that is marked as gzip. The library checks that all of them arrive. */
    private static byte[] content(Storage.Objects.Get get) throws IOException {
        get.setReturnRawInputStream(true);
        try (InputStream body = get.executeMedia().getContent()) {
            return body == null ? new byte[0] : body.readAllBytes();
        }
    }

    @Override
    public Page list(String prefix, Depth depth, @Nullable String page) {
        return send("list", prefix, Set.of(), () -> {
                    com.google.api.services.storage.model.Objects found = objects.list(locator.bucket())
                            .setPrefix(locator.root() + prefix)
                            .setDelimiter(depth == Depth.CHILDREN ? "/" : null)
                            .setMaxResults(1000L)
                            .setPageToken(page)
                            .execute();
                    return new Page(
                            Stream.concat(
                                            Stream.ofNullable(found.getItems())
                                                    .flatMap(List::stream)
                                                    .map(object -> entry(object, null)),
                                            Stream.ofNullable(found.getPrefixes())
                                                    .flatMap(List::stream)
                                                    .map(folder -> Entry.folder(locator.key(folder))))
                                    .toList(),
                            found.getNextPageToken());
                })
                .orElseThrow();
    }

    @Override
    public void delete(List<String> keys) {
        Transfers.each(keys, new Step(), key -> delete(key, null));
    }

    @Override
    public void deleteIfUnchanged(Entry object) {
        if (find(object.key())
                .filter(now -> now.version().equals(object.version()))
                .isPresent()) {
            delete(object.key(), generation(object.version()));
        }
    }

    private void delete(String key, @Nullable Long generation) {
        send(
                "delete",
                key,
                Set.of(NOT_FOUND, OUTDATED),
                () -> objects.delete(locator.bucket(), locator.root() + key)
                        .setIfGenerationMatch(generation)
                        .execute());
    }

    /** Empty after one of the expected statuses. */
    private <T> Optional<T> send(String action, String key, Set<Integer> expected, Request<T> request) {
        RequestErrors errors = new RequestErrors(action, locator.url(key), ADVICE);
        try {
            return Optional.ofNullable(request.send());
        } catch (HttpResponseException answer) {
            int status = answer.getStatusCode();
            if (expected.contains(status)
                    && !String.valueOf(answer.getContent()).contains("bucket does not exist")) {
                return Optional.empty();
            }
            throw status == NOT_FOUND ? errors.noBucket() : errors.answered(status, "HTTP " + status);
        } catch (IOException | RuntimeException failure) {
            throw errors.unanswered(failure);
        }
    }
}
