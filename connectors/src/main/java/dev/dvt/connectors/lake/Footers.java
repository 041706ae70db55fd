package dev.dvt.connectors.lake;

import dev.dvt.federation.duck.DuckSession;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What the footers of files that DVT has just written say of their rows. */
final class Footers {
    /** One column of one row group. */
    private record Chunk(
            long rows,
            long nulls,
            @Nullable String least,
            @Nullable String greatest) {}

    private record Place(String file, int leaf) {}

    private final List<Field> fields;
    private final Map<Place, List<Chunk>> chunks = new HashMap<>();

    Footers(List<Path> files, List<Field> fields, DuckSession session, String action) {
        this.fields = fields;
        if (!files.isEmpty()) {
            session.query(
                    action,
                    "SELECT file_name, column_id, row_group_num_rows, coalesce(stats_null_count, -1), stats_min_value,"
                            + " stats_max_value FROM parquet_metadata(" + FileRows.pathList(files) + ")",
                    row -> chunks.computeIfAbsent(new Place(row.getString(1), row.getInt(2)), _ -> new ArrayList<>())
                            .add(new Chunk(row.getLong(3), row.getLong(4), row.getString(5), row.getString(6))));
        }
    }

    long rows(Path file) {
        return chunks(file, 0).stream().mapToLong(Chunk::rows).sum();
    }

    List<NewFile.Statistics> statistics(Path file) {
        List<NewFile.Statistics> statistics = new ArrayList<>();
        int leaf = 0;
        for (Field field : fields) {
            List<Chunk> column = chunks(file, leaf);
            if (field.members().isEmpty() && column.stream().allMatch(chunk -> chunk.nulls() >= 0)) {
                statistics.add(statistics(field, column));
            }
            leaf += leaves(field);
        }
        return statistics;
    }

    private List<Chunk> chunks(Path file, int leaf) {
        return chunks.getOrDefault(new Place(file.toString(), leaf), List.of());
    }

    private static int leaves(Field field) {
        return Math.max(1, field.members().stream().mapToInt(Footers::leaves).sum());
    }

    private static NewFile.Statistics statistics(Field field, List<Chunk> column) {
        List<Chunk> filled =
                column.stream().filter(chunk -> chunk.nulls() < chunk.rows()).toList();
        List<Object> bounds = filled.stream()
                .flatMap(chunk -> Stream.concat(Stream.ofNullable(chunk.least()), Stream.ofNullable(chunk.greatest())))
                .flatMap(text -> Values.parse(field.type(), text).stream())
                .sorted(Values::compare)
                .toList();
        boolean known = !bounds.isEmpty() && bounds.size() == 2 * filled.size();
        return new NewFile.Statistics(
                field,
                column.stream().mapToLong(Chunk::nulls).sum(),
                known ? bounds.getFirst() : null,
                known ? bounds.getLast() : null);
    }
}
