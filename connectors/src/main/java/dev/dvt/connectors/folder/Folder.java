package dev.dvt.connectors.folder;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.dvt.connectors.files.FileFormat;
import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.error.ErrorCode;
import dev.dvt.federation.names.Address;
import dev.dvt.federation.names.Naming;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/**
 * An output's files.
 *
 * @param root its path and prefix together
 */
record Folder(Path root, List<FileFormat> formats, String defaultFormat) {
    /** Holds staged files, sidecars and the lock, none with the extension of a data file. */
    static final String HIDDEN = ".dvt_loads";

    /** In lower case; empty if the file has none. */
    static String extension(Path file) {
        String name = file.getFileName().toString();
        int dot = name.lastIndexOf('.');
        return dot < 0 ? "" : name.substring(dot + 1).toLowerCase(Locale.ROOT);
    }

    Optional<FileFormat> findFormat(String name) {
        return formats.stream()
                .filter(format -> format.name().equalsIgnoreCase(name))
                .findFirst();
    }

    /** The format that a model lands in. */
    FileFormat format(Address address) {
        String name = requireNonNullElse(address.format(), defaultFormat);
        return findFormat(name)
                .filter(FileFormat::isWritable)
                .orElseThrow(() -> new DvtException(
                        ErrorCode.NOT_SUPPORTED,
                        "Cannot land " + address + ", a folder does not write the format: " + name,
                        "set format to "
                                + formats.stream()
                                        .filter(FileFormat::isWritable)
                                        .map(FileFormat::name)
                                        .collect(joining(" or "))));
    }

    Path landedFile(Address address, FileFormat format) {
        Naming.requirePlain(address.relation().name());
        return root.resolve(address.relation().name() + "." + format.name());
    }

    DvtException unsupported(Address address, Object culprit) {
        return new DvtException(
                ErrorCode.NOT_SUPPORTED,
                "Cannot use " + address.relation().name() + " on " + address.connection()
                        + ", a folder does not take the format of: " + culprit,
                "use " + formats.stream().map(FileFormat::name).collect(joining(", "))
                        + "; a glob in a source's identifier leaves other files out");
    }
}
