package dev.dvt.federation.store;

import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.error.ErrorCode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Gatherers;
import java.util.stream.Stream;

/**
 * What one attempt at a step left in a bucket. The winner's is stored as the step's mark.
 *
 * @param result what the work returned, as JSON
 * @param folders by relative name, like the files, since a bucket keeps no empty folder
 */
record Attempt(String id, String result, List<String> folders, List<String> files) {
    private static final int TRANSFERS = 4;

    static Attempt of(String id, String result, Path folder) {
        try (Stream<Path> walk = Files.walk(folder)) {
            List<Path> paths = walk.skip(1).toList();
            Function<Path, String> name = path -> folder.relativize(path).toString();
            return new Attempt(
                    id,
                    result,
                    paths.stream().filter(Files::isDirectory).map(name).toList(),
                    paths.stream().filter(Files::isRegularFile).map(name).toList());
        } catch (IOException failure) {
            throw DvtException.storage("list", folder, failure);
        }
    }

    /** Where all attempts at a step lie: beside its key under a hidden name, so that no listing shows them. */
    static String prefixOfAll(String key) {
        int name = key.lastIndexOf('/') + 1;
        return key.substring(0, name) + "." + key.substring(name) + "/";
    }

    List<String> objects(String key) {
        return files.stream().map(file -> prefix(key) + file).toList();
    }

    void upload(Bucket bucket, String key, Path folder) {
        transferAll(file -> {
            bucket.upload(prefix(key) + file, folder.resolve(file));
            return true;
        });
    }

    boolean isWhole(Bucket bucket, String key) {
        return files.isEmpty()
                || Set.copyOf(bucket.list(prefix(key), Bucket.Depth.ALL)).containsAll(objects(key));
    }

    /** Returns false if a file is gone. */
    boolean download(Bucket bucket, String key, Path folder) {
        try {
            Files.createDirectories(folder);
            for (String name : folders) {
                Files.createDirectories(inside(folder, name));
            }
        } catch (IOException failure) {
            throw DvtException.storage("create", folder, failure);
        }
        return transferAll(file -> bucket.download(prefix(key) + file, inside(folder, file)));
    }

    private String prefix(String key) {
        return prefixOfAll(key) + id + "/";
    }

    private boolean transferAll(Function<String, Boolean> transfer) {
        return !files.stream()
                .gather(Gatherers.mapConcurrent(TRANSFERS, transfer))
                .toList()
                .contains(false);
    }

    private static Path inside(Path folder, String name) {
        Path path = folder.resolve(name);
        if (!path.normalize().startsWith(folder.normalize())) {
            throw new DvtException(
                    ErrorCode.MALFORMED_FILE,
                    "Cannot fetch a step's file, its name leads out of the step's folder: " + name,
                    "let nothing but DVT write to the store, and start a new run");
        }
        return path;
    }
}
