package dev.dvt.project;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.dvt.federation.error.DvtException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.DirectoryStream;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;

/** File operations whose failures are coded errors. */
final class Disk {
    interface Action {
        void run() throws IOException;
    }

    private Disk() {}

    static void attempt(String verb, Path path, Action action) {
        try {
            action.run();
        } catch (IOException failure) {
            throw DvtException.storage(verb, path, failure);
        }
    }

    static byte[] read(Path file) {
        try {
            return Files.readAllBytes(file);
        } catch (IOException failure) {
            throw DvtException.storage("read", file, failure);
        }
    }

    static String readText(Path file) {
        return new String(read(file), UTF_8);
    }

    static void write(Path file, String text) {
        write(file, text.getBytes(UTF_8));
    }

    /** A reader, or a kill, finds the old content or the whole new one. */
    static void write(Path file, byte[] content) {
        Path partial = file.resolveSibling(".dvt-" + randomName());
        attempt("write", file, () -> {
            createParent(file);
            try {
                Files.write(partial, content);
                Files.move(partial, file, StandardCopyOption.ATOMIC_MOVE);
            } finally {
                Files.deleteIfExists(partial);
            }
        });
    }

    static void createParent(Path file) throws IOException {
        Path parent = Objects.requireNonNull(file.getParent());
        if (!Files.isDirectory(parent)) {
            Files.createDirectories(parent);
        }
    }

    static String randomName() {
        return Long.toHexString(ThreadLocalRandom.current().nextLong());
    }

    /** The folder's entries in order; none if there is no such folder. */
    static List<Path> list(Path directory) {
        List<Path> entries = new ArrayList<>();
        if (Files.isDirectory(directory)) {
            attempt("list", directory, () -> {
                try (DirectoryStream<Path> stream = Files.newDirectoryStream(directory)) {
                    stream.forEach(entries::add);
                }
            });
        }
        entries.sort(null);
        return entries;
    }

    /** Everything under a folder but its subfolders. As in dbt, only the folder itself may be reached by a link. */
    static List<Path> walk(Path directory) {
        List<Path> files = new ArrayList<>();
        if (Files.isDirectory(directory)) {
            Path start = directory.resolve(".");
            attempt(
                    "list",
                    directory,
                    () -> Files.walkFileTree(start, new SimpleFileVisitor<>() {
                        @Override
                        public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) {
                            files.add(file.normalize());
                            return FileVisitResult.CONTINUE;
                        }

                        @Override
                        public FileVisitResult visitFileFailed(Path file, IOException failure) throws IOException {
                            if (failure instanceof NoSuchFileException) {
                                return FileVisitResult.CONTINUE;
                            }
                            throw failure;
                        }
                    }));
        }
        return files;
    }

    /** Follows no link. */
    static void deleteTree(Path path) {
        if (Files.isDirectory(path, LinkOption.NOFOLLOW_LINKS)) {
            list(path).forEach(Disk::deleteTree);
        }
        attempt("delete", path, () -> Files.deleteIfExists(path));
    }

    static Optional<Path> findUpwards(Path start, String name) {
        for (Path directory = start; directory != null; directory = directory.getParent()) {
            if (Files.isRegularFile(directory.resolve(name))) {
                return Optional.of(directory.resolve(name));
            }
        }
        return Optional.empty();
    }

    static String resource(String name) {
        try (InputStream stream = Objects.requireNonNull(Disk.class.getResourceAsStream(name), name)) {
            return new String(stream.readAllBytes(), UTF_8);
        } catch (IOException failure) {
            throw DvtException.storage("read", Path.of(name), failure);
        }
    }
}
