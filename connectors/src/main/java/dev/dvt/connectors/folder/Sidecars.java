package dev.dvt.connectors.folder;

import dev.dvt.connectors.files.FileCache;
import dev.dvt.connectors.files.Provenance;
import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.names.Naming;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.security.DigestOutputStream;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The provenance of files that cannot hold their own. A sidecar is named after its file's content and written first,
 * so the one rename that publishes the rows also decides which sidecar counts, and an edited file has none.
 */
final class Sidecars {
    private final FileCache<String> digests = new FileCache<>();

    Optional<Provenance> find(Path file) {
        try {
            if (all(file).isEmpty()) {
                return Optional.empty();
            }
            return Provenance.parse(Files.readString(path(file, digests.get(file, () -> digest(file)))));
        } catch (NoSuchFileException otherContent) {
            return Optional.empty();
        } catch (IOException failure) {
            throw DvtException.storage("read the record of", file, failure);
        }
    }

    /** Where the sidecar belongs once the file has content with this digest. */
    static Path path(Path file, String digest) {
        return file.resolveSibling(Folder.HIDDEN).resolve(prefix(file) + digest);
    }

    /** The sidecars of the file's present, earlier and intended contents. */
    static List<Path> all(Path file) throws IOException {
        String prefix = prefix(file);
        try (Stream<Path> entries = Files.list(file.resolveSibling(Folder.HIDDEN))) {
            return entries.filter(entry -> entry.getFileName().toString().startsWith(prefix))
                    .toList();
        } catch (NoSuchFileException nothingLanded) {
            return List.of();
        }
    }

    private static String prefix(Path file) {
        return Naming.hash(file.getFileName().toString()) + "_";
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
