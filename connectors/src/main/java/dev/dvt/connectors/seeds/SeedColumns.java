package dev.dvt.connectors.seeds;

import dev.dvt.connectors.files.DuckColumn;
import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.error.ErrorCode;
import dev.dvt.federation.model.Seed;
import dev.dvt.federation.names.Naming;
import dev.dvt.federation.types.Column;
import dev.dvt.federation.types.DataType;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.regex.Pattern;

/**
 * The names and types that a seed's config gives the columns of its file.
 *
 * @param declared the entries of column_types, by the key of their cased name
 */
record SeedColumns(String file, Seed.Casing casing, Map<String, Column> declared) {
    private static final Pattern WORD_BREAK =
            Pattern.compile("(?<=\\p{Ll})(?=\\p{Lu})|(?<=[\\p{Lu}\\d])(?=\\p{Lu}\\p{Ll})(?!\\p{Lu}s(?!\\p{Ll}))");
    private static final String GAP = "_*[^\\p{L}\\p{M}\\p{N}_][^\\p{L}\\p{M}\\p{N}]*";

    static SeedColumns of(Seed seed, BiFunction<String, String, Column> declare) {
        Map<String, Column> declared = new HashMap<>();
        new TreeMap<>(seed.columnTypes()).forEach((entry, declaration) -> {
            String name = cased(entry, seed.casing());
            Column column = declare.apply(name, declaration).named(name);
            Column other = declared.put(Naming.key(name), column);
            if (other != null && !other.named(name).equals(column)) {
                throw new DvtException(
                        ErrorCode.INVALID_CONFIG,
                        "Cannot load " + seed.file() + ", column_types gives one column two types: " + name,
                        "remove one of the entries");
            }
        });
        return new SeedColumns(seed.file(), seed.casing(), declared);
    }

    static String cased(String name, Seed.Casing casing) {
        return switch (casing) {
            case SOURCE -> name;
            case LOWER -> name.toLowerCase(Locale.ROOT);
            case UPPER -> name.toUpperCase(Locale.ROOT);
            case SNAKE -> {
                String words = WORD_BREAK
                        .matcher(name)
                        .replaceAll("_")
                        .replaceAll("^" + GAP + "|" + GAP + "$", "")
                        .replaceAll(GAP, "_");
                yield words.isEmpty() ? name : words.toLowerCase(Locale.ROOT);
            }
        };
    }

    Optional<DataType> declaredType(String nameInFile) {
        return Optional.ofNullable(declared.get(Naming.key(cased(nameInFile, casing))))
                .map(Column::type);
    }

    List<DuckColumn> apply(List<DuckColumn> inFile) {
        Map<String, String> origins = new LinkedHashMap<>();
        List<DuckColumn> columns = new ArrayList<>();
        for (DuckColumn column : inFile) {
            String own = column.column().name();
            String name = cased(own, casing);
            String rival = origins.put(Naming.key(name), own);
            if (rival != null) {
                throw new DvtException(
                        ErrorCode.AMBIGUOUS_SOURCE,
                        "Cannot load " + file + ", two columns would be named " + name + ": '" + rival + "' and '" + own
                                + "'",
                        "rename one of them in the file"
                                + (Naming.key(rival).equals(Naming.key(own))
                                        ? ""
                                        : ", or set column_casing to source"));
            }
            Column wanted = declared.get(Naming.key(name));
            columns.add(
                    wanted == null || column.refusal() != null
                            ? new DuckColumn(column.column().named(name), column.value(), column.refusal())
                            : new Conversion(file, wanted.named(name)).of(column));
        }
        declared.forEach((key, column) -> {
            if (!origins.containsKey(key)) {
                throw new DvtException(
                        ErrorCode.INVALID_CONFIG,
                        "Cannot load " + file + ", column_types names a column that the file lacks: " + column.name(),
                        "correct or remove the entry; the file has " + String.join(", ", origins.values()));
            }
        });
        for (DuckColumn column : columns) {
            if (column.refusal() != null) {
                throw column.refusal();
            }
        }
        return columns;
    }
}
