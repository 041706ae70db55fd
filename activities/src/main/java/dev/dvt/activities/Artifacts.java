package dev.dvt.activities;

import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.store.Archive;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.Stream;

/** Carries a submitted run's {@code target/} files from the workers that write them to the console that follows it. */
public record Artifacts(RunLedger ledger) {
    /** Stores the folder as it now stands. Later uploads win where they hold the same file. */
    void upload(Path targetDirectory) {
        SortedMap<String, Path> files = new TreeMap<>();
        if (Files.isDirectory(targetDirectory)) {
            try (Stream<Path> paths = Files.walk(targetDirectory)) {
                // The parser's cache names the worker's folders, and is of no use elsewhere.
                paths.filter(file -> Files.isRegularFile(file) && !file.endsWith("partial_parse.msgpack"))
                        .forEach(file ->
                                files.put(targetDirectory.relativize(file).toString(), file));
            } catch (IOException failure) {
                throw DvtException.storage("read", targetDirectory, failure);
            }
        }
        String name = String.format(
                Locale.ROOT,
                "%06d-%s",
                ledger.store().list(ledger.key("artifacts")).size(),
                UUID.randomUUID());
        ledger.store().once(ledger.key("artifacts/" + name), String.class, folder -> Archive.pack(files, folder));
    }

    public void download(Path targetDirectory) {
        for (String key : ledger.store().list(ledger.key("artifacts"))) {
            if (ledger.store().mark(key, String.class).isPresent()) {
                Archive.unpack(ledger.store().files(key), targetDirectory);
            }
        }
    }
}
