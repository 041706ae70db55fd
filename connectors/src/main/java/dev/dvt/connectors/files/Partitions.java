package dev.dvt.connectors.files;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.dvt.federation.duck.Duck;
import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.error.ErrorCode;
import dev.dvt.federation.names.Naming;
import dev.dvt.federation.types.Column;
import dev.dvt.federation.types.DataType;
import dev.dvt.federation.types.Kind;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The columns that Hive's {@code name=value} folders add to the files within them. */
public final class Partitions {
    private static final int MOST_FOLDER_BYTES = 255;
    private static final String HIVE_NULL = "__HIVE_DEFAULT_PARTITION__";
    private static final Set<String> NULLS = Set.of(HIVE_NULL, "NULL");
    private static final Pattern INTEGER = Pattern.compile("0|-?[1-9]\\d{0,17}");
    private static final Pattern DATE = Pattern.compile("(?!0000)\\d{4}-\\d\\d-\\d\\d");
    private static final Pattern ESCAPES = Pattern.compile("(%\\p{XDigit}{2})+");

    private Partitions() {}

    /** The columns of each file, whose key is relative to the root of its output. */
    public static List<List<DuckColumn>> of(List<String> files) {
        List<Map<String, String>> places =
                files.stream().map(Partitions::values).toList();
        Map<String, Kind> kinds = new HashMap<>();
        for (Map<String, String> place : places) {
            place.forEach((name, value) -> {
                if (!NULLS.contains(value)) {
                    kinds.merge(Naming.key(name), kind(value), (known, next) -> known == next ? known : Kind.TEXT);
                }
            });
        }
        return places.stream()
                .map(place -> place.entrySet().stream()
                        .map(entry -> column(entry.getKey(), entry.getValue(), kinds))
                        .toList())
                .toList();
    }

    private static DuckColumn column(String name, String value, Map<String, Kind> kinds) {
        if (NULLS.contains(value)) {
            return DuckColumn.untyped(name);
        }
        DataType type = DataType.of(requireNonNull(kinds.get(Naming.key(name))));
        return new DuckColumn(new Column(name, type), DuckColumn.cast(Duck.literal(value), type.sql()));
    }

    /** The text of each of a file's partition columns, by {@link Naming#key}; empty for NULL. */
    public static Map<String, Optional<String>> byKey(String file) {
        Map<String, Optional<String>> values = new HashMap<>();
        values(file)
                .forEach((name, value) ->
                        values.putIfAbsent(Naming.key(name), Optional.of(value).filter(text -> !NULLS.contains(text))));
        return values;
    }

    /** The folders for these values, each with its slash. */
    public static String folder(List<String> names, List<@Nullable String> values) {
        StringBuilder path = new StringBuilder();
        for (int index = 0; index < names.size(); index++) {
            String value = values.get(index);
            String folder = escape(names.get(index)) + "=" + (value == null ? HIVE_NULL : escape(value));
            if (folder.length() > MOST_FOLDER_BYTES) {
                throw new DvtException(
                        ErrorCode.UNLANDABLE_VALUE,
                        "Cannot name a folder after column " + names.get(index) + ", a value is too long: " + value,
                        "partition by a column of short values");
            }
            path.append(folder).append('/');
        }
        return path.toString();
    }

    private static String escape(String text) {
        return URLEncoder.encode(text, UTF_8)
                .replace("+", "%20")
                .replace("*", "%2A")
                .replaceFirst("^\\.", "%2E");
    }

    private static Map<String, String> values(String file) {
        Map<String, String> values = new LinkedHashMap<>();
        String[] parts = file.split("/", -1);
        for (int depth = 0; depth < parts.length - 1; depth++) {
            String folder = parts[depth];
            int sign = folder.indexOf('=');
            if (sign > 0) {
                values.put(unescape(folder.substring(0, sign)), unescape(folder.substring(sign + 1)));
            }
        }
        return values;
    }

    private static String unescape(String text) {
        return ESCAPES.matcher(text)
                .replaceAll(escapes -> Matcher.quoteReplacement(URLDecoder.decode(escapes.group(), UTF_8)));
    }

    private static Kind kind(String value) {
        if (INTEGER.matcher(value).matches()) {
            return Kind.BIGINT;
        }
        try {
            return DATE.matcher(value).matches()
                            && LocalDate.parse(value).toString().equals(value)
                    ? Kind.DATE
                    : Kind.TEXT;
        } catch (DateTimeException noSuchDay) {
            return Kind.TEXT;
        }
    }
}
