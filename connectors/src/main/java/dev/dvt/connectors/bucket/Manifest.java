package dev.dvt.connectors.bucket;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.dvt.connectors.files.FileFormat;
import dev.dvt.connectors.files.Provenance;
import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.error.ErrorCode;
import dev.dvt.federation.names.Naming;
import dev.dvt.federation.types.Column;
import java.io.IOException;
import java.util.List;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Says which files of its folder make up a partitioned or appended model. Replacing it publishes them all at once.
 *
 * @param obsolete the files that its load is to delete, for a retry of one that died before it could
 */
record Manifest(
        Provenance provenance, String format, List<String> partitionBy, List<Part> parts, List<String> obsolete) {
    /**
     * @param file its key within the folder
     * @param values those of the partition columns, which the file lacks, in DuckDB's text
     */
    record Part(String file, long bytes, long rows, List<@Nullable String> values) {}

    /** Within the folder. */
    static final String KEY = LocalObjects.HIDDEN + "/manifest";

    private static final Pattern PART_NAME = Pattern.compile("dvt-\\p{XDigit}+-[\\p{XDigit}-]{36}\\.[a-z.]+");
    private static final ObjectMapper JSON = new ObjectMapper();

    static Manifest parse(byte[] content, String url) {
        try {
            return JSON.readValue(content, Manifest.class);
        } catch (IOException damaged) {
            throw new DvtException(
                    ErrorCode.MALFORMED_FILE,
                    "Cannot read the list of a model's files, it is damaged: " + url,
                    "delete it, and run the model again",
                    damaged);
        }
    }

    byte[] content() {
        return JSON.valueToTree(this).toString().getBytes(UTF_8);
    }

    /** The columns within the files. */
    List<Column> stored() {
        return provenance.columns().stream()
                .filter(column -> !partitionBy.contains(column.name()))
                .toList();
    }

    /** A name that no other file has had, and by which the model's own files are known. */
    static String newFileName(String model, FileFormat format) {
        return prefix(model) + UUID.randomUUID() + "." + format.name();
    }

    static Predicate<String> isFileOf(String model) {
        return Pattern.compile("(.*/)?" + prefix(model) + "[\\p{XDigit}-]{36}\\.[a-z.]+")
                .asMatchPredicate();
    }

    /** Whether the key has the name of any model's part. */
    static boolean isPart(String key) {
        return PART_NAME.matcher(Keys.name(key)).matches();
    }

    private static String prefix(String model) {
        return "dvt-" + Naming.hash(model) + "-";
    }
}
