package dev.dvt.connectors.files;

import static java.util.stream.Collectors.joining;

import dev.dvt.federation.duck.Duck;
import dev.dvt.federation.types.Batches;
import dev.dvt.federation.types.Column;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;

/**
 * How DuckDB reads one file.
 *
 * @param path what the function is given, which may be a tidied copy of the file
 */
public record DataFile(Path path, Reader reader) {
    /**
     * Files with equal readers are read in one call.
     *
     * @param function a table function that takes a list of paths, followed by the options
     * @param columns whose values name the function's columns as by {@link Batches#fieldName}
     */
    public record Reader(String function, String options, List<DuckColumn> columns) {
        /** DuckDB would otherwise take partitions from every folder above a file, and guess their types. */
        public String call(List<Path> files) {
            return function + "(" + literal(files) + ", hive_partitioning = false, " + options + ")";
        }

        public String from(List<Path> files) {
            return IntStream.range(0, columns.size())
                    .mapToObj(Batches::fieldName)
                    .collect(joining(", ", call(files) + " AS file(", ")"));
        }
    }

    /** The file with its columns renamed and cast, by position. */
    public DataFile as(List<Column> columns) {
        List<DuckColumn> cast = IntStream.range(0, columns.size())
                .mapToObj(index -> new DuckColumn(
                        columns.get(index),
                        DuckColumn.cast(
                                reader.columns().get(index).value(),
                                columns.get(index).type().sql())))
                .toList();
        return new DataFile(path, new Reader(reader.function(), reader.options(), cast));
    }

    public static String literal(List<Path> files) {
        return files.stream().map(Duck::pathLiteral).collect(joining(", ", "[", "]"));
    }
}
