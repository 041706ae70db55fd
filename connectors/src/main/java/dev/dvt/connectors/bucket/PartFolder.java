package dev.dvt.connectors.bucket;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.dvt.federation.store.Bucket.Depth;
import dev.dvt.federation.store.Bucket.Entry;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A folder as it stood at one moment, with its manifest if it has one.
 *
 * @param manifestFile null where the manifest is
 * @param manifest without the parts whose files someone has deleted
 * @param files all objects below the folder, by key
 * @param lost the keys of those parts
 */
record PartFolder(
        String prefix,
        @Nullable Entry manifestFile,
        @Nullable Manifest manifest,
        Map<String, Entry> files,
        List<String> lost) {
    static PartFolder absent(String prefix) {
        return new PartFolder(prefix, null, null, Map.of(), List.of());
    }

    /** Fails as {@link Unchanged#changed} if a load was published meanwhile. */
    static PartFolder read(Shelf shelf, String prefix) {
        String key = prefix + Manifest.KEY;
        Optional<Entry> before = shelf.bucket().find(key);
        Map<String, Entry> files = new LinkedHashMap<>();
        shelf.entries(prefix, Depth.ALL).forEach(file -> files.put(file.key(), file));
        if (before.isEmpty()) {
            return new PartFolder(prefix, null, null, files, List.of());
        }
        byte[] content = shelf.bucket()
                .get(key)
                .orElseThrow(() -> Unchanged.changed(shelf.local().url(key)));
        Unchanged.require(shelf, before.get());
        Manifest whole = Manifest.parse(content, shelf.local().url(key));
        List<Manifest.Part> present = whole.parts().stream()
                .filter(part -> files.containsKey(prefix + part.file()))
                .toList();
        List<String> lost = whole.parts().stream()
                .map(part -> prefix + part.file())
                .filter(file -> !files.containsKey(file))
                .toList();
        return new PartFolder(
                prefix,
                before.get(),
                new Manifest(whole.provenance(), whole.format(), whole.partitionBy(), present, whole.obsolete()),
                files,
                lost);
    }

    /** The manifest, unless all its files are gone. */
    Optional<Manifest> table() {
        return Optional.ofNullable(manifest).filter(found -> !found.parts().isEmpty());
    }

    Entry file(Manifest.Part part) {
        return requireNonNull(files.get(prefix + part.file()));
    }

    /** The keys of the table's files. */
    Set<String> published() {
        return table().stream()
                .flatMap(found -> found.parts().stream())
                .map(part -> prefix + part.file())
                .collect(toSet());
    }

    /** The keys of all files but the obsolete. Those that are not published may be a rival's, on their way. */
    Set<String> unlessObsolete() {
        Set<String> keys = new HashSet<>(files.keySet());
        table().ifPresent(found -> found.obsolete().forEach(file -> keys.remove(prefix + file)));
        return keys;
    }

    /** The keys of the files that loads of the model have written, published or not. A namesake below it keeps its own. */
    List<String> writtenFor(String model) {
        Predicate<String> own = Manifest.isFileOf(model);
        return files.keySet().stream()
                .filter(own)
                .filter(key -> Stream.of(
                                Keys.folder(key.substring(prefix.length())).split("/", -1))
                        .allMatch(folder -> folder.isEmpty() || folder.contains("=")))
                .toList();
    }
}
