package dev.dvt.connectors.files;

import dev.dvt.federation.error.DvtException;
import dev.dvt.federation.error.ErrorCode;
import dev.dvt.federation.names.Address;
import dev.dvt.federation.names.Naming;
import dev.dvt.federation.types.Column;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Column names under DuckDB's rule that the case of ASCII letters does not tell them apart. */
public final class ColumnNames {
    private ColumnNames() {}

    public static void requireDistinct(Address address, List<Column> columns) {
        Set<String> seen = new HashSet<>();
        for (Column column : columns) {
            if (!seen.add(Naming.key(column.name()))) {
                throw new DvtException(
                        ErrorCode.UNLANDABLE_VALUE,
                        "Cannot land " + address + ", two columns have one name: " + column.name(),
                        "give one of them another name");
            }
        }
    }
}
