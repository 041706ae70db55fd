package dev.dvt.federation.connector;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a model says of its table besides its rows.
 *
 * @param grants the grantees of each privilege. As in dbt, where there is any entry, every other grant is revoked
 * @param comment null to leave the table's as it is
 * @param columnComments by the exact names of columns that exist
 */
public record Annotations(
        Map<String, List<String>> grants, @Nullable String comment, Map<String, String> columnComments) {
    public static final Annotations NONE = new Annotations(Map.of(), null, Map.of());
}
