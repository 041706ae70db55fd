package dev.dvt.connectors.sqlite;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.dvt.federation.connector.Output;
import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.error.ErrorCode;
import dev.dvt.federation.names.Address;
import java.nio.file.Path;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;

/**
 * Which file holds each schema, by dbt-sqlite's rule: the one listed for it, or else {@code <schema>.db} in the
 * directory.
 *
 * @param namedSchema the output's {@code schema} field, which beside {@code path} is one more name for that file
 */
record SchemaFiles(Map<String, Path> listed, Path directory, String defaultSchema, String namedSchema) {
    private static final String MAIN = "main";

    static SchemaFiles of(Output output) {
        Map<String, Path> listed = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        Object paths = output.fields().get("schemas_and_paths");
        if (paths == null) {
            listed.put(MAIN, file(output, output.requiredText("path")));
        } else if (output.text("path").isPresent()) {
            throw output.invalid("it has both path and schemas_and_paths", "remove one of them");
        } else if (paths instanceof Map<?, ?> map && map.get(MAIN) != null) {
            map.forEach((schema, path) -> listed.put(String.valueOf(schema), file(output, Objects.toString(path, ""))));
        } else {
            throw output.invalid(
                    "schemas_and_paths is not a map with a file for main: " + paths,
                    "write schemas_and_paths: {main: FILE}");
        }
        Path directory = output.text("schema_directory")
                .map(output::resolve)
                .orElseGet(() -> requireNonNull(listed.get(MAIN)).resolveSibling(""));
        String named = output.text("schema").orElse(MAIN);
        return new SchemaFiles(listed, directory, paths == null ? MAIN : named, named);
    }

    private static Path file(Output output, String path) {
        if (path.isBlank() || path.equals(":memory:")) {
            throw output.invalid("its path names no file: '" + path + "'", "give the path of a file");
        }
        return output.resolve(path);
    }

    Path defaultFile() {
        return file(defaultSchema);
    }

    Path file(Address address) {
        return file(requireNonNullElse(address.relation().schema(), defaultSchema));
    }

    Path file(String schema) {
        Path file = listed.get(schema.equals(namedSchema) ? defaultSchema : schema);
        if (file != null) {
            return file;
        }
        if (schema.matches("(?s).*[/\\\\\\x00].*")) {
            throw new DvtException(
                    ErrorCode.INVALID_RELATION_NAME,
                    "Cannot find a file for a schema whose name holds a path separator: " + schema,
                    "rename the schema, or list its file under schemas_and_paths");
        }
        return directory.resolve(schema + ".db");
    }
}
