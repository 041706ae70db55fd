package dev.dvt.connectors.bucket;

import static java.util.stream.Collectors.joining;

import dev.dvt.connectors.files.FileFormat;
import dev.dvt.federation.duck.Duck;
import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.error.ErrorCode;
import dev.dvt.federation.names.Address;
import dev.dvt.federation.store.Bucket;
import dev.dvt.federation.store.Bucket.Depth;
import dev.dvt.federation.store.Bucket.Entry;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** An output's bucket, and the formats of the tables in it. */
record Shelf(
        Bucket bucket,
        LocalObjects local,
        Duck duck,
        List<FileFormat> formats,
        List<TableFormat> tableFormats,
        String defaultFormat) {
    Optional<FileFormat> format(String name) {
        return formats.stream()
                .filter(format -> format.name().equalsIgnoreCase(name))
                .findFirst();
    }

    Optional<TableFormat> tableFormat(String name) {
        return tableFormats.stream()
                .filter(format -> format.name().equalsIgnoreCase(name))
                .findFirst();
    }

    /** By the file's extension, in any case. */
    Optional<FileFormat> formatOf(String key) {
        String lower = key.toLowerCase(Locale.ROOT);
        return formats.stream()
                .filter(format -> lower.endsWith("." + format.name()))
                .findFirst();
    }

    /** The key without the extension of its format, if it has one. */
    String stem(String key) {
        return formatOf(key)
                .map(format -> key.substring(0, key.length() - format.name().length() - 1))
                .orElse(key);
    }

    /** The formats whose marker the folder holds. */
    List<TableFormat> tableFormatsAt(String folder) {
        return tableFormats.stream()
                .filter(format -> !isEmpty(folder + format.marker() + "/"))
                .toList();
    }

    boolean isEmpty(String folder) {
        Bucket.Page page = bucket.list(folder, Depth.CHILDREN, null);
        while (page.entries().isEmpty() && page.next() != null) {
            page = bucket.list(folder, Depth.CHILDREN, page.next());
        }
        return page.entries().isEmpty();
    }

    TableFolder tableFolder(Address address, String folder) {
        return new TableFolder(address, bucket, folder, local, duck);
    }

    /** Sorted by key. */
    List<Entry> entries(String prefix, Depth depth) {
        return bucket.entries(prefix, depth).stream()
                .sorted(Comparator.comparing(Entry::key))
                .toList();
    }

    DvtException unsupported(Address address, String culprit) {
        return new DvtException(
                ErrorCode.NOT_SUPPORTED,
                "Cannot use " + address.relation().name() + " on " + address.connection()
                        + ", DVT does not read the format of: " + culprit,
                "use " + names(_ -> true) + "; a glob in a source's identifier leaves other files out");
    }

    String names(Predicate<FileFormat> wanted) {
        return Stream.concat(
                        formats.stream().filter(wanted).map(FileFormat::name).filter(name -> !name.contains(".")),
                        tableFormats.stream().map(TableFormat::name))
                .collect(joining(", ", "", ", or a text format with .gz or .zst"));
    }
}
