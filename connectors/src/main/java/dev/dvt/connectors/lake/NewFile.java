package dev.dvt.connectors.lake;

import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A data file that DVT has written on this machine.
 *
 * @param name what it is to be called in its table
 * @param partition one of {@link Values} for each of the layout's partitions; empty stands for NULL
 * @param statistics for the columns that have no members
 */
public record NewFile(
        Path path, String name, long rows, long bytes, List<Optional<Object>> partition, List<Statistics> statistics) {
    private static final Pattern NAME = Pattern.compile("(.*/)?part-dvt-[0-9a-f-]{36}\\.parquet");

    /** The bounds are {@link Values}, and both null where they are unknown. */
    public record Statistics(
            Field field,
            long nulls,
            @Nullable Object least,
            @Nullable Object greatest) {}

    static String newName() {
        return "part-dvt-" + UUID.randomUUID() + ".parquet";
    }

    /** Whether DVT wrote the data file of this key or location. */
    public static boolean isOwn(String location) {
        return NAME.matcher(location).matches();
    }
}
