package dev.dvt.federation.incremental;

import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.error.ErrorCode;
import java.util.List;
import java.util.Optional;

/** Finds the columns that a setting names. Case does not count, and a name may be in any engine's quotes. */
public final class ColumnSetting {
    private ColumnSetting() {}

    public static Optional<String> lookUp(String name, List<String> columns) {
        String bare = name.strip().replaceFirst("^[\"`\\[](.*)[\"`\\]]$", "$1");
        return columns.stream()
                .filter(column -> column.equalsIgnoreCase(name) || column.equalsIgnoreCase(bare))
                .findFirst();
    }

    public static String find(String name, String setting, List<String> columns) {
        return lookUp(name, columns)
                .orElseThrow(() -> new DvtException(
                        ErrorCode.INVALID_MODEL_SETTING,
                        "Cannot find the column that " + setting + " names: " + name,
                        "name one of " + String.join(", ", columns) + "; a new column needs --full-refresh"));
    }

    public static List<String> findAll(List<String> names, String setting, List<String> columns) {
        return names.stream()
                .map(name -> find(name, setting, columns))
                .distinct()
                .toList();
    }
}
