package dev.dvt.connectors.duckdb;

import static java.util.Objects.requireNonNullElse;

import dev.dvt.federation.connector.Output;
import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.error.ErrorCode;
import dev.dvt.federation.names.Address;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;

/**
 * What an output says of its file.
 *
 * @param catalog the name that DuckDB gives the file when it opens it alone, by which dbt's views refer to its tables
 * @param storageVersion the format of a file that DVT creates
 * @param viewSettings the output's settings that could change what a view returns
 */
record DatabaseFile(
        Path path, String catalog, String schema, boolean readOnly, String storageVersion, List<String> viewSettings) {
    /** Every DuckDB that dbt-duckdb accepts can open this format. */
    private static final String OLDEST_STORAGE = "v1.0.0";

    private static final String ACCESS_MODE = "access_mode";
    private static final String STORAGE_VERSION = "storage_compatibility_version";

    /** A scheme, as in md: or s3://, or the :memory: prefix. One letter before the colon is a drive. */
    private static final Pattern NOT_A_FILE = Pattern.compile("(?s)|(:memory|[A-Za-z][A-Za-z0-9_]+):.*");

    private static final Pattern CHANGES_ANSWERS = Pattern.compile(
            "timezone=(?!utc$).*|(calendar|default_collation|(default_)?null_order|default_order|integer_division"
                    + "|ieee_floating_point_ops|old_implicit_casting|scalar_subquery_error_on_multiple_rows"
                    + "|binary_as_string|search_path|file_search_path)=.*");

    static DatabaseFile of(Output output) {
        String path = output.text("path").orElse(":memory:");
        if (!isLocal(path) || output.flag("is_ducklake").orElse(false)) {
            // The rest of an address may hold a token.
            throw new DvtException(
                    ErrorCode.NOT_SUPPORTED,
                    "Cannot move rows to or from output " + output.name() + ", its path is not a local DuckDB file: "
                            + path.replaceFirst("(?s)(?<=.:).+", "..."),
                    "set path to a file in profiles.yml, such as " + output.name() + ".duckdb");
        }
        Path file = output.resolve(path);
        String catalog = String.valueOf(file.getFileName()).replaceFirst("(?s)^\\.*([^.]*).*", "$1");
        String database = output.text("database").orElse(catalog);
        if (!database.equals(catalog)) {
            throw output.invalid(
                    "its database is not the file's own, " + catalog + ": " + database,
                    "remove database, or make the file that it names the path");
        }
        Map<String, String> settings = new TreeMap<>();
        for (String field : List.of("config_options", "settings")) {
            if (output.fields().get(field) instanceof Map<?, ?> given) {
                given.forEach((name, value) -> settings.put(lowerCase(name), lowerCase(value)));
            }
        }
        return new DatabaseFile(
                file,
                catalog,
                schemaOf(output),
                "read_only".equals(settings.get(ACCESS_MODE)),
                settings.getOrDefault(STORAGE_VERSION, OLDEST_STORAGE),
                settings.keySet().stream()
                        .filter(name -> CHANGES_ANSWERS
                                .matcher(name + "=" + settings.get(name))
                                .matches())
                        .toList());
    }

    private static String lowerCase(Object value) {
        return String.valueOf(value).toLowerCase(Locale.ROOT);
    }

    static String schemaOf(Output output) {
        return output.text("schema").orElse("main");
    }

    static boolean isLocal(String path) {
        return !NOT_A_FILE.matcher(path).matches();
    }

    /** The one spelling of a file that links give several, even before it exists. */
    static Path realPath(Path file) {
        try {
            return file.toRealPath();
        } catch (IOException missing) {
            Path parent = file.getParent();
            return parent == null ? file : realPath(parent).resolve(file.getFileName());
        }
    }

    /** The schema that holds the relation, which must lie in this file. */
    String schemaOf(Address address) {
        String database = address.relation().database();
        if (database != null && !database.equalsIgnoreCase(catalog)) {
            throw new DvtException(
                    ErrorCode.NOT_SUPPORTED,
                    "Cannot reach " + address + ", DVT opens only the output's own database, " + catalog + ", and not: "
                            + database,
                    "correct database, or give an attached database an output of its own");
        }
        return requireNonNullElse(address.relation().schema(), schema);
    }
}
