package dev.dvt.project;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.dvt.federation.connector.Scan;
import dev.dvt.federation.model.Code;
import dev.dvt.federation.model.Seed;
import dev.dvt.federation.model.Traits;
import dev.dvt.federation.names.Address;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How DVT runs a node, as far as the manifest tells.
 *
 * @param traits with hooks that are yet to be rendered, and none of what the command line adds
 * @param switched the node's own {@code full_refresh} or, for a test, {@code store_failures}, which wins over the flag
 * @param casing a seed's own {@code column_casing}
 * @param failuresAt where a test stores its failures
 * @param limit a test's
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
record Federation(
        boolean direct,
        Scan.Chunking chunking,
        Traits traits,
        @Nullable Boolean switched,
        Seed.@Nullable Casing casing,
        @Nullable Address failuresAt,
        @Nullable Long limit) {
    /** For a node that is refused, and for a unit test. */
    static final Federation PLAIN =
            new Federation(true, Scan.Chunking.AUTOMATIC, Traits.of(new Code.Sql()), null, null, null, null);

    /** Every hook, in the order in which {@link HookStandIn} renders them. */
    List<String> hooks() {
        return Stream.of(
                        traits.hooks().before(),
                        traits.hooks().after(),
                        traits.outerHooks().before(),
                        traits.outerHooks().after())
                .flatMap(List::stream)
                .toList();
    }
}
