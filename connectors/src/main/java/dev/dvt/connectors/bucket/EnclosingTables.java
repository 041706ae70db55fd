package dev.dvt.connectors.bucket;

import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.error.ErrorCode;
import dev.dvt.federation.store.Bucket.Depth;
import dev.dvt.federation.store.Bucket.Entry;
import java.util.Collection;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Keeps a folder or glob out of the tables that keep a log, whose files hold rows that they have deleted. */
record EnclosingTables(Shelf shelf) {
    /** @param sign matches a key that shows a table, with the table's folder as its first group */
    private record Log(String format, String folder, Pattern sign, String hint) {}

    private static final List<Log> LOGS = List.of(
            new Log(
                    "Delta",
                    "_delta_log/",
                    Pattern.compile("(|.*/)_delta_log/.*"),
                    "name the table's own folder, with no wildcard"),
            new Log(
                    "Iceberg",
                    "metadata/",
                    Pattern.compile("(|.*/)metadata/(v\\d+|\\d+-[\\p{XDigit}-]{36})(\\.gz)?\\.metadata\\.json(\\.gz)?"),
                    "read the table through its catalog, with an output of type iceberg"));

    private static final Pattern DATA = Pattern.compile("(?i).*\\.(parquet|avro|orc)");

    /**
     * Fails if one of the files belongs to such a table.
     *
     * @param listed what lies below the start. The folders above it are asked
     */
    void refuse(String source, String start, Collection<Entry> listed, List<Entry> files) {
        List<String> data = files.stream()
                .map(Entry::key)
                .filter(key -> DATA.matcher(key).matches() && !Manifest.isPart(key))
                .toList();
        if (data.isEmpty()) {
            return;
        }
        for (Log log : LOGS) {
            Stream.concat(listed.stream().map(Entry::key), logsAbove(start, log))
                    .filter(key -> key.contains(log.folder()))
                    .map(log.sign()::matcher)
                    .filter(Matcher::matches)
                    .map(sign -> sign.group(1))
                    .distinct()
                    .filter(table -> data.stream()
                            .anyMatch(file -> file.startsWith(table) && !file.startsWith(table + log.folder())))
                    .findFirst()
                    .ifPresent(table -> {
                        throw new DvtException(
                                ErrorCode.NOT_SUPPORTED,
                                "Cannot read " + source + " as plain files, they belong to the " + log.format()
                                        + " table: " + shelf.local().url(table),
                                log.hint());
                    });
        }
    }

    private Stream<String> logsAbove(String start, Log log) {
        return Stream.concat(Stream.iterate(start, folder -> !folder.isEmpty(), Keys::parent), Stream.of(""))
                .flatMap(folder -> keys(folder + log.folder()).stream());
    }

    /** A login may be allowed no more than the source's own folder. */
    private List<String> keys(String folder) {
        try {
            return shelf.bucket().list(folder, Depth.CHILDREN);
        } catch (DvtException failure) {
            if (failure.code() == ErrorCode.PERMISSION_DENIED) {
                return List.of();
            }
            throw failure;
        }
    }
}
