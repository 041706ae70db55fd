package dev.dvt.connectors.bucket;

import static java.util.stream.Collectors.toSet;

import dev.dvt.federation.connector.Step;
import dev.dvt.federation.store.Bucket.Entry;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;

/** Applies the manifests of the models that a folder or glob reaches into, from above or from within. */
record PublishedFiles(Shelf shelf, Records records, String connection, Step step) {
    /**
     * The wanted files, sorted by key. A model's are those that it had published at one moment, which the listing may lack.
     */
    List<Entry> among(Collection<Entry> listed, Predicate<String> wanted) {
        NavigableMap<String, Entry> files = new TreeMap<>();
        listed.stream().filter(file -> wanted.test(file.key())).forEach(file -> files.put(file.key(), file));
        List<String> folders = files.keySet().stream()
                .filter(Manifest::isPart)
                .map(PublishedFiles::modelFolder)
                .distinct()
                .toList();
        for (PartFolder folder : Transfers.map(folders, step, prefix -> PartFolder.read(shelf, prefix))) {
            String prefix = folder.prefix();
            Predicate<String> own = Manifest.isFileOf(
                    folder.manifest() == null
                            ? Keys.name(prefix)
                            : folder.manifest().provenance().relation());
            within(files, prefix)
                    .keySet()
                    .removeIf(key -> own.test(key) && modelFolder(key).equals(prefix));
            Set<String> outdated = outdatedEditions(prefix, files);
            outdated.forEach(files::remove);
            folder.table().filter(_ -> !outdated.contains(prefix)).stream()
                    .flatMap(manifest -> manifest.parts().stream())
                    .map(folder::file)
                    .filter(file -> wanted.test(file.key()))
                    .forEach(file -> files.put(file.key(), file));
        }
        return List.copyOf(files.values());
    }

    /** The nearest folder above the part that is no partition. */
    private static String modelFolder(String part) {
        String folder = Keys.folder(part);
        while (Keys.name(folder).contains("=")
                && !Manifest.isFileOf(Keys.name(folder)).test(part)) {
            folder = Keys.parent(folder);
        }
        return folder;
    }

    /** While a model changes between a folder and one file, both stand. Gives the keys of all but the newest. */
    private Set<String> outdatedEditions(String folder, NavigableMap<String, Entry> files) {
        String stem = Keys.parent(folder) + Keys.name(folder);
        if (within(files, stem + ".").keySet().stream()
                .noneMatch(key -> shelf.stem(key).equals(stem))) {
            return Set.of();
        }
        return Survey.of(shelf, records, Place.ofStem(connection, stem), step).editions().reversed().stream()
                .skip(1)
                .map(Edition::key)
                .collect(toSet());
    }

    private static Map<String, Entry> within(NavigableMap<String, Entry> files, String prefix) {
        return files.subMap(prefix, prefix + Character.MAX_VALUE);
    }
}
