package dev.dvt.connectors.bucket;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.dvt.connectors.files.FileCache;
import dev.dvt.connectors.files.FileFormat;
import dev.dvt.connectors.files.Provenance;
import dev.dvt.federation.connector.Step;
import dev.dvt.federation.duck.DuckSession;
import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.names.Naming;
import dev.dvt.federation.store.Bucket.Depth;
import dev.dvt.federation.store.Bucket.Entry;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.DigestOutputStream;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.List;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.TreeSet;

/**
 * Finds the provenance of files. One that cannot hold its own has a sidecar, which is named after the file's content
 * and written first. So the one write that publishes the rows also decides which sidecar counts, and an edited file has
 * none.
 */
final class Records {
    private final Shelf shelf;
    private final FileCache<String> digests = new FileCache<>();

    Records(Shelf shelf) {
        this.shelf = shelf;
    }

    /** Empty for a file that DVT did not write. */
    Optional<Provenance> find(Entry file, FileFormat format, Step step) {
        if (!format.embedsProvenance()) {
            return inSidecars(List.of(file), format, step).getFirst();
        }
        return Unchanged.reading(shelf, List.of(file), () -> {
            try (DuckSession session = shelf.duck().session(step)) {
                return format.provenance(new ParquetObject(shelf.local(), file, step).outline(), session);
            }
        });
    }

    /** One for each file. */
    List<Optional<Provenance>> inSidecars(List<Entry> files, FileFormat format, Step step) {
        List<String> folders = format.isWritable() && !format.embedsProvenance()
                ? files.stream().map(file -> folder(file.key())).distinct().toList()
                : List.of();
        NavigableSet<String> sidecars = new TreeSet<>();
        Transfers.map(folders, step, folder -> shelf.bucket().list(folder, Depth.CHILDREN))
                .forEach(sidecars::addAll);
        return Transfers.map(files, step, file -> {
            String prefix = prefix(file.key());
            return requireNonNullElse(sidecars.ceiling(prefix), "").startsWith(prefix)
                    ? inSidecar(file, step)
                    : Optional.empty();
        });
    }

    private Optional<Provenance> inSidecar(Entry file, Step step) {
        String digest = Unchanged.require(shelf, file).digest();
        if (digest == null) {
            Path content = shelf.local().fetch(file, step);
            digest = Unchanged.reading(shelf, List.of(file), () -> digests.get(content, () -> digest(content)));
        }
        Optional<byte[]> sidecar = shelf.bucket().get(sidecar(file.key(), digest));
        // A rebuild removes the old sidecar, whose absence must not pass for an edit.
        Unchanged.require(shelf, file);
        return sidecar.flatMap(text -> Provenance.parse(new String(text, UTF_8)));
    }

    /** Where the sidecar belongs once the file has content with this digest. */
    static String sidecar(String file, String digest) {
        return prefix(file) + digest;
    }

    /** The sidecars of the present, earlier and intended contents of a stem's files. */
    List<Entry> sidecars(Place place) {
        List<String> prefixes = shelf.formats().stream()
                .filter(FileFormat::isWritable)
                .map(format -> prefix(place.file(format)))
                .toList();
        return shelf.bucket().entries(folder(place.stem()), Depth.CHILDREN).stream()
                .filter(entry -> prefixes.stream().anyMatch(entry.key()::startsWith))
                .toList();
    }

    private static String folder(String file) {
        return Keys.folder(file) + LocalObjects.HIDDEN + "/";
    }

    private static String prefix(String file) {
        return folder(file) + Naming.hash(Keys.name(file)) + "_";
    }

    static String digest(Path file) {
        try (DigestOutputStream digest =
                new DigestOutputStream(OutputStream.nullOutputStream(), MessageDigest.getInstance("SHA-256"))) {
            Files.copy(file, digest);
            return HexFormat.of().formatHex(digest.getMessageDigest().digest());
        } catch (IOException failure) {
            throw DvtException.storage("read", file, failure);
        } catch (NoSuchAlgorithmException impossible) {
            throw new IllegalStateException(impossible);
        }
    }
}
