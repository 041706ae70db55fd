package dev.dvt.federation.store;

import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.slf4j.LoggerFactory;

public final class LocalFiles {
    private LocalFiles() {}

    /** Empty for anything but a folder that can be read. */
    public static List<Path> children(Path folder) {
        return Stream.of(requireNonNullElse(folder.toFile().list(), new String[0]))
                .map(folder::resolve)
                .toList();
    }

    /** Removes a file or a whole folder, as far as it can. Links are not followed. */
    public static void deleteTree(Path top) {
        try {
            if (Files.isDirectory(top, LinkOption.NOFOLLOW_LINKS)) {
                try (DirectoryStream<Path> children = Files.newDirectoryStream(top)) {
                    children.forEach(LocalFiles::deleteTree);
                }
            } else if (!Files.exists(top, LinkOption.NOFOLLOW_LINKS)) {
                return;
            }
            Files.delete(top);
        } catch (IOException | DirectoryIteratorException failure) {
            LoggerFactory.getLogger(LocalFiles.class).debug("Cannot remove {}", top, failure);
        }
    }

    /** With its parents. {@link Files#createDirectories} alone works by exceptions, which cost more than the folder. */
    public static void createFolder(Path folder) throws IOException {
        if (!Files.isDirectory(folder) && !folder.toFile().mkdirs()) {
            Files.createDirectories(folder);
        }
    }
}
