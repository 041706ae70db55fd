package dev.dvt.federation.store;

import dev.dvt.federation.error.DvtException;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.security.DigestOutputStream;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.time.LocalDateTime;
import java.util.HexFormat;
import java.util.Map;
import java.util.SortedMap;
import java.util.zip.Deflater;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import java.util.zip.ZipOutputStream;

/** Many small files as the one file of a step, which a bucket moves in one request. */
public final class Archive {
    private static final String FILE = "files.zip";

    private Archive() {}

    /**
     * Packs the files under their names, and returns a digest that depends only on those and their contents.
     */
    public static String pack(SortedMap<String, Path> files, Path folder) {
        Path archive = folder.resolve(FILE);
        try {
            MessageDigest digest = MessageDigest.getInstance("SHA-256");
            try (ZipOutputStream zip = new ZipOutputStream(
                    new DigestOutputStream(new BufferedOutputStream(Files.newOutputStream(archive)), digest))) {
                zip.setLevel(Deflater.BEST_SPEED);
                for (Map.Entry<String, Path> file : files.entrySet()) {
                    ZipEntry entry = new ZipEntry(file.getKey());
                    entry.setTimeLocal(LocalDateTime.of(2000, 1, 1, 0, 0));
                    zip.putNextEntry(entry);
                    Files.copy(file.getValue(), zip);
                }
            }
            return HexFormat.of().formatHex(digest.digest(), 0, 16);
        } catch (IOException failure) {
            throw DvtException.storage("pack", archive, failure);
        } catch (NoSuchAlgorithmException impossible) {
            throw new IllegalStateException(impossible);
        }
    }

    public static void copy(Path fromFolder, Path toFolder) {
        try {
            Files.copy(fromFolder.resolve(FILE), toFolder.resolve(FILE));
        } catch (IOException failure) {
            throw DvtException.storage("copy", fromFolder.resolve(FILE), failure);
        }
    }

    /** Writes the files into the destination, over any of the same name. */
    public static void unpack(Path folder, Path destination) {
        Path root = destination.toAbsolutePath().normalize();
        try (ZipFile zip = new ZipFile(folder.resolve(FILE).toFile())) {
            for (ZipEntry entry : zip.stream().toList()) {
                Path file = root.resolve(entry.getName()).normalize();
                if (!file.startsWith(root)) {
                    throw new IOException("an entry lies outside the folder: " + entry.getName());
                }
                Files.createDirectories(file.getParent());
                try (InputStream content = zip.getInputStream(entry)) {
                    Files.copy(content, file, StandardCopyOption.REPLACE_EXISTING);
                }
            }
        } catch (IOException failure) {
            throw DvtException.storage("unpack files into", destination, failure);
        }
    }
}
