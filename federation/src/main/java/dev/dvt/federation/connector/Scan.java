package dev.dvt.federation.connector;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What to read of a table.
 *
 * @param columns at least one, in the order wanted; a name may occur twice
 * @param filter holds only terms that the table did not decline
 * @param maxSlices 1 where the reader gains nothing from more
 */
public record Scan(List<String> columns, Filter filter, Chunking chunking, int maxSlices) {
    /**
     * A model's {@code chunk_column} and {@code chunk_size}, which override how a large read is split. The column is
     * null unless this table has it. A source that must read in one stream says so in a note.
     *
     * @param rows about how many rows a slice holds; slices beyond {@code maxSlices} run one after another
     */
    public record Chunking(
            @Nullable String column, @Nullable Long rows) {
        public static final Chunking AUTOMATIC = new Chunking(null, null);
    }
}
