package dev.dvt.federation.store;

import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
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
        if (!Files.exists(top)) {
            return;
        }
        try (Stream<Path> paths = Files.walk(top)) {
            for (Path path : paths.sorted(Comparator.reverseOrder()).toList()) {
                Files.deleteIfExists(path);
            }
        } catch (IOException | UncheckedIOException failure) {
            LoggerFactory.getLogger(LocalFiles.class).debug("Cannot remove {}", top, failure);
        }
    }
}
