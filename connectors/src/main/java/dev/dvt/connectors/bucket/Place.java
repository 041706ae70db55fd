package dev.dvt.connectors.bucket;

import static java.util.Objects.requireNonNullElse;

import dev.dvt.connectors.files.FileFormat;
import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.error.ErrorCode;
import dev.dvt.federation.names.Address;
import dev.dvt.federation.names.Naming;
import dev.dvt.federation.names.Relation;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Where a model lands, and as what.
 *
 * @param stem the key of its file without the extension, and of its folder without the slash
 * @param format as the model or the output spells it
 * @param inParts whether it is a folder of files, unless the format is a {@link TableFormat}
 */
record Place(Address address, String stem, String format, boolean inParts) {
    private static final Pattern PART = Pattern.compile("[\\p{L}\\p{N}_][\\p{L}\\p{M}\\p{N}_ .=-]*");

    static Place of(Address address, Shelf shelf) {
        String name = address.relation().name();
        Naming.requirePlain(name);
        Address.Filing filing = requireNonNullElse(address.filing(), new Address.Filing(null, List.of(), false));
        String given = requireNonNullElse(filing.path(), "");
        String path = Keys.normalize(given)
                .orElseThrow(() -> invalid(
                        address,
                        "its path leads out of the output: " + given,
                        "give a path within the output's prefix"));
        if (!path.isEmpty() && !Stream.of(path.split("/", -1)).allMatch(PART.asMatchPredicate())) {
            throw invalid(
                    address,
                    "its path is no plain name of a file or folder: " + given,
                    "give a relative path of letters, digits and _ . = -");
        }
        if (!filing.namesFile()) {
            return new Place(
                    address,
                    Keys.asFolder(path) + name,
                    requireNonNullElse(address.format(), shelf.defaultFormat()),
                    filing.appended() || !filing.partitionBy().isEmpty());
        }
        String format = shelf.formatOf(path)
                .map(FileFormat::name)
                .orElseThrow(() -> invalid(
                        address,
                        "its path has the extension of no format: " + given,
                        "correct it, or end a folder's name in a slash"));
        if (!path.endsWith(format)
                || (address.format() != null && !address.format().equalsIgnoreCase(format))) {
            throw invalid(
                    address,
                    "its path does not end in its format: " + given,
                    "end the path in ." + requireNonNullElse(address.format(), format) + ", or give only its folder");
        }
        if (!filing.partitionBy().isEmpty()) {
            throw invalid(
                    address,
                    "partition_by needs a folder, and its path is one file: " + given,
                    "give only the folder as path");
        }
        return new Place(address, shelf.stem(path), format, false);
    }

    /** Of the model that a folder or file of this stem is named after, in whatever format. */
    static Place ofStem(String connection, String stem) {
        return new Place(new Address(connection, new Relation(null, null, Keys.name(stem))), stem, "", false);
    }

    static DvtException invalid(Address address, String reason, String hint) {
        return new DvtException(ErrorCode.INVALID_MODEL_SETTING, "Cannot land " + address + ", " + reason, hint);
    }

    String name() {
        return address.relation().name();
    }

    String folder() {
        return stem + "/";
    }

    /** A folder bears its model's name, so that beside a file of another name is not this model's. */
    boolean ownsFolder() {
        return Keys.name(stem).equals(name());
    }

    String file(FileFormat of) {
        return stem + "." + of.name();
    }

    FileFormat fileFormat(Shelf shelf) {
        return shelf.format(format)
                .filter(FileFormat::isWritable)
                .orElseThrow(() -> new DvtException(
                        ErrorCode.NOT_SUPPORTED,
                        "Cannot land " + address + ", DVT does not write the format: " + format,
                        "set format to " + shelf.names(FileFormat::isWritable)));
    }
}
